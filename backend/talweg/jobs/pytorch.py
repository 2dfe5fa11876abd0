"""A scene's networks as a PyTorch script."""

from typing import Literal

from typing_extensions import TypedDict

from talweg.core.stream import Stream
from talweg.jobs.declaration import job
from talweg.problems.network.problem import NetworkProblem
from talweg.problems.network.pytorch import pytorch_script


class TorchCode(TypedDict):
    type: Literal["pytorch"]
    code: str
    # Sentences on what the script does not do as the scene does.
    differences: list[str]


@job("pytorch", "long")
def pytorch(problem: NetworkProblem) -> Stream[TorchCode]:
    code, differences = yield from pytorch_script(problem.scene)
    yield TorchCode(type="pytorch", code=code, differences=differences)
