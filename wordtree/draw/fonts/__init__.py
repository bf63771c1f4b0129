"""Subsets of the Inter typeface (see OFL.txt), and the script that makes them."""
