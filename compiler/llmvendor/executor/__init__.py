"""Runs plans. Nothing here names a vendor or imports the compiler."""
