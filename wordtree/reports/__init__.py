"""Reports, trends and comparisons: the figures of `stats`, joined to their documents."""
