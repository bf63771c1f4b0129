"""Layout as plain data, then pictures and exports."""
