"""Requests and responses: who may ask, what they ask, and how it is answered."""
