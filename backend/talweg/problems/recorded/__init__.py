"""What was computed elsewhere: the landscape of the user's own model, and paths from files."""
