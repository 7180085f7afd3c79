"""Helpers for files, JSON, text and URLs, which know nothing of pages or heuristics."""
