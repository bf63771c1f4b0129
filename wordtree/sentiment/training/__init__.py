"""The code that makes the bundled model. It needs the `train` extra; see docs/model-card.md."""
