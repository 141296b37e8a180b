"""The user's Spark session: running jobs in it, and leaving it as it was."""

import re
import sys
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from surescore.cached import cached_property
from surescore.engines.spark.failures import explained

Frame = Any
"""A PySpark DataFrame, classic or Connect."""

_ADAPTIVE = "spark.sql.adaptive.enabled"
_changing_settings = threading.Lock()


class Session:
    def __init__(self, spark: Any) -> None:
        self.spark = spark
        self._tag = f"surescore-{uuid.uuid4().hex}"
        self._schemas: dict[str, Any] = {}

    @contextmanager
    def running(self) -> Iterator[None]:
        """Within this, Spark's failures are InputErrors and Ctrl-C cancels the jobs started."""
        with explained():
            add, cancel, remove = self._tagging()
            add(self._tag)
            outer = sys.exception()
            try:
                yield
            except BaseException as error:
                if (interrupt := _interrupt_behind(error, outer)) is None:
                    raise
                # Ctrl-C makes Py4J close connections, and the next call may meet a closed one.
                for _ in range(3):
                    with suppress(Exception):
                        cancel(self._tag)
                        break
                raise interrupt from None
            finally:
                with suppress(Exception):
                    remove(self._tag)

    def _tagging(self) -> tuple[Any, Any, Any]:
        """A classic session's own tags belong to a Java thread, which Ctrl-C cuts off."""
        if (context := getattr(self.spark, "sparkContext", None)) is not None:
            return context.addJobTag, context.cancelJobsWithTag, context.removeJobTag
        return self.spark.addTag, self.spark.interruptTag, self.spark.removeTag

    def mapped(self, frame: Frame, function: Callable[[Any], Any], schema: str) -> Frame:
        if schema not in self._schemas:  # Parsing is a call to Spark.
            self._schemas[schema] = self.spark.createDataFrame([], schema).schema
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*pandas", FutureWarning)  # Only Arrow is used.
            # PySpark inspects what it is given, and takes only a plain function.
            return frame.mapInArrow(lambda batches: function(batches), self._schemas[schema])

    def fixed(self, frame: Frame) -> Frame:
        """Worked out now and never again: a second run might give other rows, or another order."""
        return frame.localCheckpoint(True, self._storage)

    def checkpoint(self, frame: Frame) -> Frame:
        """Filled by the first job that reads it."""
        return frame.localCheckpoint(False, self._storage)

    def hashed(self, frame: Frame, n_partitions: int, key: str) -> Frame:
        """A checkpoint that remembers how it is partitioned."""
        with self._not_adaptive():
            return self.checkpoint(frame.repartition(n_partitions, key))

    def release(self, checkpoint: Frame) -> None:
        """Spark removes a checkpoint once Java collects it. A classic session need not wait."""
        with suppress(Exception):  # Connect has no `_jdf`, and a stopped session nothing to free.
            blocks = checkpoint._jdf.logicalPlan().rdd()
            blocks.context().unpersistRDD(blocks.id(), False)

    @cached_property
    def _storage(self) -> Any:
        """On disk, not to evict the user's cache; twice on a cluster, to outlive an executor."""
        from pyspark import StorageLevel

        alone = re.fullmatch(r"local(\[.*\])?", self.spark.conf.get("spark.master", None) or "")
        return StorageLevel.DISK_ONLY if alone else StorageLevel.DISK_ONLY_2

    @contextmanager
    def _not_adaptive(self) -> Iterator[None]:
        """An adaptive plan hides its partitioning. This lasts only while one is being planned."""
        from pyspark.errors import AnalysisException

        settings = self.spark.conf
        with _changing_settings:
            try:
                before = settings.get(_ADAPTIVE, None)
            except AnalysisException:  # A managed service may forbid it, which costs shuffles.
                yield
                return
            try:
                with suppress(AnalysisException):
                    settings.set(_ADAPTIVE, "false")
                yield
            finally:
                with suppress(AnalysisException):
                    settings.unset(_ADAPTIVE) if before is None else settings.set(_ADAPTIVE, before)


def _interrupt_behind(
    error: BaseException | None, outer: BaseException | None
) -> KeyboardInterrupt | None:
    """Py4J may fail as it tidies up after Ctrl-C. `outer` was being handled before the job."""
    while error is not None and error is not outer:
        if isinstance(error, KeyboardInterrupt):
            return error
        error = error.__context__
    return None
