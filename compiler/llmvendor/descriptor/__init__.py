"""Reads descriptor files into trees that remember where each character came from."""
