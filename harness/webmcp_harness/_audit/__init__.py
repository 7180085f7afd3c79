"""Audits the tools of one page: lints their definitions, and calls them with generated inputs."""
