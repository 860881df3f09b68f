"""One self-contained HTML page for a trace, a study or a table of series."""
