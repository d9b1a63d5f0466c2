"""Rules, findings and the ways to show and fix them."""
