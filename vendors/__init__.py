"""Vendor definitions, with what the linter knows of their APIs, models and prices."""
