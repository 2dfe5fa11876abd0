"""The whole app as a static site."""
