"""Patterns, exact exponents and state machines in traces of the minority game."""
