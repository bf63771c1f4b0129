"""The browser app: Flask views over the `wordtree` library."""
