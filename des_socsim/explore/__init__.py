"""Explore a model's parameter space in studies that survive a crash (Hales 2002, §3)."""
