"""Spark's own failures, as a cause and a mend rather than a Java trace."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from surescore.errors import InputError
from surescore.messages import option

CANNOT_IMPORT = (
    "Spark's executors cannot import {}. Install surescore[spark] for their Python, or ship "
    "it with spark-submit --archives."
)
_LONGEST_CAUSE = 400


@contextmanager
def explained() -> Iterator[None]:
    """Only calls to Spark belong within, since whatever they raise is taken for its failure."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Py4J, gRPC and PySpark each have their own kinds
        failure = InputError(_explanation(error))
        failure.__context__ = error  # there for whoever needs the trace, but not printed
        raise failure from None


def _explanation(error: Exception) -> str:
    try:
        text = f"{type(error).__name__}: {error}"
    except Exception:  # Py4J asks Java for the text, and Java may be gone.
        text = "Py4JNetworkError"
    for pattern, explanation in _known():
        if found := re.search(pattern, text):
            return explanation.format(*found.groups())
    return f"Spark failed: {_cause(text)} Check that frame.write.format('noop') runs on its own."


def _known() -> list[tuple[str, str]]:
    """What Spark's message holds, and what to say instead. The first that fits is taken."""
    lower = f"Lower {option('memory_limit')}, which is each Python worker's share"
    return [
        (r"No module named '((?:surescore|numpy|pyarrow|pyspark)[\w.]*)'", CANNOT_IMPORT),
        (
            r"PACKAGE_NOT_INSTALLED\] (\w+)",
            "Spark cannot import {}. Install surescore's extra 'spark' wherever Spark runs.",
        ),
        (
            r"No space left on device|Disk quota exceeded",
            "A disk of Spark's is full. The rows wait on the executors' disks: free some space, "
            "add executors, or point spark.local.dir to a larger disk.",
        ),
        (
            r"FAILED_READ_FILE\.FILE_NOT_EXIST\][^\n]*? file (\S+?)\.? ",
            "Spark no longer finds {}. Read the frame again.",
        ),
        (
            r"(?:FAILED_READ_FILE|CANNOT_READ_FILE_FOOTER)[^\n]*? file:? (\S+?)\.?(?:\s|$)",
            "Spark cannot read {}: it is damaged, or unlike the other files. Write it again, or "
            "leave it out.",
        ),
        (
            r"CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND|Checkpoint block \S+ not found",
            "Spark lost the executors that held some of the rows. Run it again. With executors "
            "that come and go, set spark.decommission.enabled and "
            "spark.storage.decommission.enabled.",
        ),
        (
            r"spark\.driver\.maxResultSize",
            "The parts' summaries together go over spark.driver.maxResultSize. Raise it, or raise "
            f"{option('memory_limit')} so that there are fewer parts.",
        ),
        (
            r"OutOfMemoryError|MemoryError|Python worker exited unexpectedly|exceeding \w* ?memory",
            f"A process of Spark's died, most likely for lack of memory. {lower}, or raise "
            "spark.executor.memory and spark.executor.memoryOverhead.",
        ),
        (
            r"stopped SparkContext|SparkContext (?:was|has been) shut ?down|NO_ACTIVE_SESSION"
            r"|SESSION_CLOSED|SESSION_NOT_FOUND|SESSION_CHANGED|closed channel|UNAVAILABLE"
            r"|Py4JNetworkError|^ConnectionRefusedError|^AssertionError: $"
            r"|^AttributeError: 'NoneType' object has no attribute '(?:sc|_jvm|_jsc|setCallSite)'",
            "The frame's Spark session has stopped or cannot be reached. Start one, and make the "
            "frame again in it.",
        ),
        (
            r"SessionNotSameException",
            "The frames belong to different Spark sessions. Make them all in one.",
        ),
        (
            r"SPARK_JOB_CANCELLED|OPERATION_CANCELED",
            "Spark's job was cancelled from elsewhere. Run it again.",
        ),
    ]


def _cause(text: str) -> str:
    """Python's last line, or else Java's message, without the job and task that it wraps it in."""
    text = re.split(r"\n\s+at |\nJVM stacktrace|\nDriver stacktrace", text)[0].strip()
    if "Traceback (most recent call last)" in text:
        line = text.splitlines()[-1]
    else:
        preamble = r"(?s)^.*most recent failure: .*?executor \w+\): |^Py4JJavaError: .*?\n: "
        line = " ".join(re.sub(preamble, "", text).split())
    return line.strip()[:_LONGEST_CAUSE].rstrip(".") + "."
