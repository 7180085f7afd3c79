"""What a page did, as a stream of events: the one input of every heuristic."""
