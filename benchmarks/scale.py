"""Time and peak memory on Parquet files of distinct scores, each job in a process of its own.

Usage: python benchmarks/scale.py [ROWS...]    By default 1e7, 3e7 and 1e8.

Past 1e8 rows the scores are float32, and only `evaluate` runs: the peer would not fit in memory.
At 1e7 rows the cost of Spark is measured too, which needs Java. At 3e7 rows only that of parts is.
Files go to the temporary folder, about 2.3 GB for 1e8 rows. Exits with 1 if a target is missed.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

CHUNK = 1_000_000
LARGEST_FOR_PEER = 10**8
MOST_MEMORY = 2e9
FOR_COST_OF_PARTS = 3 * 10**7
FOR_COST_OF_SPARK = 10**7


def write(path: str, rows: int) -> None:
    """Half positive. A group has ten rows on average, scattered over the whole file."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    def chunk(start: int) -> pa.Table:
        random, size = np.random.default_rng(start), min(CHUNK, rows - start)
        truth = random.integers(0, 2, size, np.int8)

        def scores(skill: float) -> np.ndarray:
            return 1 / (1 + np.exp(skill / 2 - skill * truth - random.normal(size=size)))

        if rows > LARGEST_FOR_PEER:
            return pa.table({"truth": truth, "a": scores(1.2).astype(np.float32)})
        user = random.integers(rows // 10, size=size)
        return pa.table({"truth": truth, "a": scores(1.2), "b": scores(1.201), "user": user})

    with pq.ParquetWriter(path, chunk(0).schema, use_dictionary=["truth"]) as writer:
        for start in range(0, rows, CHUNK):
            writer.write_table(chunk(start))


def evaluate(path: str) -> float:
    import surescore as ss

    return ss.evaluate("truth", y_score="a", data=path)["roc_auc"]


def compare(path: str) -> float:
    import surescore as ss

    return ss.compare("truth", y_score=["a", "b"], groups="user", data=path).get("roc_auc", "a")


def compare_auc(path: str) -> float:
    import surescore as ss

    report = ss.compare("truth", y_score=["a", "b"], groups="user", data=path, metrics="roc_auc")
    return report.get("roc_auc", "a")


def peer(path: str) -> float:
    import pyarrow.parquet as pq
    from sklearn.metrics import roc_auc_score

    table = pq.read_table(path, columns=["truth", "a"])
    return roc_auc_score(table["truth"].to_numpy(), table["a"].to_numpy())


def costs(name: str, path: str) -> Any:
    import scale_costs

    return getattr(scale_costs, name)(path)


def processor() -> str:
    import speed_rows

    return speed_rows.processor()


JOBS = {
    "peer": "read, then scikit-learn's AUC",
    "evaluate": "evaluate, default metrics and curves",
    "compare_auc": "compare two AUCs with groups",
    "compare": "compare with groups, default metrics and curves",
}


class Run(NamedTuple):
    seconds: float
    peak: float
    """Resident bytes, mapped files included."""
    disk: float
    value: Any


def used_disk() -> int:
    disk = os.statvfs(tempfile.gettempdir())
    return (disk.f_blocks - disk.f_bfree) * disk.f_frsize


def in_own_process(job: str, *arguments: object) -> Run:
    """Imports are timed too. This process stays small, since a child inherits its peak."""
    started, before, disk = time.perf_counter(), used_disk(), 0
    words = [sys.executable, __file__, "--job", job, json.dumps(arguments)]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as child:
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            disk = max(disk, used_disk() - before)
            time.sleep(0.02)
        seconds, (_, status, usage) = time.perf_counter() - started, ended
        if status:
            sys.exit(f"The job {job} failed.")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(seconds, peak, disk, json.loads(child.stdout.read()))


def measure(rows: int) -> dict[str, Run]:
    runs = {}
    with tempfile.TemporaryDirectory() as folder:
        in_own_process("write", path := os.path.join(folder, "rows.parquet"), rows)
        os.sync()
        if rows == FOR_COST_OF_PARTS:
            return {"costs": in_own_process("costs", "of_parts", path)}
        for job in JOBS if rows <= LARGEST_FOR_PEER else ["evaluate"]:
            run = runs[job] = in_own_process(job, path)
            print(
                f"{rows:<8.0e}{JOBS[job]:50}{run.seconds:8.1f}{run.peak / 1e6:10,.0f}"
                f"{run.disk / 1e9:9.1f}{run.value:16.12f}",
                flush=True,
            )
        if rows == FOR_COST_OF_SPARK:
            runs["costs"] = in_own_process("costs", "of_spark", path)
    return runs


def targets(by_rows: dict[int, dict[str, Run]]) -> list[tuple[str, bool]]:
    found = []
    for rows, runs in by_rows.items():
        for name, (own, peers, most) in runs["costs"].value.items() if "costs" in runs else ():
            text = f"{name}: {own:.2f} s to {peers:.2f}, {own / peers:.1f} times, at most {most:g}"
            found.append((f"{rows:.0e}: {text}", own / peers <= most))
        ours = [runs[job] for job in JOBS.keys() & runs.keys() - {"peer"}]
        if peak := max((run.peak for run in ours), default=0):
            found.append((f"{rows:.0e}: at most {peak / 1e9:.2f} GB, under 2", peak < MOST_MEMORY))
        if "peer" in runs:
            gap = max(abs(run.value - runs["peer"].value) for run in ours)
            found.append((f"{rows:.0e}: AUC within {gap:.0e} of scikit-learn's", gap < 1e-9))
        if rows == LARGEST_FOR_PEER:
            ratio = runs["peer"].seconds / runs["evaluate"].seconds
            found.append(
                (f"{rows:.0e}: {ratio:.1f} times the peer's speed, at least 6", ratio >= 6)
            )
        for job in runs.keys() & by_rows.get(rows // 10, {}).keys() - {"peer"}:
            run, tenth = runs[job], by_rows[rows // 10][job]
            longer, larger = run.seconds / tenth.seconds, run.peak / tenth.peak
            text = (
                f"{job}, ten times the rows: {longer:.1f} times the time, {larger:.2f} the memory"
            )
            found.append((f"{rows:.0e}: {text}", longer <= 13))
    return found


def main(words: list[str]) -> int:
    if words[:1] == ["--job"]:
        print(json.dumps(globals()[words[1]](*json.loads(words[2]))))
        return 0
    print(in_own_process("processor").value)
    print(f"{'rows':8}{'work':50}{'seconds':>8}{'peak MB':>10}{'disk GB':>9}{'AUC':>16}")
    sizes = [int(float(word)) for word in words or ["1e7", "3e7", "1e8"]]
    found = targets({rows: measure(rows) for rows in sizes})
    for text, holds in found:
        print(f"{'holds ' if holds else 'MISSED'}  {text}")
    return int(not all(holds for _, holds in found))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
