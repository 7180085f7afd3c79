"""One module per command. Each function is named after its command."""
