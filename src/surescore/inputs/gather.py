"""All of a request's columns, from arrays or from one table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from surescore.aliases import Bools, Ints, Label
from surescore.data.dataset import Scale
from surescore.errors import InputError
from surescore.inputs.design.rows import check_aligned
from surescore.inputs.fetcher import Fetcher
from surescore.inputs.lines import track_table
from surescore.inputs.request import ModelRequest, Request, given, title_of
from surescore.inputs.same_arrays import same_column
from surescore.io.columns.column import Column, LabelColumn, NumberColumn
from surescore.io.columns.rowwise import taken
from surescore.io.tables import Table
from surescore.messages import Note, listing, option


class Answers(NamedTuple):
    """One model's columns."""

    name: str
    predicted: LabelColumn | None
    scores: NumberColumn | None
    marks: NumberColumn | None = None
    """Multi-label predictions."""
    summed: Scale | None = None
    """The scale of scores of which only sums were kept. `scores` then has headers but no rows."""
    tries: NumberColumn | None = None
    """With `attempt`, how many tries each score is the mean of."""
    proxy: NumberColumn | None = None

    @property
    def columns(self) -> dict[str, Column]:
        """Those that have a value for each row, by field."""
        return given(
            predicted=self.predicted,
            scores=None if self.summed else self.scores,
            marks=self.marks,
            tries=self.tries,
            proxy=self.proxy,
        )


@dataclass(slots=True)
class Gathered:
    """A request's columns, of one kind each but otherwise unchecked."""

    labels: dict[str, LabelColumn]
    amounts: dict[str, NumberColumn]
    models: list[Answers]
    notes: list[Note]
    paths: tuple[str, ...] = ()
    audit: dict[str, dict[str, int]] | None = None
    """Set by a join. A missing answer is then wrong rather than missing."""
    classes: Sequence[Label] = ()
    """Set by a confusion matrix, which names its own."""
    unanswered: dict[str, Bools] = field(default_factory=dict)
    """After a join, the rows whose ids a model's file lacks, if there are any."""
    kept: Bools | None = None
    """The rows that meet `where`, until the others have been left out."""
    lines_left_out: int = 0
    """Before a join, the most lines that `where` took from one file."""
    left_out: dict[str, int] = field(default_factory=dict)
    recipes: dict[str, str] = field(default_factory=dict)
    """With `run`, the model that each of `models` is a run of."""
    each_try: dict[str, NumberColumn] = field(default_factory=dict)
    """With `attempt`, each model's scores before they were averaged, in no order."""
    lines: dict[str, NumberColumn] = field(default_factory=dict)
    """See `Dataset.lines`."""
    undropped: dict[str, LabelColumn] = field(default_factory=dict)
    """`labels` as they were before rows with a missing value were dropped, if any were."""

    @property
    def truth(self) -> Column | None:
        return self.labels.get("y_true", self.amounts.get("y_true"))

    @property
    def columns(self) -> list[Column]:
        answers = [column for model in self.models for column in model.columns.values()]
        return [*self.labels.values(), *self.amounts.values(), *answers]

    def keep(self, rows: Ints) -> None:
        """Cut every column to these rows."""

        def cut(columns: Mapping[str, Any]) -> dict[str, Any]:
            return {name: column.take(rows) for name, column in columns.items()}

        self.labels, self.amounts, self.lines = cut(self.labels), cut(self.amounts), cut(self.lines)
        self.models = [model._replace(**cut(model.columns)) for model in self.models]
        self.unanswered = {name: taken(gaps, rows) for name, gaps in self.unanswered.items()}


def gather(request: Request, table: Table | None) -> Gathered:
    fetcher = Fetcher(table)
    models = request.models or default_models([table] if table else [])
    if table is not None:
        scores = [spec for model in models for spec in (model.y_score, model.marks, model.proxy)]
        scores += request.amounts.values()
        scores += [one for spec in scores if isinstance(spec, Mapping) for one in spec.values()]
        fetcher.load(
            [*request.labels.items(), *(("y_pred", model.y_pred) for model in models)],
            scores,
            check_ids=not request.labels.keys() & {"groups", "repeat"},
        )
        refuse_own_answers(fetcher, request, models)
    where = {key: request.labels[key] for key in request.where} if request.conditions else {}
    notes = fetcher.select(where, request)
    labels = {
        name: fetcher.labels(spec, title_of(name), nested=name == "y_true")
        for name, spec in request.labels.items()
        if name not in where
    }
    amounts = {
        name: fetcher.numbers(spec, title_of(name)) for name, spec in request.amounts.items()
    }
    answers = []
    unnamed, scores_as = ("values",) * 2 if request.target == "grades" else ("model", "y_score")
    for number, (name, y_pred, y_score, marks, proxy) in enumerate(models, 1):
        fallback = unnamed if len(models) == 1 else f"{unnamed}_{number}"
        of = "" if len(models) == 1 else f" of {name or fallback}"
        predicted = None if y_pred is None else fetcher.labels(y_pred, option("y_pred") + of, True)
        scored = None if y_score is None else fetcher.numbers(y_score, option(scores_as) + of)
        fetch = fetcher.numbers if request.target == "numbers" else fetcher.marks
        marked = None if marks is None else fetch(marks, option("y_pred") + of)
        lead = marked if request.target == "numbers" else scored if predicted is None else predicted
        name = name or (lead is not None and lead.origin.name) or None
        name = name or next((spec for spec in (marks, y_score) if isinstance(spec, str)), fallback)
        judged = None if proxy is None else fetcher.numbers(proxy, option("proxy") + of)
        answers.append(Answers(name, predicted, scored, marked, proxy=judged))
    found = Gathered(
        labels, amounts, answers, notes, table.paths if table else (), kept=fetcher.kept
    )
    if where:
        check_aligned([*found.columns, fetcher.where])
    if request.options.sources is not None:
        track_table(found, request, table)
    return found


def refuse_own_answers(fetcher: Fetcher, request: Request, models: Sequence[ModelRequest]) -> None:
    """A column that is scored against itself is always right."""
    truth = fetcher.columns_named(request.truth)
    for model in models if truth else ():
        for key, spec in (
            ("y_pred", model.y_pred),
            ("y_pred", model.marks),
            ("y_score", model.y_score),
        ):
            if both := sorted(truth & fetcher.columns_named(spec)):
                raise same_column(key, both[0], fetcher.table, request.options.id is not None)


def default_models(tables: Sequence[Table]) -> list[ModelRequest]:
    """The model in the columns called y_pred and y_score."""
    y_pred, y_score = (
        name if any(table.has(name) for table in tables) else None for name in ("y_pred", "y_score")
    )
    if y_pred or y_score:
        return [ModelRequest(None, y_pred, y_score)]
    columns = [f" The columns of {t.name} are {listing(t.columns, 20)}." for t in tables[:2]]
    raise InputError(
        f"No predictions were given. Pass predicted classes as {option('y_pred')}, or scores as "
        f"{option('y_score')}.{''.join(columns)}"
    )
