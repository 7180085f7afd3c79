"""The heuristics: their interface, the built-in ones, and the registry of their names."""
