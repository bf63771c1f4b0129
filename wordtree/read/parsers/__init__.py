"""Step 2, syntax: a parser for each kind of file."""
