"""Losses of two numbers: the catalogue, grids, and the paths across them."""
