"""Recording, replay, scoring and the HTML report. `webmcp_harness.lab` is its public API."""
