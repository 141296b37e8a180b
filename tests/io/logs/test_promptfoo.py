import json
from pathlib import Path

import pytest
from support.reading import notes, refused

import surescore as ss

PROMPTS, REPEATS = "promptfoo/prompts.json", "promptfoo/repeats.json"


def own_figures(path):
    return [each["metrics"] for each in json.loads(Path(path).read_text())["results"]["prompts"]]


def changed(path, change):
    whole = json.loads(Path(path).read_text())
    change(whole)
    Path("changed.json").write_text(json.dumps(whole, sort_keys=True))
    return "changed.json"


def test_each_prompt_gets_promptfoos_own_figures(logs):
    with refused("'success', 'score', 'exact' and 'format'"):
        ss.means(data=PROMPTS)
    totals = {
        "success": lambda own: own["testPassCount"],
        "score": lambda own: own["score"],
        "format": lambda own: own["namedScores"]["format"],
    }
    for score, total in totals.items():
        report = ss.means(score, data=PROMPTS)
        found = [report.get("mean", prompt) for prompt in ("plain", "careful")]
        assert found == pytest.approx([total(own) / 5 for own in own_figures(PROMPTS)])
        assert "differs_from_log" not in notes(report)


def test_a_score_that_only_restates_success_is_no_choice(logs):
    def one_assertion(whole):
        for result in whole["results"]["results"]:
            result |= {"score": int(result["success"]), "namedScores": {}}

    assert ss.means(data=changed(PROMPTS, one_assertion)).get("mean", "careful") == 0.8


def test_repeats_are_tries_and_an_error_is_no_failure(logs):
    with refused("id 2 of canned", "no answer in time"):
        ss.means("success", data=REPEATS)
    report = ss.means("short", data=REPEATS, missing="drop")
    assert (report.data["models"], report.data["rows"]) == (["canned", "echo"], 4)
    own = own_figures(REPEATS)[0]
    assert (
        report.get("mean", "canned")
        == own["namedScores"]["short"] / own["namedScoreWeights"]["short"]
    )
    told = notes(ss.means("success", data=REPEATS, missing="drop"))
    assert "id 2 of canned" in told["unscored"]
    assert "is 0.4, and the mean of the samples is 0.5. It counts" in told["differs_from_log"]


def test_older_releases_mark_neither_repeats_nor_errors(logs):
    def unmarked(whole):
        del whole["runtimeOptions"]
        for result in whole["results"]["results"]:
            del result["repeatGroupId"], result["repeatIndex"], result["failureReason"]

    report = ss.means("success", data=changed(REPEATS, unmarked), missing="drop")
    assert (report.data["rows"], report.get("mean", "canned")) == (4, 0.5)


def test_two_files_tell_their_prompts_apart(logs):
    report = ss.means("success", data=[PROMPTS, changed(PROMPTS, len)])
    assert report.data["models"] == [
        "prompts/plain",
        "prompts/careful",
        "changed/plain",
        "changed/careful",
    ]


def test_a_broken_or_newer_file_is_refused_by_name(logs):
    for version, cause in (4, "newer than"), (2, "does not number"):
        with refused("changed.json", cause):
            ss.means(
                data=changed(PROMPTS, lambda whole, v=version: whole["results"].update(version=v))
            )
    Path("cut.json").write_text(Path(PROMPTS).read_text()[:-900])
    with refused("cut.json", "cut off at line"):
        ss.means(data="cut.json")
    Path("rows.csv").write_text("success\n1\n0\n")
    with refused("rows.csv holds no log"):
        ss.means("success", data=[PROMPTS, "rows.csv"])
