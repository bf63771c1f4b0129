"""Step 4, identity: which rows are one post, and which posts were deleted."""
