"""Token arrays, hits, filters and concordance lines."""
