"""Failures that a test cannot cause on a small cluster, by the words that Spark has for them."""

import pickle
from types import SimpleNamespace

import pytest

from surescore import InputError
from surescore.engines.spark.engine import _answers
from surescore.engines.spark.failures import explained
from surescore.engines.spark.tasks import ANSWER

ABORTED = (
    "An error occurred while calling o51.collectToPython.\n: org.apache.spark.SparkException: Job "
    "aborted due to stage failure: Task 0 in stage 2.0 failed 4 times, most recent failure: Lost "
    "task 0.3 in stage 2.0 (TID 7) (worker executor 1): {}\n\tat java.base/java.lang.Thread.run"
)


@pytest.mark.parametrize(
    ("cause", "said"),
    [
        ("java.io.IOException: No space left on device", "disk of Spark's is full"),
        ("ModuleNotFoundError: No module named 'surescore'", "cannot import surescore. Install"),
        ("[CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND] Checkpoint block rdd_9_0", "lost the executors"),
        ("Python worker exited unexpectedly (crashed)", "Lower memory_limit"),
        ("java.io.IOException: Something new", "Spark failed: java.io.IOException: Something new"),
    ],
)
def test_the_cause_and_the_mend_without_the_trace(cause, said):
    with pytest.raises(InputError, match=said) as raised, explained():
        raise RuntimeError(ABORTED.format(cause))
    assert "\n" not in str(raised.value)


def test_a_part_without_an_answer_is_never_passed_over():
    rows = [SimpleNamespace(store=ANSWER, part=at, chunk=0, data=pickle.dumps(at)) for at in (1, 0)]
    assert list(_answers(rows, 2)) == [0, 1]
    with pytest.raises(KeyError):
        list(_answers(rows, 3))
