"""One module for each kind of target, with what its API needs."""
