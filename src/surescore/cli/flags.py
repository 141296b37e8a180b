"""Every flag's type and help, once. A verb's signature says which of them it takes."""

from typing import Annotated, Any, Literal, get_args

from cyclopts import Group, Parameter

STANDARD_INPUT = "\0-"
"""Stands in for a bare `-` during parsing. No real argument can hold a NUL."""

_INPUT = Group("Name the columns", sort_key=1)
_QUESTION = Group("Ask", sort_key=2)
_MEANING = Group("Say what the values mean", sort_key=3)
_ROWS = Group("Choose and join rows", sort_key=4)
_THRESHOLD = Group("Turn scores into decisions", sort_key=5)
_SLICES = Group("See where it fails", sort_key=6)
_LUCK = Group("Count every source of luck", sort_key=7)
_INTERVALS = Group("Set the intervals", sort_key=8)
_OUTPUT = Group("Save and draw", sort_key=9)
_SIZE = Group("Handle large files", sort_key=10)
_KINDS = Literal["auto", "categorical", "continuous"]


def takes_one_word(flag: str) -> bool:
    return bool(get_args(FLAGS.get(flag))[:1] in [(str,), (str | None,)])


def restored(value: Any) -> Any:
    """A parsed word or list of words, with its bare dashes back."""
    if isinstance(value, list):
        return [restored(word) for word in value]
    return "-" if value == STANDARD_INPUT else value


def _flag(kind: Any, group: Group, metavar: str | None, text: str, **more: Any) -> Any:
    parameter = Parameter(
        help=text, group=group, metavar=metavar, negative=(), json_list=False, **more
    )
    return Annotated[kind, parameter]


def _word(group: Group, metavar: str, text: str) -> Any:
    return _flag(str | None, group, metavar, text)


def _words(group: Group, metavar: str, text: str) -> Any:
    # At least one: `--require $UNSET` must not turn a gate off.
    return _flag(list[str] | None, group, f"{metavar}...", text, consume_multiple=1)


def _number(text: str) -> Any:
    return _flag(float | None, _QUESTION, "NUMBER", text)


FILES = Annotated[
    str,
    Parameter(
        name="FILE",
        help="CSV, TSV, Parquet, JSON, JSON Lines or xlsx; - is standard input. "
        "Or the logs of lm-evaluation-harness, Inspect or promptfoo. "
        "Several files are parts of one table, unless they are joined.",
        group=_INPUT,
    ),
]

OUTPUT_FLAGS = {
    "json": _flag(bool, _OUTPUT, None, "Print the report as JSON.", show_default=False),
    "output": _flag(
        list[str] | None,
        _OUTPUT,
        "PATH",
        "Also save the report, as .html, .json, .csv, .md or .tex. Repeat it for several files.",
        alias="-o",
    ),
    "plot": _flag(
        list[str] | None,
        _OUTPUT,
        "KIND=PATH",
        "Also draw a plot, as .png, .svg or .pdf: roc=roc.png. Repeat it for several. Kinds: "
        "intervals, differences, confusion, residuals, roc, pr, gain, threshold, calibration, "
        "decision, slices, trend, folds, ranks, information, dependence.",
    ),
}

CHOICE_FLAGS = {
    "metric": _words(_OUTPUT, "NAME", "Draw only these metrics."),
    "model": _words(_OUTPUT, "NAME", "Draw only these models."),
    "label": _word(_OUTPUT, "LABEL", "Draw only this class."),
}

FLAGS = {
    "y_true": _flag(
        list[str] | None,
        _INPUT,
        "COLUMN...",
        "The true labels or numbers. A column named y_true needs no flag. For multi-label data, "
        "several 0/1 columns, or a pattern such as 'label_*'.",
    ),
    "y_pred": _words(_INPUT, "COLUMN", "Predicted labels or numbers: a column for each model."),
    "y_score": _words(
        _INPUT,
        "COLUMN",
        "Scores or probabilities. Two classes: a column for each model, higher meaning positive. "
        "More classes: a pattern for each model, such as 'p_*'.",
    ),
    "counts": _word(
        _INPUT,
        "COUNTS",
        "A confusion matrix in place of a file, true classes in rows: '90,5;2,8'. "
        "To compare several, name each: 'old=90,5;2,8 new=92,3;2,8'. "
        "Or the column that says how many identical rows each row stands for.",
    ),
    "values": _words(_INPUT, "COLUMN", "The numbers to average: a column for each model."),
    "proxy": _words(
        _LUCK,
        "COLUMN",
        "A cheap stand-in for the truth, such as a judge's verdict, where only a random few rows "
        "have the truth.",
    ),
    "x": _flag(str, _INPUT, "COLUMN", "One column: numbers or categories."),
    "y": _flag(str, _INPUT, "COLUMN", "The other column."),
    "x_kind": _flag(_KINDS, _MEANING, "WORD", "Whether to take --x as categories or as numbers."),
    "y_kind": _flag(_KINDS, _MEANING, "WORD", "The same for --y."),
    "task": _word(_INPUT, "COLUMN", "The column that names the data set."),
    "model": _word(_INPUT, "COLUMN", "In a long table, the column that names the model."),
    "run": _word(_LUCK, "COLUMN", "The column that tells a model's training runs apart."),
    "attempt": _word(_LUCK, "COLUMN", "The column that numbers repeated tries of one --id."),
    "bounds": _flag(
        tuple[float, float] | None, _MEANING, "LOW HIGH", "The least and greatest possible grade."
    ),
    "value": _word(_INPUT, "COLUMN", "In a long table, the column of results."),
    "target": _word(
        _MEANING,
        "KIND",
        "What the truth is: classes, numbers, distributions or sets. By default it follows from "
        "the input.",
    ),
    "separator": _word(_MEANING, "TEXT", "Cells are sets, with this between their items: '|'."),
    "pos_label": _word(_MEANING, "LABEL", "The positive class, unless it is 1, true or yes."),
    "labels": _words(_MEANING, "LABEL", "The classes, in order."),
    "sample_weight": _word(_LUCK, "COLUMN", "Sampling weights: 20 for a row kept one time in 20."),
    "groups": _word(_LUCK, "COLUMN", "What ties rows together, such as a patient or a user."),
    "id": _flag(
        list[str] | None,
        _ROWS,
        "COLUMN...",
        "Join the files on these columns: a file for each model. solution.target then names the "
        "column target of solution.csv.",
    ),
    "where": _words(
        _ROWS, "ROWS", "Keep only the rows that meet all of these: split==test 'site!=north'."
    ),
    "ignore_label": _words(_ROWS, "LABEL", "Leave out the rows whose truth is this, such as -100."),
    "fold": _word(_LUCK, "COLUMN", "The fold of each saved cross-validation prediction."),
    "repeat": _word(_LUCK, "COLUMN", "The repeat that each fold belongs to."),
    "logits": _flag(bool, _MEANING, None, "The scores are logits.", show_default=False),
    "low_is_positive": _flag(
        bool,
        _MEANING,
        None,
        "Low scores mean positive, as in a credit score: a row is flagged at or below a threshold.",
        show_default=False,
    ),
    "population": _flag(
        bool,
        _MEANING,
        None,
        "The rows or counts are all there is, or are percentages: exact values, no intervals.",
        show_default=False,
    ),
    "missing": _flag(
        Literal["error", "drop"], _ROWS, "WORD", "What to do about a row with a missing value."
    ),
    "sheet": _word(_ROWS, "NAME", "The sheet of a workbook."),
    "memory_limit": _word(
        _SIZE, "SIZE", "Input too large for this much memory is worked on in parts. Default: 2GB."
    ),
    "n_jobs": _flag(int | None, _SIZE, "COUNT", "How many cores to use. Default: up to 8."),
    "metrics": _words(
        _QUESTION, "NAME", "What to measure; the first leads the verdict. See: surescore metrics"
    ),
    "by": _words(
        _SLICES, "COLUMN", "Also report each slice of these columns; race:sex crosses two."
    ),
    "reference": _words(
        _SLICES, "COLUMN=VALUE", "Give each slice's gap from this one, and its ratio to it."
    ),
    "search": _flag(
        list[str] | None,
        _SLICES,
        "[COLUMN...]",
        "Look for weak slices in these columns or, with none named, in all that are not used.",
        consume_multiple=True,
    ),
    "threshold": _word(
        _THRESHOLD,
        "RULE",
        "A score at or above this number is positive: 0.5 for probabilities. Or choose it: by a "
        "metric to maximise, f1, or by a floor, in quotes: 'precision>=0.5'.",
    ),
    "tune_on": _word(
        _THRESHOLD,
        "ROWS",
        "The rows that choose the threshold and are left out of the results: split==valid. "
        "Without it the choice is cross-fitted.",
    ),
    "cost": _words(
        _THRESHOLD,
        "KIND=COST",
        "Choose the threshold of least cost. Each is a number or a column: fp=5 fn=amount.",
    ),
    "curves": Annotated[
        bool | None,
        Parameter(
            help="Whether to keep the curves that plots and the HTML report draw.",
            group=_OUTPUT,
            negative="--no-curves",
        ),
    ],
    "baseline": _word(_QUESTION, "MODEL", "Set each model against this one, not every pair."),
    "paired": Annotated[
        bool,
        Parameter(
            help="Whether the values on one row belong together.",
            group=_LUCK,
            negative="--no-paired",
        ),
    ],
    "better": _flag(Literal["higher", "lower"] | None, _MEANING, "WORD", "Which way is better."),
    "require": _words(
        _QUESTION,
        "RULE",
        "Rules that the whole interval must meet, in quotes: 'recall>=0.9' 'diff(f1)>=-0.01'. "
        "Exit status: 0 pass, 1 fail, 3 undecided.",
    ),
    "save_rows": _word(
        _OUTPUT,
        "PATH",
        "Write the rows that the model got wrong, or on which models differ, as .csv or .parquet.",
    ),
    "metric": _flag(str, _QUESTION, "NAME", "The metric to plan for, such as accuracy."),
    "expected": _number("The value that you expect of the model, or of the first of two."),
    "margin": _number("The half-width that its interval should have."),
    "difference": _number("What a second model adds to that, which you want to detect."),
    "power": _number("The chance of detecting that difference."),
    "prevalence": _number("Answer as if this share of the rows were positive: 0.02."),
    "correlation": _number("Between the two models' errors or, for roc_auc, their scores."),
    "disagreement": _number("The share of rows that just one of the two models gets right."),
    "anytime": _flag(
        list[float] | None,
        _LUCK,
        "[ROWS]",
        "Keep intervals, p-values and rules valid however often you look as rows arrive. Give the "
        "rows planned, if you know.",
        consume_multiple=(0, 1),
        show_default=False,
    ),
    "level": _flag(float, _INTERVALS, "NUMBER", "The confidence level."),
    "method": _word(
        _INTERVALS,
        "NAME",
        "auto, classic (Wilson, DeLong, McNemar, t), bootstrap, or one method, such as wilson.",
    ),
    "resamples": _flag(int | None, _INTERVALS, "COUNT", "How many resamples a bootstrap draws."),
    "random_state": _flag(int | None, _INTERVALS, "SEED", "The seed of what is drawn at random."),
}

_REFUSED = Annotated[str | None, Parameter(show=False)]
OF_ONE_VERB = {
    ("means", "counts"): _word(_INPUT, "COLUMN", "How many identical rows each row stands for."),
    ("means", "metrics"): _words(
        _QUESTION,
        "NAME",
        "mean, mean_macro, win_rate, pass@3, pass^3; the first leads the verdict.",
    ),
    ("means", "proxy"): _words(
        _LUCK,
        "COLUMN",
        "For each column of values a cheap stand-in, such as a judge's grade, where only a random "
        "few rows have the value.",
    ),
    ("plan", "proxy"): _word(
        _QUESTION, "REPORT", "A saved report made with --proxy: how many more rows to label?"
    ),
    ("dependence", "resamples"): _flag(int | None, _INTERVALS, "COUNT", "How many shuffles."),
    ("dependence", "groups"): _REFUSED,
    ("dependence", "sample_weight"): _REFUSED,
}
"""Flags that mean something else to one verb. One that it only refuses is not in its help."""
