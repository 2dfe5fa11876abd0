"""Holds a student's optimizer against a built-in one, step by step."""
