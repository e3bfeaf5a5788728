"""The built-in strategies. Whatever strategy a module here defines is found by its name."""
