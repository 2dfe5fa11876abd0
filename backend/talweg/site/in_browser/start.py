"""Prepares an interpreter that has no JAX. It must be the first of Talweg that is used there."""

import pickle
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from talweg.site.in_browser.absent import Importer


def start() -> Callable[..., Any]:
    """Gives `jobs.perform`."""
    importer: Any = Importer()
    sys.meta_path.insert(0, importer)
    from talweg.optimizers import OPTIMIZERS, Optimizer
    from talweg.problems.surface.catalogue import ADDED

    surfaces, optimizers = pickle.loads(Path(__file__).with_name("catalogues.pickle").read_bytes())
    ADDED.update(surfaces)
    OPTIMIZERS.update({name: Optimizer(**declared) for name, declared in optimizers.items() if name not in OPTIMIZERS})
    return import_module("talweg.site.in_browser.jobs").perform
