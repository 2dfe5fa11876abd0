"""Asks the server's jobs directly."""

from talweg.core.stream import items
from talweg.jobs import perform


def answer(job, scene, **ask):
    return next(items(perform(job, scene, ask)))


def probe(job, surface, *numbers):
    return answer(job, {"surface": surface, "runs": []}, numbers=[float(number) for number in numbers])["arrays"]
