"""Fetches the files of a site that its pages do not load: source maps and sitemaps."""
