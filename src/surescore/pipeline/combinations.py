"""The options that do not combine. Any pair that is not in this table works together.

The table drives the refusals and notes of `combination_check.py`, and the manual. A new option adds
its rows here, and an example of itself to the test over all pairs.
"""

from typing import Literal, NamedTuple

# Circumstances, which count as given like the names of options. These are known from the call:
MATRIX = "a confusion matrix"
REPORTS = "finished reports"
BOOTSTRAP = "the bootstrap"
FUNCTION = "a function among the metrics"
GOAL = "a threshold to choose"
CROSS_FITTING = "a cross-fitted threshold"
NAMED_CONDITION = "a condition as text"
UNPAIRED = "separate samples"
MACRO_MEAN = "the metric mean_macro"
WIN_RATE = "the metric win_rate"
BEST, NEW_SLICE = "the metric best()", "the metric new_slice()"
OF_SLICES = "a metric or rule about slices"
OWN_SPLITS = "a splitter or ready splits as cv"
# This from the call or else from the columns:
NUMBERS = "a target of numbers"
# And these once the work is done, so that they can only bring a note:
SCORES = "any scores"
SEVERAL_MODELS = "several models"
METHOD_USED = "a metric that has that method"

_ROW_COLUMNS = (
    "sample_weight",
    "groups",
    "by",
    "search",
    "where",
    "ignore_label",
    "fold",
    "repeat",
)


class Restriction(NamedTuple):
    """Each of `options`, if given with any of `others`, or without them all."""

    options: tuple[str, ...]
    when: Literal["with", "without"]
    others: tuple[str, ...]
    outcome: Literal["refused", "noted"]
    """An option that merely has nothing to act on gets a note, so that scripts keep working."""
    reason: str
    """Says why, and what to do. Options are in braces, to be spelled as the caller types them."""


RESTRICTIONS = (
    Restriction(
        (
            *("y_pred", "y_score", "data", "sheet", "id", "model", "counts", "labels", "pos_label"),
            *(*_ROW_COLUMNS, "target", "separator", "threshold", "tune_on", "cost"),
            *("low_is_positive", "prevalence", "run", "proxy", "anytime"),
        ),
        "with",
        (REPORTS,),
        "refused",
        "They hold no rows. Give it when each report is made.",
    ),
    Restriction(
        (*_ROW_COLUMNS, "separator", "proxy", "threshold", "tune_on"),
        "with",
        (MATRIX,),
        "refused",
        "It needs rows. Leave it out, or give the rows.",
    ),
    Restriction(
        (
            *("y_score", "labels", "pos_label", "logits", "threshold", "tune_on", "cost"),
            *("separator", "prevalence", "low_is_positive", MATRIX),
        ),
        "with",
        (NUMBERS,),
        "refused",
        "It is for classes. Leave it out, and give predicted numbers as {y_pred}; or check "
        "{target} and {metrics}.",
    ),
    Restriction(
        ("id", "sheet", NAMED_CONDITION),
        "without",
        ("data",),
        "refused",
        "It applies to files or tables. Pass them as {data}.",
    ),
    Restriction(
        ("model",),
        "without",
        ("id", UNPAIRED),
        "refused",
        "Name the column that says which item each row is about.",
    ),
    Restriction(
        (BEST,),
        "with",
        ("baseline", REPORTS, MATRIX),
        "refused",
        "It picks among all the models, from their rows. Compare those, with no {baseline}.",
    ),
    Restriction(
        (NEW_SLICE,),
        "with",
        ("run",),
        "refused",
        "It needs independent slices, and these share the runs. Choose one run with {where}.",
    ),
    Restriction(
        ("run",), "without", ("id",), "refused", "Runs are matched item by item. Name that column."
    ),
    Restriction(
        ("run",),
        "with",
        ("fold", UNPAIRED),
        "refused",
        "Every run must be tested on the same rows. Leave one out.",
    ),
    Restriction(
        ("run",),
        "with",
        ("method", FUNCTION, "population"),
        "refused",
        "Only the default intervals of the built-in metrics can count the runs. Leave one out.",
    ),
    Restriction(
        ("curves", "save_rows", WIN_RATE),
        "with",
        ("run",),
        "refused",
        "It is about single runs. Choose one run of each model with {where} instead.",
    ),
    Restriction(
        ("attempt",), "without", ("id",), "refused", "It numbers the tries of an {id}. Give both."
    ),
    Restriction(
        ("ignore_label",),
        "with",
        ("attempt", UNPAIRED),
        "refused",
        "It leaves out a row for every model. Leave out single grades with {where}.",
    ),
    Restriction(
        ("attempt",),
        "with",
        ("counts",),
        "refused",
        "A count could be of tries or of items. Give each try a row of its own.",
    ),
    Restriction(("save_rows",), "with", (REPORTS, MATRIX), "refused", "There are no rows to save."),
    Restriction(
        ("save_rows",),
        "with",
        (UNPAIRED,),
        "refused",
        "No row of one belongs to a row of another. Save each one's rows in a call of its own.",
    ),
    Restriction(
        (MACRO_MEAN,), "without", ("by",), "refused", "It averages the slices. Name their column."
    ),
    Restriction(
        ("reference", OF_SLICES), "without", ("by",), "refused", "Name the column of the slices."
    ),
    Restriction(
        ("search",),
        "with",
        ("counts", "fold", "population", "anytime", UNPAIRED),
        "refused",
        "It picks slices on half of a sample's rows and tests them on the others. Use {by}.",
    ),
    Restriction(
        ("repeat",), "without", ("fold",), "refused", "It numbers the rounds of {fold}. Give both."
    ),
    Restriction(
        ("repeat",),
        "with",
        ("id",),
        "refused",
        "An id would have a row in each repeat. Put the models side by side in one table.",
    ),
    Restriction(
        ("fold",),
        "with",
        (BOOTSTRAP,),
        "refused",
        "Folds share training rows, which resampling test rows cannot allow for. Leave out "
        "{method}: folds get Nadeau and Bengio's correction.",
    ),
    Restriction(
        ("anytime",),
        "with",
        (BOOTSTRAP, FUNCTION),
        "refused",
        "It needs limits far out in the tails, which resamples cannot show. Use the built-in "
        "metrics and the default {method}.",
    ),
    Restriction(
        ("anytime",),
        "with",
        ("fold", "run", GOAL),
        "refused",
        "It needs a model that stays the same as rows arrive. Fix the model and its threshold "
        "first, and test it on new rows.",
    ),
    Restriction(
        ("anytime",),
        "with",
        ("population",),
        "refused",
        "No more rows arrive for a whole population. Leave one out.",
    ),
    Restriction(
        ("proxy",),
        "with",
        ("sample_weight", "fold", "attempt", "prevalence", "population", UNPAIRED),
        "refused",
        "It takes the labelled rows for a plain random sample of one test set. Leave one out.",
    ),
    Restriction(
        ("proxy",),
        "with",
        ("ignore_label",),
        "refused",
        "Rows without the truth may have that label too. Leave rows out with {where}.",
    ),
    Restriction(
        ("proxy",),
        "with",
        (GOAL, "cost", "run", "search", "save_rows", MACRO_MEAN, WIN_RATE),
        "refused",
        "That needs the truth on every row. Run it on the labelled rows alone.",
    ),
    Restriction(
        ("proxy",),
        "with",
        (BOOTSTRAP, FUNCTION, "method"),
        "refused",
        "It has a method of its own, for the built-in metrics. Leave one out.",
    ),
    Restriction(
        ("threshold",),
        "with",
        ("y_pred",),
        "refused",
        "It turns scores into labels, and {y_pred} already holds labels. Leave one out, or pass "
        "the scores as {y_score}.",
    ),
    Restriction(
        ("tune_on",),
        "without",
        (GOAL,),
        "refused",
        "It names the rows that choose one. Give a goal such as f1 in {threshold}, or {cost} "
        "with scores alone, or leave it out.",
    ),
    Restriction(
        ("low_is_positive",),
        "with",
        ("logits",),
        "refused",
        "Such scores are only ranked. For probabilities, pass the logits with their sign changed.",
    ),
    Restriction(
        ("prevalence",),
        "with",
        (FUNCTION,),
        "refused",
        "Only built-in metrics know how to follow it. Weight the classes with {sample_weight}.",
    ),
    Restriction(
        ("population",),
        "with",
        ("fold",),
        "refused",
        "Folds estimate how a recipe does on rows not seen. Leave one out.",
    ),
    Restriction(
        ("level", "method", "resamples", "random_state", "groups"),
        "with",
        ("population",),
        "noted",
        "Exact values have no intervals.",
    ),
    Restriction(
        ("logits", "missing", "curves", "memory_limit", "n_jobs", "resamples", "random_state"),
        "with",
        (REPORTS,),
        "noted",
        "Give it when each report is made.",
    ),
    Restriction(("missing",), "with", (MATRIX,), "noted", "It has no rows to drop."),
    Restriction(
        ("logits", "low_is_positive", "curves"),
        "without",
        (SCORES,),
        "noted",
        "Pass them as {y_score}.",
    ),
    Restriction(
        ("resamples",),
        "without",
        (BOOTSTRAP, FUNCTION),
        "noted",
        "The default intervals draw no resamples.",
    ),
    Restriction(
        ("random_state",),
        "without",
        (BOOTSTRAP, FUNCTION, CROSS_FITTING, "search"),
        "noted",
        "Nothing else is drawn at random.",
    ),
    Restriction(
        ("method",), "without", (METHOD_USED,), "noted", "Each estimate names the method it got."
    ),
    Restriction(
        ("baseline", "paired"), "without", (SEVERAL_MODELS,), "noted", "It is about differences."
    ),
    Restriction(("repeats",), "with", (OWN_SPLITS,), "noted", "Those are used once, as they are."),
    Restriction(
        ("power", "correlation", "disagreement"),
        "without",
        ("difference",),
        "noted",
        "It is about telling two models apart.",
    ),
    Restriction(("memory_limit",), "without", ("data",), "noted", "Arrays are already in memory."),
)
