"""A site's Python, here in an ordinary interpreter. All that it does must work with JAX absent."""

import subprocess
import sys
from unittest import mock

import jax.numpy as jnp

import talweg
from talweg.problems.surface.catalogue import ADDED
from talweg.site.archive import _catalogues

_SCRIPT = """
import json, pickle, sys
from talweg.site.in_browser.absent import Importer

sys.meta_path.insert(0, Importer())
import msgpack
import talweg.export.page
from talweg.jobs import job_table
from talweg.site.in_browser.jobs import perform

from talweg.problems.surface.catalogue import ADDED

job_table()
ADDED.update(pickle.load(sys.stdin.buffer)[0])
for job, scene in (
    ("member", {"surface": {"formula": "(x - 5)^2 + y^4"}}),
    ("python", {"surface": "line_fit"}),
    ("member", {"surface": "wavy", "runs": ["adam"]}),
    ("network", {"network": {"hidden": [3, 20]}}),
):
    print(*(msgpack.unpackb(sent)["type"] for sent in perform(job, json.dumps({"scene": scene}), None) if sent))
print("jaxlib" in sys.modules)
"""


def test_every_job_loads_and_a_formula_a_plugins_surface_and_a_network_are_resolved():
    with mock.patch.dict(ADDED, clear=True):
        talweg.add_surface("wavy", lambda x, y: jnp.sin(x) + y**2)
        catalogues = _catalogues([])
    done = subprocess.run([sys.executable, "-c", _SCRIPT], input=catalogues, capture_output=True, check=False)
    assert done.stdout.split() == [b"member", b"python", b"member", b"network", b"False"], done.stderr.decode()
