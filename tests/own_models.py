"""Small models as a researcher would have them, for the tests and the benchmark of `talweg.landscape`."""

import copy
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy

import talweg
from talweg.core.programs import program
from talweg.core.stream import finish
from talweg.problems.surface.grid import height_program


class Trained(NamedTuple):
    model: nn.Module
    loss: Callable
    runs: dict


class Transformer(nn.Module):
    """Its head is tied to its embedding."""

    def __init__(self, tokens=11, width=16):
        super().__init__()
        self.embedding, self.places = nn.Embedding(tokens, width), nn.Parameter(0.1 * torch.randn(8, width))
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(width, 2, 32, batch_first=True), 1)
        self.head = nn.Linear(width, tokens, bias=False)
        self.head.weight = self.embedding.weight

    def forward(self, tokens):
        return self.head(self.encoder(self.embedding(tokens) + self.places)).transpose(1, 2) / 4


def _digits(rows):
    with np.load(f"{talweg.__path__[0]}/problems/network/digits.npz") as file:
        pixels, labels = (file[name][:rows] for name in sorted(file, key=lambda name: -file[name].ndim))
    return torch.tensor(pixels.reshape(rows, 64) / pixels.max(), dtype=torch.float32), torch.tensor(labels).long()


def _small_mlp(rows):
    x = torch.randn(rows, 2)
    model = nn.Sequential(nn.Linear(2, 16), nn.ReLU(), nn.Linear(16, 16), nn.ReLU(), nn.Linear(16, 2))
    return model, x, (torch.sin(2 * x[:, 0]) > x[:, 1]).long()


def _mlp(rows):
    return nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 10)), *_digits(rows)


def _cnn(rows):
    x, y = _digits(rows)
    first = nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU()
    second = nn.Conv2d(8, 16, 3, stride=2, padding=1), nn.BatchNorm2d(16), nn.ReLU()
    return nn.Sequential(*first, *second, nn.Flatten(), nn.Dropout(0.2), nn.Linear(256, 10)), x.view(-1, 1, 8, 8), y


def _transformer(rows):
    x = torch.randint(11, (rows, 8))
    return Transformer(), x, x.flip(1)


MODELS = {"2-16-16-2": _small_mlp, "64-64-10": _mlp, "cnn": _cnn, "transformer": _transformer}
OPTIMIZERS = {"SGD": lambda w: torch.optim.SGD(w, 0.05, momentum=0.9), "Adam": lambda w: torch.optim.Adam(w, 0.01)}


@cache
def trained(name, rows=64, steps=60, most=8, seed=0):
    """A run of each optimizer from one start. The model is left as the last run left it, in training mode."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        model, x, y = MODELS[name](rows)
        start, runs = copy.deepcopy(model.state_dict()), {}
        for label, make in OPTIMIZERS.items():
            model.load_state_dict(start)
            optimizer, runs[label] = make(model.parameters()), talweg.Recorder(model, most)
            for _ in range(steps):
                batch = torch.randint(rows, (32,))
                optimizer.zero_grad()
                cross_entropy(model(x[batch]), y[batch]).backward()
                optimizer.step()
                runs[label].record()
    return Trained(model, lambda model: cross_entropy(model(x), y), runs)


def loss_of(model, loss, state):
    """As a user would check it."""
    (loaded := copy.deepcopy(model).eval()).load_state_dict(state)
    return loss(loaded).item()


def colour_error(found, full):
    """The worst, on the page's bent scale or on an even one."""
    height = np.asarray(finish(program(height_program, len(full)))(full))
    bent = np.interp(found, np.sort(full, None), np.sort(height, None)) - height
    return max(np.abs(bent).max(), np.abs(found - full).max() / np.ptp(full))
