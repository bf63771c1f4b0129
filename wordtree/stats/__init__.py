"""What changed and what stands out: timelines, terms, topics and comparisons, as plain data."""
