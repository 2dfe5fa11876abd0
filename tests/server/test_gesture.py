"""Long jobs make room while their page drags. The clock here is the test's own."""

from types import SimpleNamespace

import pytest

from talweg.server import gesture

PATHS, GRID = ("paths", 0), ("grid", 0)
DRAG = {frame / 60: PATHS for frame in range(-1, 600)}


@pytest.mark.parametrize(
    ("requests", "worked", "follows_drag", "rest"),
    [
        ({0: PATHS}, 0.02, True, 0),
        ({-0.01: GRID, 0: PATHS}, 0.02, True, 0),
        ({-1: PATHS, 0: PATHS}, 0.02, True, 0),
        (DRAG, 0.05, True, 0.2),
        (DRAG, 0, True, 0.08),
        (DRAG, 0, False, 0.3),
        # A drag without end only slows the job.
        (DRAG, 5, True, 0.3),
        # The rest ends soon after the drag does.
        ({frame / 100: PATHS for frame in range(-1, 6)}, 5, True, 0.15),
    ],
)
def test_how_long_a_job_rests(monkeypatch, requests, worked, follows_drag, rest):
    clock, page, coming = SimpleNamespace(now=0.0), gesture.Gesture(), dict(requests)

    async def sleep(seconds):
        end = clock.now + seconds
        for clock.now in [at for at in coming if at <= end]:
            page.note(coming.pop(clock.now))
        clock.now = end

    monkeypatch.setattr(gesture, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(gesture, "asyncio", SimpleNamespace(sleep=sleep))
    for waiting in (sleep(0), page.give_way(worked, follows_drag)):
        with pytest.raises(StopIteration):
            waiting.send(None)
    assert clock.now == pytest.approx(rest)
