"""Branches and loops."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from talweg.export.javascript import operators as op
from talweg.export.javascript.builder import Builder
from talweg.export.javascript.equations import Rule, Site
from talweg.export.javascript.layout import layer, reshaped
from talweg.export.javascript.sizes import is_small
from talweg.export.javascript.statements import Assign, Buffer, Exit, Value
from talweg.export.javascript.tensor import Draft, Index, Tensor, for_each


class Slots:
    """Arrays that are assigned more than once: a variable for each small one's element, else a buffer."""

    def __init__(self, code: Builder, avals: Sequence[Any]) -> None:
        self._code, self._avals = code, avals
        self.places: list[Value | Buffer] = []
        for aval in avals:
            self.places += (
                [code.buffer(aval.size)] if not is_small(aval.size) else [code.variable() for _ in range(aval.size)]
            )

    def fill(self, arrays: Sequence[Tensor]) -> list[Value | Buffer]:
        """Assign arrays that do not depend on the slots. Gives what went into each place."""
        parts = _parts(arrays)
        for place, part in zip(self.places, parts, strict=True):
            self._code.emit(Assign(place, part))
        return parts

    def update(self, arrays: Sequence[Tensor]) -> None:
        self._code.assign_together(self.places, _parts(arrays))

    def read(self) -> list[Tensor]:
        places: Any = iter(self.places)
        return [
            Tensor.in_buffer(self._code, aval.shape, aval.dtype, next(places))
            if not is_small(aval.size)
            else Tensor.of_scalars(self._code, aval.shape, aval.dtype, [next(places) for _ in range(aval.size)])
            for aval in self._avals
        ]


def _parts(arrays: Sequence[Tensor]) -> list[Value | Buffer]:
    parts: list[Value | Buffer] = []
    for array in arrays:
        parts += [array.buffered()] if not is_small(array.size) else array.elements()
    return parts


def _cond(site: Site, which: Tensor, *operands: Tensor) -> list[Tensor]:
    code, branches, choice = site.code, site.params["branches"], which.at()
    if choice.constant is not None:
        return site.call(branches[int(choice.constant)], operands)
    slots = Slots(code, site.avals)
    filled = []

    def take(place: int) -> None:
        filled.append(slots.fill(site.call(branches[place], operands)))

    def bisect(first: int, last: int) -> None:
        if first == last:
            return take(first)
        middle = (first + last) // 2
        is_low = code.apply(op.EQ, code.apply(op.MAX, choice, middle) if middle > first else choice, middle)
        code.branch(is_low, partial(bisect, first, middle), partial(bisect, middle + 1, last))

    bisect(0, len(branches) - 1)
    # What every branch passes through needs no slot.
    for place, parts in enumerate(zip(*filled, strict=True)):
        if len(set(parts)) == 1 and parts[0].block.open:
            slots.places[place] = parts[0]
    return slots.read()


def _any(flags: Tensor) -> Value:
    if not flags.shape:
        return flags.at()
    code = flags.code
    found = code.variable(code.constant(False))

    def look(index: Index) -> None:
        code.branch(flags.at(index), lambda: code.emit(Assign(found, code.constant(True))), lambda: None)

    for_each(code, flags.shape, look)
    return found


def _by_lane(flags: Tensor, new: Tensor, old: Tensor) -> Tensor:
    def element(index: Index) -> Value:
        return flags.code.apply(op.SELECT, flags.at(index[: len(flags.shape)]), new.at(index), old.at(index))

    return Tensor(flags.code, new.shape, new.dtype, element)


def _while(site: Site, *operands: Tensor) -> list[Tensor]:
    code, params = site.code, site.params
    first, second = params["cond_nconsts"], params["cond_nconsts"] + params["body_nconsts"]
    slots = Slots(code, site.avals)
    slots.fill(operands[second:])
    with code.loop(None, slots.places):
        carry = slots.read()
        (going,) = site.call(params["cond_jaxpr"], [*operands[:first], *carry])
        code.emit(Exit(_any(going)))
        following = site.call(params["body_jaxpr"], [*operands[first:second], *carry])
        # Under vmap each lane stops by itself.
        if going.shape:
            following = [_by_lane(going, *pair) for pair in zip(following, carry, strict=True)]
        slots.update(following)
    return slots.read()


def _scan(site: Site, *operands: Tensor) -> list[Tensor]:
    code, body, length = site.code, site.params["jaxpr"], site.params["length"]
    # JAX's versions count constants and carries differently, but only what is scanned gains an axis.
    unscanned = sum(len(outer.shape) == inner.ndim for outer, inner in zip(operands, body.in_avals, strict=True))
    carried = sum(outer.ndim == inner.ndim for outer, inner in zip(site.avals, body.out_avals, strict=True))
    slots = Slots(code, site.avals[:carried])
    slots.fill(operands[unscanned - carried : unscanned])
    stacks = [Draft(code, aval.shape, aval.dtype, None) for aval in site.avals[carried:]]
    with code.loop(length, slots.places) as counter:
        place = code.apply(op.SUB, length - 1, counter) if site.params["reverse"] else counter
        layers = [layer(array, 0, place) for array in operands[unscanned:]]
        results = site.call(body, [*operands[: unscanned - carried], *slots.read(), *layers])
        for stack, result in zip(stacks, results[carried:], strict=True):
            stack.paste(reshaped(result, (1, *result.shape)), [place, *[0] * len(result.shape)])
        slots.update(results[:carried])
    return slots.read() + [stack.finished() for stack in stacks]


def _apart(site: Site, *operands: Tensor) -> list[Tensor]:
    """A loop of one turn that reads and fills only buffers, which the printer makes a kernel."""
    code = site.code
    buffers = {
        one: one.copied() for one in operands if one.scalars and any(each.constant is None for each in one.scalars)
    }
    given = [Tensor.in_buffer(code, one.shape, one.dtype, buffers[one]) if one in buffers else one for one in operands]
    drafts = [Draft(code, aval.shape, aval.dtype, None) for aval in site.avals]
    with code.loop(1, list(buffers.values())):
        for draft, result in zip(drafts, site.call(site.params["jaxpr"], given), strict=True):
            draft.paste(result, [0] * len(result.shape))
    return [draft.finished() for draft in drafts]


def _platform_index(site: Site) -> Tensor:
    """Where JAX has a branch for each platform, the processor's."""
    suits = [names is None or "cpu" in names for names in site.params["platforms"]]
    return site.result(lambda _: site.code.constant(suits.index(True)))


RULES: dict[str, Rule] = {"cond": _cond, "while": _while, "scan": _scan}
RULES |= {"apart": _apart, "platform_index": _platform_index}
