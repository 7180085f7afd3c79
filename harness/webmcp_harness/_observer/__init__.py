"""The observer, written once as coroutines. `sync_api` and `async_api` wrap it."""
