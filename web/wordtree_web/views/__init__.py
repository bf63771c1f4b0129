"""The addresses: a blueprint for each part of the app."""
