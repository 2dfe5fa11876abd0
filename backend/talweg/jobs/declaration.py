"""How a job is declared: what it is asked, what it answers, what it costs and how it runs offline."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args, get_type_hints

from talweg.core.errors import SceneError
from talweg.core.stream import SLOW, Slow, Stream
from talweg.problems import Problem, class_of, resolve
from talweg.problems.problem import Live
from talweg.scene import Scene, Schema, validated

Message = Mapping[str, Any]
# A drag is answered at once, on the one fast thread. A brief job may take longer than a display frame.
# A long one may take seconds, and goes to the second process when there is one.
Cost = Literal["drag", "brief", "long"]


class Recorded(NamedTuple):
    """An answer that an exported page replays. The first recording whose `when` fits a question answers it."""

    problem: Problem
    ask: Mapping[str, Any] = {}
    # What a question must hold, by paths such as "scene.view.network.plane".
    when: Mapping[str, Any] = {}
    # Picks the messages worth carrying.
    keep: Callable[[list[Any]], list[Any]] = list


# What an exported page carries so that it can answer the job for this problem. Nothing, if it is not on show.
Offline = Callable[[Any], Iterable[Live | Recorded]]


@dataclass(frozen=True)
class Job:
    name: str
    function: Callable[..., Stream[Any]]
    cost: Cost
    offline: Offline
    # From the function's annotations. A job may have no `problem`, and so need no scene, or no `ask`.
    problem: type[Problem] | None
    ask: type[Schema] | None
    answers: tuple[Any, ...]

    def suits(self, kind: type[Problem]) -> bool:
        return self.problem is not None and issubclass(kind, self.problem)

    def is_light(self, scene: Any) -> bool:
        """Whether it is short, and needs only programs that all pages share. A refusal is light too."""
        try:
            shared = self.problem is None or class_of(read := validated(Scene, scene)).is_shared(read)
        except SceneError:
            return True
        return self.cost != "long" and shared

    def perform(self, scene: Any, ask: Any) -> Stream[Message]:
        """Both come unchecked from the network."""
        if self.cost != "drag":
            yield SLOW
        yield from self.answer((yield from resolve(validated(Scene, scene))) if self.problem else None, ask)

    def answer(self, problem: Problem | None, ask: Any) -> Stream[Message]:
        given = {"problem": problem.as_a(self.problem)} if problem and self.problem else {}
        return self.function(**given, **({"ask": validated(self.ask, ask)} if self.ask else {}))


def never(problem: Problem) -> tuple[()]:
    """The `offline` of a job that needs the server."""
    return ()


def job(name: str, cost: Cost, offline: Offline = never) -> Callable[[Callable[..., Stream[Any]]], Job]:
    """Declares `def answer(problem: SomeProblem, ask: SomeAsk) -> Stream[SomeMessage]` as a job."""

    def declare(function: Callable[..., Stream[Any]]) -> Job:
        hints = get_type_hints(function)
        answers = tuple(kind for kind in get_args(get_args(hints["return"])[0]) if kind is not Slow)
        return Job(name, function, cost, offline, hints.get("problem"), hints.get("ask"), answers)

    return declare
