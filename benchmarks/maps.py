"""Basin maps of 256² starts × 500 steps on Himmelblau, against hand-written NumPy and JavaScript."""

import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import deno
import numpy as np
from timing import median_seconds, report

import talweg

SIZE, STEPS, REPEATS = 256, 500, 9
RATES = {"momentum": 0.001, "adam": 0.05, "newton": 1, "lbfgs": 1}
JAVASCRIPT = """
const ends = new Float64Array(2 * 256 * 256), times = [];
function map() {
  for (let cell = 0; cell < 256 * 256; cell++) {
    let x = -6 + 12 * (cell % 256) / 255, y = -5 + 10 * (cell >> 8) / 255, u = 0, v = 0;
    for (let step = 0; step < 500; step++) {
      const a = x * x + y - 11, b = x + y * y - 7;
      u = 0.9 * u + 4 * x * a + 2 * b; v = 0.9 * v + 2 * a + 4 * y * b;
      x -= 0.001 * u; y -= 0.001 * v;
    }
    ends[2 * cell] = x; ends[2 * cell + 1] = y;
  }
}
for (let i = 0; i < 6; i++) { const began = performance.now(); map(); times.push(performance.now() - began); }
console.log(String(times.slice(1).sort((a, b) => a - b)[2] / 1000));
"""


def ours(optimizer: str, size: int = SIZE, steps: int = STEPS) -> np.ndarray:
    scene = {"surface": "himmelblau", "steps": steps, "runs": [{"optimizer": optimizer, "lr": RATES[optimizer]}]}
    return talweg.basins(scene, size).runs[0].end


def by_hand(optimizer: str) -> np.ndarray:
    x, y = point = np.meshgrid(np.linspace(-6, 6, SIZE), np.linspace(-5, 5, SIZE))
    means, squares = np.zeros((2, 2, SIZE, SIZE))
    for t in range(1, STEPS + 1):
        a, b = x * x + y - 11, x + y * y - 7
        for value, g, m, s in zip(point, (4 * x * a + 2 * b, 2 * a + 4 * y * b), means, squares, strict=True):
            m *= 0.9
            if optimizer == "momentum":
                m += g
                value -= RATES[optimizer] * m
            else:
                m += 0.1 * g
                s *= 0.999
                s += 0.001 * g * g
                value -= RATES[optimizer] / (1 - 0.9**t) * m / (np.sqrt(s / (1 - 0.999**t)) + 1e-8)
    return np.stack(point, axis=-1)


def baselines() -> Iterator[tuple[str, str, float, int]]:
    for optimizer, target in (("momentum", 4), ("adam", 3)):
        assert np.isclose(ours(optimizer), by_hand(optimizer), atol=1e-3).mean() > 0.99
        yield optimizer, "NumPy", median_seconds(partial(by_hand, optimizer), REPEATS), target
    yield "momentum", "JavaScript", float(subprocess.check_output([deno.find_deno_bin(), "eval", JAVASCRIPT])), 5


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def without_avx512() -> None:
    """In a process where neither XLA nor NumPy may use it."""
    masked = {"XLA_FLAGS": "--xla_cpu_max_isa=AVX2", "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR"}
    ratio = float(subprocess.check_output([sys.executable, __file__, "--ratio"], env=os.environ | masked))
    report("momentum against NumPy, without AVX-512", f"{ratio:.1f}× as fast", "5×", ratio >= 5)


def main() -> None:
    ours("adam", 64)
    for what, size, steps, limit in (("64² × 20,000 steps", 64, 20_000, 10), ("1024² × 500 steps", 1024, STEPS, 500)):
        before = peak_megabytes()
        ours("adam", size, steps)
        added = peak_megabytes() - before
        report(f"Peak memory added by {what}", f"{added:.0f} MB", f"under {limit} MB", added < limit)
    seconds = {optimizer: median_seconds(partial(ours, optimizer), REPEATS) for optimizer in RATES}
    for optimizer, own in seconds.items():
        report(f"Basin map, {optimizer}", f"{own * 1000:.0f} ms, {own / seconds['momentum']:.1f}× momentum's time")
    for optimizer, name, baseline, target in baselines():
        ratio = baseline / seconds[optimizer]
        report(f"{optimizer} against {name}", f"{ratio:.1f}× as fast", f"{target}×", ratio >= target)


if __name__ == "__main__":
    if "--ratio" in sys.argv:
        print(
            median_seconds(partial(by_hand, "momentum"), REPEATS) / median_seconds(partial(ours, "momentum"), REPEATS)
        )
    else:
        main()
        without_avx512()
