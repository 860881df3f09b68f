"""The minority game among agents with internal dynamics (Sato and Hashimoto 2007)."""
