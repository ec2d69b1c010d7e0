"""The ways of sending a request, each with the same typed outcomes."""
