"""Formats a report for CI systems and for reviewers. Text from a page stays text in each."""
