"""Measures the harness on generated pages and on real apps."""
