"""No lesson quotes a number that its tests leave out."""

import pytest

from lesson_numbers import Says, untested
from talweg.lessons.shelf import shelf


def test_every_number_is_read_from_the_run_or_taken_by_a_test():
    assert [number for lesson in shelf()[0] for number in untested(lesson)] == []


def test_a_number_holds_to_its_last_digit_and_only_while_the_text_has_it():
    says = Says("minima-saddles-plateaus")
    assert [loss == says(1, "a loss of 0.185") for loss in (0.1844, 0.1846, 0.1854, 0.1856)] == [
        False,
        True,
        True,
        False,
    ]
    assert [share == says(2, "about 27%") for share in (0.274, 0.276)] == [True, False]
    with pytest.raises(AssertionError, match="does not say"):
        says(1, "a loss of 0.186")
