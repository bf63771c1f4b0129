"""Live sources, the monitor that stores what they send, and what it tells people about it."""
