"""A site's Python, here in an ordinary interpreter. All that it does must work with JAX absent."""

import subprocess
import sys

_SCRIPT = """
import json, sys
from talweg.site.in_browser.absent import Importer

sys.meta_path.insert(0, Importer())
import msgpack
import talweg.export.page
from talweg.jobs import job_table
from talweg.site.in_browser.jobs import perform

job_table()
for job, scene in (("member", {"surface": {"formula": "(x - 5)^2 + y^4"}}), ("python", {"surface": "line_fit"})):
    print(*(msgpack.unpackb(sent)["type"] for sent in perform(job, json.dumps({"scene": scene}), None) if sent))
print("jaxlib" in sys.modules)
"""


def test_every_job_loads_and_a_formula_is_resolved():
    done = subprocess.run([sys.executable, "-c", _SCRIPT], capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["member", "python", "False"], done.stderr
