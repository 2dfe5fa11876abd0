"""Losses of one number, or of many: formulas, built-in problems and the local user's own functions."""
