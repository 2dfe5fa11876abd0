"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

import talweg
from lesson_numbers import Says
from lesson_steps import over_seeds, runs, scene

LESSON = "noise"
says = Says(LESSON)
# Copy i has the seed plus i, so these clouds share no copy.
CLOUD_SEEDS = (0, 1000, 2000)


def clouds(step, **changes):
    """The step's clouds, for each seed."""
    copies = scene(LESSON, step).view.maps.copies
    return [talweg.cloud(scene(LESSON, step, seed=seed, **changes), copies).runs for seed in CLOUD_SEEDS]


def best_line():
    (run,) = runs(LESSON, 1, batch_size=says.exactly(1, "batch size to 16"))
    assert scene(LESSON, 1, batch_size=None).batch_size == says(1, "16 points")
    assert scene(LESSON, 2, batch_size=None).batch_size == says(2, "all 16")
    assert run.status == "converged"
    return run.path[-1]


def test_one_point_a_step_gets_close_and_jitters():
    for (run,) in over_seeds(LESSON, 1):
        distance = np.linalg.norm(run.path - best_line(), axis=1)
        assert distance[: 1 + int(says.exactly(1, "within 20 steps"))].min() < 0.15 * distance[0]
        assert 0.1 < distance[-40:].mean() < 0.3


def test_four_times_the_batch_or_a_quarter_of_the_rate_shrinks_the_cloud_by_less_than_four():
    def spreads(**changes):
        ends = np.array([cloud.end for (cloud,) in clouds(2, **changes)])
        return np.sqrt(np.sum((ends - best_line()) ** 2, axis=2).mean(axis=1))

    one, four = spreads(batch_size=1), spreads()
    slow = spreads(batch_size=says.exactly(2, "a batch of 1"), every_run={"lr": 0.075})
    assert [one[0], one[0] / four[0], four[0]] == [says(2, "about 0.2"), *says(2, "2.5 times closer, at about 0.08")]
    batch = scene(LESSON, 2).batch_size
    assert [batch, batch] == [says(2, "four times the cost"), says(2, "four times closer")]
    assert [batch, batch**-0.5] == says(2, "four times the work buys about half")
    assert one == pytest.approx(0.19, abs=0.015)
    assert four == pytest.approx(0.075, abs=0.005)
    assert one / four == pytest.approx(2.5, abs=0.2)
    assert slow / four == pytest.approx(1.08, abs=0.08)


def test_the_cosine_ends_lowest_and_the_fast_decay_freezes_short():
    constant, _, cosine = (every := clouds(3))[0]
    assert np.median(constant.loss) / np.median(cosine.loss) == says(3, "ten times below")
    for constant, fast, cosine in every:
        assert 7 < np.median(constant.loss) / np.median(cosine.loss) < 15
        assert np.median(fast.loss) > 2 * np.median(constant.loss)
        assert fast.end[:, 0].mean() < -0.7
        assert fast.path[:, -100] == pytest.approx(fast.end, abs=1e-6)


def test_the_mean_ends_about_a_hundred_times_lower_and_falls_as_one_over_t():
    results = [run for (run,) in over_seeds(LESSON, 4, range(40))]
    own, mean = np.mean([run.loss for run in results], axis=0), np.mean([run.average_loss for run in results], axis=0)
    assert own[10:50].mean() == pytest.approx(own[-40:].mean(), rel=0.2)
    assert own[-40:].mean() / mean[-1] == pytest.approx(100, rel=0.35)
    assert mean[10 + 49] / mean[10 + 490] == pytest.approx(10, rel=0.4)
    assert results[0].loss[-1] / results[0].average_loss[-1] > says.exactly(4, "over a hundred times lower")


def test_averaging_starts_at_step_ten_and_does_not_change_the_steps():
    (run,) = runs(LESSON, 4)
    assert run.average_path[-1] == pytest.approx(
        run.path[int(says.exactly(4, "since step 10")) :].mean(axis=0), abs=0.005
    )
    assert run.path == pytest.approx(runs(LESSON, 4, every_run={"average": False})[0].path)


def test_without_noise_both_rates_rest_in_the_sharp_minimum():
    for run in runs(LESSON, 5, noise=0):
        assert run.status == "converged"
        assert run.path[-1] == pytest.approx([-1, 0], abs=0.01)
        assert run.loss[-1] < runs(LESSON, 5, noise=0, start=[1.5, 0])[0].loss[-1]


def test_with_noise_the_large_rate_moves_to_the_flat_minimum():
    every = clouds(5)
    assert np.mean(every[0][0].minimum == 1) == says(5, "82% end near")
    for large, small in every:
        assert np.all(small.minimum == 0)
        assert np.mean(large.minimum == 1) == pytest.approx(0.8, abs=0.06)
        assert np.mean(large.minimum == 0) < 0.07
