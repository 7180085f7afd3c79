"""A page's changing tools in the form that a model needs, independent of any agent framework."""
