"""Finds a Chromium, and chooses its launch options."""
