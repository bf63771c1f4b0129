"""Teaching the classifier from a user's posts: corrections and where they are kept, retraining, and measuring."""
