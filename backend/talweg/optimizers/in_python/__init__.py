"""Optimizers that run in Python: PyTorch classes and NumPy rules.

`loop.py` steps one, with losses and gradients from the problem's compiled program. That program then follows the
points that were reached (`follower.py`), to measure and judge them as it does any run.
"""
