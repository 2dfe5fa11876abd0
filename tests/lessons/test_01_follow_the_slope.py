"""Each claim of the lesson, on its own scene."""

import numpy as np
import pytest

from lesson_numbers import Says
from lesson_steps import over_seeds, runs

LESSON = "follow-the-slope"
says = Says(LESSON)


def distance(run):
    return np.linalg.norm(run.path, axis=1)


def test_the_hops_on_the_curve_shrink_from_either_side():
    for start in (-3.5, 3):
        (ball,) = runs(LESSON, 1, start=[start])
        hops = np.diff(ball.path[:, 0])
        assert hops[1:] == pytest.approx(says.exactly(1, "each hop is 70%") * hops[:-1])
        assert abs(ball.path[-1, 0]) < 0.02 * abs(start)


def test_both_find_the_bottom_but_the_gradient_ends_a_million_times_lower():
    for search, descent in over_seeds(LESSON, 2):
        assert search.loss[-1] < 0.01 * search.loss[0]
        assert search.loss[-1] / descent.loss[-1] > says.exactly(2, "more than a million times lower")


def test_random_search_wastes_half_its_tries_on_the_way_and_nearly_all_at_the_bottom():
    losses = np.array([search.loss for search, _ in over_seeds(LESSON, 2, range(20))])
    before, wasted = losses[:, :-1], np.diff(losses) == 0
    assert wasted[before > 1].mean() == pytest.approx(0.5, abs=0.1)
    assert wasted[before < 0.02].mean() > 0.9
    assert wasted[0][before[0] > 1].mean() > says.exactly(2, "over a third of its tries")
    assert wasted[0][-15:].mean() > 0.9


def test_every_gradient_step_removes_the_same_share_of_the_loss():
    _, descent = runs(LESSON, 2)
    assert descent.loss[1:] / descent.loss[:-1] == pytest.approx(0.64)


def test_a_measured_slope_misses_the_minimum_by_half_of_h():
    exact, measured = runs(LESSON, 3)
    assert exact.path[-1] == pytest.approx([0, 0], abs=1e-6)
    assert measured.path[-1] == pytest.approx(says.exactly(3, "(-0.5, -0.5)"), abs=1e-6)
    for h in (0.1, 0.001):
        assert runs(LESSON, 3, every_run={"h": h})[1].path[-1] == pytest.approx([-h / 2, -h / 2], abs=1e-6)


def test_small_crawls_medium_wins_and_large_climbs():
    large, medium, small = runs(LESSON, 4)
    assert medium.loss[-1] < small.loss[-1] < large.loss[0] < large.loss[-1]
    for run, factor in (
        (small, says.exactly(4, "keeps 98%")),
        (medium, 0.5),
        (large, -1 - says.exactly(4, "5% farther")),
    ):
        assert run.path[1:] == pytest.approx(factor * run.path[:-1])
    assert 1 - distance(small)[-1] / distance(small)[0] == says(4, "a third of the way")


def test_a_rate_of_one_arrives_in_one_step():
    assert runs(LESSON, 4, every_run={"lr": 1})[0].path[1] == pytest.approx([0, 0])


def test_the_rate_that_won_is_too_large_on_the_steeper_bowl():
    same, lower = runs(LESSON, 5)
    assert same.lr[0] == runs(LESSON, 4)[1].lr[0]
    assert same.path[1:] == pytest.approx(-(1 + says.exactly(5, "50% farther")) * same.path[:-1])
    assert same.gradient_norm[0] / distance(same)[0] == says(5, "five times as curved")
    assert lower.path[1:] == pytest.approx(0.5 * lower.path[:-1])


def test_the_limit_is_two_over_the_curvature():
    limit = says.exactly(5, "0.4 here")
    below, above = (distance(runs(LESSON, 5, every_run={"lr": lr})[0]) for lr in (limit - 1e-3, limit + 1e-3))
    assert below[-1] < below[0] == above[0] < above[-1]
