import os
import threading

import numpy as np
import pytest

from surescore.engines.memory import blocks, run, threads_for

MUCH = 10**6


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(3), raising=False)


@pytest.mark.parametrize("length", [0, 1, 4, 5, 11])
def test_blocks_cover_every_item_once(length):
    assert [item for part in blocks(length, 4) for item in range(99)[part]] == list(range(length))


@pytest.mark.parametrize("parts", [0, 1, 2, 4, 10])
def test_results_come_in_order(parts):
    assert run(str, range(parts), MUCH) == [str(part) for part in range(parts)]


def test_only_much_work_gets_threads():
    def threads(work):
        return set(run(lambda _: threading.get_ident(), range(6), work))

    assert threads(100) == {threading.get_ident()}
    assert len(threads(MUCH)) > 1


def test_a_job_inside_a_job_stays_on_its_thread():
    assert run(lambda _: threads_for(MUCH), range(3), MUCH) == [1, 1, 1]
    assert threads_for(MUCH) == 3


@pytest.mark.parametrize("failing", [0, 5])
def test_an_error_on_any_thread_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        run(lambda part: 1 / (part - failing), range(6), MUCH)
    assert threads_for(MUCH) == 3


def test_threads_keep_numpys_error_settings():
    with np.errstate(under="raise"):
        assert run(lambda _: np.geterr()["under"], range(3), MUCH) == ["raise"] * 3
