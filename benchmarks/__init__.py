"""Timings of evo beside its peers. Run them with `make bench`."""
