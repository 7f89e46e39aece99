"""What outlasts one run: feedback, reviews and the connection to the store."""
