"""What every interface calls: posts, queries and their results."""
