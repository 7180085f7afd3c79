"""Validates tool schemas, and values against them. Schemas are untrusted input."""
