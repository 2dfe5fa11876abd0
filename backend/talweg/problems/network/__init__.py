"""Small networks: their data, their training, and the views of both."""
