"""The formula grammar: typed text becomes a tree, and the tree TeX or straight-line code."""

from .errors import MAX_LENGTH, MAX_NESTING, FormulaError
from .formula import Formula, parse
from .tex import name_tex

__all__ = ["MAX_LENGTH", "MAX_NESTING", "Formula", "FormulaError", "name_tex", "parse"]
