"""How much work a map on a surface may be, and the passes in which it arrives. Work is counted in plain steps."""

from talweg.core.seam import replaceable

# A few minutes on two cores: twelve runs at 1024² with 5,000 steps each.
_MAP_WORK = 2**36
# The first pass cannot be interrupted, so it is about a tile's work for each of two cores.
_FIRST_WORK = 2**23
_FIRST_SIZES = (4, 64)


@replaceable
def work_limits() -> tuple[int, int]:
    """Of a whole map, and of its first pass."""
    return _MAP_WORK, _FIRST_WORK


def largest_size(cost: int, dimensions: int, work: int | None = None) -> int:
    return int(((work or work_limits()[0]) / max(cost, 1)) ** (1 / dimensions))


def passes(resolution: int, cost: int, dimensions: int) -> list[int]:
    """The size of each pass, up to the resolution or the limit on work."""
    last = max(2, min(resolution, largest_size(cost, dimensions)))
    first = min(max(largest_size(cost, dimensions, work_limits()[1]), _FIRST_SIZES[0]), _FIRST_SIZES[1], last)
    return sorted({first, last} | {size for size in (last // 4, last // 16) if size >= 2 * first})
