"""Readers that turn files, as users save them, into tables and series."""
