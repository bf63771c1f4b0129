"""Errors, files, progress and array moves, which every other package uses."""
