"""Static analysis of call sites, for facts that would take too long to observe at run time.

Whatever the analysis cannot establish counts as "may lead to a tool".
"""
