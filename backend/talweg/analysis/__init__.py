"""Functions of a problem and its runs: maps, races, clouds and tables."""
