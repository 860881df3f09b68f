"""How results of every kind are shown: in words, in tables and as JSON."""
