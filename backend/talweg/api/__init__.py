"""What Python users call. `talweg/__init__.pyi` lists the public names."""
