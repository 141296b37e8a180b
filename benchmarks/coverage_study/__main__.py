"""Measure coverage, width, power and false alarms beside the rivals', and judge the targets."""

import argparse
import pickle
import sys
import time
from pathlib import Path

from populations import run_cells

from coverage_study import held_out, tables, targets, tuning
from coverage_study.cells import cells_of
from coverage_study.changes import changes
from coverage_study.metric_turns import metrics_of, with_metrics
from coverage_study.simulation import simulate

SETS = {"tuning": (tuning.parts, 100, 2), "held-out": (held_out.parts, 300, 4)}
"""Each set's scenarios, its usual samples, and how many times as many a cell near a bar gets."""


def _parser():
    parser = argparse.ArgumentParser(prog="coverage_study", description=__doc__)
    add = parser.add_argument
    add("set", help="tuning, held-out, or a file that --save wrote")
    add("words", nargs="*", help="only scenarios whose part or name holds each")
    add("--design", nargs="+", choices=("plain", "weights", "groups", "both"), help="only these")
    add("--metrics", nargs="+", help="only these, in every scenario that they apply to")
    add("--others", type=int, default=1, help="metrics in a scenario beside the usual four")
    add("--samples", type=int, help="of every cell: 100 for tuning and 300 for held-out")
    add("--most", type=int, help="samples of a cell near a bar: twice as many, and four times")
    add("--no-rivals", action="store_true")
    add("--method", default="auto")
    add("--seed", type=int, default=0)
    add("--jobs", type=int, help="processes: one for each core")
    add("--list", action="store_true", help="name the scenarios and run none")
    add("--worst", type=int, default=10, help="how many of the worst cells to list")
    add("--save", type=Path, help="keep every sample's limits in this file")
    add("--against", type=Path, help="a saved run to compare with, cell by cell")
    add("--picture", type=Path)
    return parser


def _is_chosen(asked, name, design):
    return all(word in name for word in asked.words) and design in (asked.design or [design])


def _chosen(asked):
    """Each scenario's name, itself and its metrics, which no filter of scenarios changes."""
    parts = SETS[asked.set][0]()
    names = {each: f"{part}: {each}" for part in parts for each in parts[part]}
    for scenario, metrics in with_metrics(names, 0 if asked.metrics else asked.others):
        if _is_chosen(asked, names[scenario], scenario.design):
            if asked.metrics:
                metrics = [m for m in asked.metrics if m in metrics_of(scenario.source.task)]
            if metrics:
                yield names[scenario], scenario, metrics


def _run(asked, name, scenario, metrics):
    start, samples = time.process_time(), asked.samples or SETS[asked.set][1]
    most = SETS[asked.set][2] * samples if asked.most is None else asked.most
    found = simulate(
        scenario, metrics, samples, most, not asked.no_rivals, asked.method, asked.seed
    )
    print(f"{time.process_time() - start:5.1f} s  {name}", file=sys.stderr, flush=True)
    return [each._replace(facts=each.facts._replace(name=name)) for each in found]


def _load(asked, path):
    seed, records = pickle.loads(path.read_bytes())
    return seed, [
        each
        for each in records
        if _is_chosen(asked, each.facts.name, each.facts.design)
        and each.metric in (asked.metrics or [each.metric])
    ]


def _cells(records):
    return [cell for record in records for cell in cells_of(record)]


def main(arguments=None):
    parser = _parser()
    asked = parser.parse_args(arguments)
    for path in None if asked.set in SETS else Path(asked.set), asked.against:
        if path and not path.is_file():
            parser.error(f"there is no saved run {path}; the sets are {' and '.join(SETS)}")
    if asked.picture and asked.no_rivals:
        parser.error("--picture shows the rivals, so it does not go with --no-rivals")
    seed, records = (asked.seed, None) if asked.set in SETS else _load(asked, Path(asked.set))
    earlier_seed, earlier = _load(asked, asked.against) if asked.against else (seed, None)
    if earlier_seed != seed:
        parser.error(f"{asked.against} has the seed {earlier_seed}, and this run {seed}")
    if records is None:
        jobs = [(asked, *each) for each in _chosen(asked)]
        if asked.list:
            print(*(f"{name}: {' '.join(metrics)}" for _, name, _, metrics in jobs), sep="\n")
            return
        records = [each for found in run_cells(_run, jobs, asked.jobs) for each in found]
    if not (cells := _cells(records)):
        parser.error("no cell fits these words, designs and metrics")
    if asked.save:
        asked.save.parent.mkdir(parents=True, exist_ok=True)
        asked.save.write_bytes(pickle.dumps((seed, records)))
    shown = [*tables.tables(cells), *tables.worst_cells(cells, asked.worst), targets.report(cells)]
    if asked.against:
        shown += changes(cells, _cells(earlier), asked.worst)
    print(*shown, sep="\n\n")
    if asked.picture:
        from coverage_study import picture  # Matplotlib is slow to import.

        picture.draw(cells, asked.picture)


if __name__ == "__main__":
    main()
