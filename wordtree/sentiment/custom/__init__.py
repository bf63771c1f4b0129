"""A user's own model: its arithmetic and its file, training, evaluation, explanations and what to review."""
