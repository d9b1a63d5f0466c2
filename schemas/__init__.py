"""The XSD of descriptors and the JSON Schema of plans."""
