"""A scenario, replicated: parameters in, a run folder and a report out."""
