"""A plugin with an optimizer in NumPy."""

import numpy as np

import talweg


def own_rule(w: np.ndarray, dw: np.ndarray, config: dict[str, float]) -> tuple[np.ndarray, dict[str, float]]:
    return w - config["learning_rate"] * np.tanh(dw), config


talweg.add_optimizer("own_rule", own_rule, lr=0.01)
