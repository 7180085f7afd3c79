"""Turns what the browser and the page report into events, and carries commands back."""
