"""The toolbox, the searches that run on it, and their result."""
