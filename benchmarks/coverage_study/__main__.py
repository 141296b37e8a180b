"""Run the coverage study, print its tables and draw its picture."""

import argparse
import sys
from pathlib import Path

from populations import run_cells

from coverage_study import grid, picture, simulation, tables
from coverage_study.tally import tally


def simulate(asked, part, scenario, metrics):
    print(f"{part}: {scenario}", file=sys.stderr, flush=True)
    folder = asked.cache / f"seed {asked.seed}"
    drawing = simulation.Simulation(simulation.load(folder, scenario), asked.seed)
    record = drawing.run(metrics, asked.least, asked.most, asked.rivals)
    simulation.save(folder, record)
    return list(tally(part, record, metrics))


def main():
    parser = argparse.ArgumentParser(prog="coverage_study", description=__doc__)
    parser.add_argument("words", nargs="*", help="only cells whose part or scenario holds each")
    parser.add_argument("--metrics", nargs="+", help="only these")
    parser.add_argument("--least", type=int, default=200, help="samples of every cell")
    parser.add_argument("--most", type=int, default=1600, help="samples of a cell that looks low")
    parser.add_argument("--rivals", type=int, default=40, help="samples for the other methods")
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--cache", type=Path, default=Path("build/coverage"))
    parser.add_argument("--picture", type=Path, help="drawn if every cell is run")
    asked = parser.parse_args()

    jobs = []
    for part, scenario, metrics in grid.cells():
        metrics = [name for name in metrics if name in (asked.metrics or metrics)]
        if metrics and all(word in f"{part}: {scenario}" for word in asked.words):
            jobs.append((asked, part, scenario, metrics))
    cells = [cell for found in run_cells(simulate, jobs) for cell in found]
    if not cells:
        parser.error("no cell fits these words and metrics")
    print(*tables.tables(cells), sep="\n\n")
    if asked.picture and not asked.words and not asked.metrics:
        picture.draw(tables.promised(cells), asked.picture)


if __name__ == "__main__":
    main()
