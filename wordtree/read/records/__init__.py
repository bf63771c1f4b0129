"""Step 3, meaning: the fields of records and tables become texts, times and authors."""
