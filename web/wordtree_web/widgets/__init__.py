"""The parts that pages are made of, as data for the templates."""
