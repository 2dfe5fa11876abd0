"""Stands in for the libraries that a browser lacks. Modules that use them load, and code that calls them refuses."""

import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from talweg.core.errors import SceneError

_ABSENT = (
    *("jax", "optax", "python_calamine", "talweg.lessons"),
    *("talweg.core.compilers", "talweg.core.program_files", "talweg.core.xla"),
)
# The little of JAX that code on plain arrays calls. There are no tracers to find, and no shapes to compile for.
_PLAIN: dict[str, Any] = {"jax.core.min_dim": min, "jax.core.max_dim": max, "jax.tree.leaves": lambda _: ()}
_PLAIN["jax.ShapeDtypeStruct"] = type("Shape", (), {"__init__": lambda *_: None})


def needs_server() -> SceneError:
    return SceneError("", "This needs Talweg’s server. Save the scene as a file, and open it there.")


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not (frame.f_code.co_name == "<module>" and frame.f_globals["__name__"].startswith("talweg")):
        frame = frame.f_back
    return frame is not None


class Absent(ModuleType):
    """A module, or anything in one."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        whole = f"{self.__name__}.{name}"
        setattr(self, name, part := _PLAIN.get(whole) or Absent(whole))
        return part

    def __call__(self, *arguments: Any, **_: Any) -> Any:
        if not _is_importing(sys._getframe()):
            raise needs_server()
        # It may be a class's decorator.
        return arguments[0] if arguments and isinstance(arguments[0], type) else self

    def _itself(self, *_: Any) -> "Absent":
        return self

    __or__ = __ror__ = __getitem__ = __setitem__ = _itself

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __len__(self) -> int:
        return 0

    def __instancecheck__(self, _: object) -> bool:
        return False

    def __mro_entries__(self, _: object) -> tuple[()]:
        return ()


class Importer:
    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        loader: Any = self
        is_absent = any(f"{name}.".startswith(f"{absent}.") for absent in _ABSENT)
        return ModuleSpec(name, loader, is_package=True) if is_absent else None

    def create_module(self, spec: ModuleSpec) -> Absent:
        return Absent(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass
