"""Resolves inheritance and lowers a descriptor to a plan."""
