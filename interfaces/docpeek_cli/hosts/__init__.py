"""Adding docpeek to the programs that host agents."""
