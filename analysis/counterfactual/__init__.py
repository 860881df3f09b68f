"""Twin societies on shared random numbers: damage spreading, and the effects of interventions."""
