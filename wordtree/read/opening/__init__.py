"""Step 1, bytes: finding inputs, unpacking and decoding them, and telling which parser each needs."""
