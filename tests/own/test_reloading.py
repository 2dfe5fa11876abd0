"""A served plugin that is saved again. The page's side is in `page/test_own_optimizers.py`."""

from contextlib import ExitStack

import httpx

from live_server import LiveServer, decode, request
from talweg.core.files import replace_files
from talweg.server.background import CLASS_SIZE

PLUGIN = "import talweg\ntalweg.add_optimizer('mine', lambda w, dw, config: (w + {}, config))\n"
SCENE = {"surface": "bowl", "start": [0, 0], "steps": 1, "runs": ["mine"]}


def test_long_jobs_meet_the_saved_code_even_when_a_class_has_started_the_second_process(tmp_path):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN.format(1))
    with LiveServer("--plugin", plugin) as server, ExitStack() as pages:
        page, *_ = (pages.enter_context(server.socket()) for _ in range(CLASS_SIZE))

        def reached():
            return request(page, "runs_file", SCENE, format="csv")[0]["text"].splitlines()[-1].split(",")[-1]

        def save(text):
            replace_files({plugin: text.encode()})
            return decode(page.recv(timeout=120))[0]["error"]

        assert reached() == "1.0"
        assert (save(PLUGIN.format(22)), reached()) == ("", "22.0")
        # It fails only after it has replaced the optimizer.
        assert save(PLUGIN.format(333) + "1 / 0") == "mine.py, line 3\n    1 / 0\nZeroDivisionError: division by zero"
        assert reached() == "22.0"
        assert httpx.post(server.url + "api/run", json=SCENE, timeout=120).json()["runs"][0]["path"][1] == [22, 22]
