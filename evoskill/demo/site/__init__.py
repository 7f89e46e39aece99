"""The shop's Django project. Only the server's own process imports it."""
