"""The compiled form of a descriptor: all that the compiler and the executor share."""
