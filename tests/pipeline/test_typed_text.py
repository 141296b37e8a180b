"""Whatever is typed as a rule, a metric, a threshold or a condition is understood or refused."""

import math
import warnings
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import surescore as ss
from surescore.metrics.registry import METRICS, find, find_constraint
from surescore.names import SYNONYMS, main_name
from surescore.pipeline.reporting.gate import parse_rules

ROWS = {
    "y_true": [0, 0, 1, 0, 1, 1, 0, 1] * 5,
    "y_score": [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9] * 5,
    "split": ["valid"] * 16 + ["test"] * 24,
}
NAMES = st.sampled_from([*METRICS, *SYNONYMS, "f2", "f0.5", "top2_accuracy", "partial_auc"])
SIGNS = st.sampled_from([">=", "<=", ">", "<"])
NUMBERS = st.sampled_from(
    ["0", "1", ".5", "0.00001", "57%", "-1", "1e999", "nan", "0,5", "9" * 400]
)
MARKS = st.sampled_from(
    [*"@()=!<>%'\" \n\0._*", "diff(", "_macro", "==", "split", "valid", "f", "²"]
)
SOUP = st.lists(
    NAMES | SIGNS | NUMBERS | MARKS | st.text("aeE019-+é１\ud800", max_size=3), max_size=7
).map("".join)


def joined(*parts):
    return st.tuples(*parts).map("".join)


FLOORS = joined(st.sampled_from(["recall", "PPV ", "fpr", "specificity", "mcc"]), SIGNS, NUMBERS)
AVERAGED = joined(NAMES, st.sampled_from(["", "", "_macro", "_micro", "_samples"]))
METRIC_TEXTS = AVERAGED | joined(AVERAGED, st.just("@"), FLOORS) | SOUP
RULES = joined(METRIC_TEXTS, SIGNS, NUMBERS) | SOUP
CHEAP = settings(max_examples=60)


@CHEAP
@given(RULES)
def test_a_rule_that_is_accepted_has_a_metric_and_a_finite_limit(text):
    with suppress(ss.InputError):
        (rule,) = parse_rules(text)
        assert rule.metric
        assert math.isfinite(rule.limit)
        assert rule.comparison in text


@CHEAP
@given(NAMES, st.booleans(), SIGNS, st.decimals(-999, 999, places=3), st.sampled_from(["", " "]))
def test_a_rule_means_what_it_says(name, of_difference, sign, number, space):
    subject = f"diff({space}{name}{space})" if of_difference else name
    texts = [space.join([subject, sign, str(number), end]) for end in ("", "%")]
    assert [rule[1:5] for rule in parse_rules(texts)] == [
        (name, of_difference, sign, float(number / Decimal(scale))) for scale in (1, 100)
    ]


@CHEAP
@given(METRIC_TEXTS)
def test_a_metric_is_found_again_under_its_stored_name(text):
    try:
        metric = find(text)
    except ss.InputError:
        return
    assert metric.name == main_name(text) == find(metric.name).name


@pytest.mark.parametrize("typed", ["fpr<=0.00001", "fpr<=1e-5", "fpr <= 0.001%"])
def test_a_small_floor(typed):
    assert (
        find_constraint(typed).limit == find_constraint(str(find_constraint(typed))).limit == 1e-5
    )
    assert ss.evaluate(data=ROWS, metrics=f"recall@{typed}")[f"recall@{typed}"] == 0.25


def test_the_end_of_a_long_floor_is_not_ignored():
    with pytest.raises(ss.InputError, match="is not a floor"):
        find_constraint("recall>=0.5" + " " * 200 + "or so")


@pytest.mark.parametrize(
    ("option", "texts", "others"),
    [
        ("require", RULES, {}),
        ("metrics", METRIC_TEXTS, {}),
        ("threshold", NUMBERS | AVERAGED | FLOORS | SOUP, {}),
        ("tune_on", joined(st.just("split"), MARKS, SOUP) | SOUP, {"threshold": "f1"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@given(data=st.data())
def test_any_text_gives_a_report_or_a_refusal(option, texts, others, data):
    with warnings.catch_warnings(action="ignore", category=ss.SurescoreWarning):
        try:
            report = ss.evaluate(data=ROWS, **{option: data.draw(texts)}, **others)
        except ss.InputError:
            return
    assert report.verdict.split()[0] in str(report)
    assert (report.status is not None) == (option == "require")


def test_a_rule_is_never_run(tmp_path):
    with pytest.raises(ss.InputError, match="no metric"):
        ss.evaluate(data=ROWS, require=f"open({str(tmp_path / 'ran')!r}, 'w')>=0")
    assert not list(tmp_path.iterdir())


def test_the_limit_on_a_rule():
    assert parse_rules("f1>=0.5".rjust(1000))[0].limit == 0.5
    with pytest.raises(ss.InputError, match="longer than 1,000 characters"):
        parse_rules("f1>=0.5".rjust(1001))
