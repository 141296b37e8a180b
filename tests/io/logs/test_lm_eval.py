import json
import shutil
from pathlib import Path

import pytest
from support.reading import notes, refused

import surescore as ss
from surescore.cli import main

RUNS = ["lm_eval/old", "lm_eval/new"]
FLEXIBLE = "filter==flexible-extract"


def only(pattern):
    [path] = Path().glob(pattern)
    return path


def own_figure(folder, task, key):
    return json.loads(only(f"{folder}/results_*").read_text())["results"][task][key]


def rewrite(path, change):
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    path.write_text("".join(json.dumps(line) + "\n" for line in change(lines)))


@pytest.mark.parametrize("name", ["strict-match", "flexible-extract"])
def test_the_mean_is_the_harness_own(logs, name):
    report = ss.means(data=RUNS, where=f"filter=={name}")
    assert report.data["models"] == ["old", "new"]
    assert report.data["rows"] == 5
    for model in "old", "new":
        expected = own_figure(f"lm_eval/{model}", "sums", f"exact_match,{name}")
        assert report.get("mean", model) == pytest.approx(expected)
    assert not notes(report).keys() & {"differs_from_log", "items_differ", "repeated_id"}


def test_the_filter_and_the_score_are_the_users_choice(logs, capsys):
    assert main(["means", *RUNS]) == 2
    said = " ".join(capsys.readouterr().err.split())
    assert "'strict-match' and 'flexible-extract'" in said
    assert "--where filter==flexible-extract" in said
    with refused("2 filters"):
        ss.means(data=RUNS, by="filter")
    with refused("2 scores: 'acc' and 'acc_norm'", "values='acc'"):
        ss.means(data="lm_eval/choices")
    assert ss.means(data="lm_eval/choices", where="task==last_word")["mean"] == 0


def test_filters_or_scores_can_be_set_against_each_other(logs):
    report = ss.means(data=RUNS[0], model="filter")
    assert report.get("mean", "flexible-extract", versus="strict-match") == pytest.approx(0.2)
    report = ss.means(["acc", "acc_norm"], data="lm_eval/choices", where="task==pick_one")
    assert report.get("mean", "acc_norm") == own_figure(
        "lm_eval/choices", "pick_one", "acc_norm,none"
    )


def test_tasks_keep_their_own_ids_and_scores(logs):
    report = ss.means("acc", data="lm_eval/choices", by="task")
    assert report.data["rows"] == 10
    assert report.get("mean", slice={"task": "pick_one"}) == pytest.approx(0.8)
    with refused("samples_last_word", "'acc_norm', only 'acc'", "task!=last_word"):
        ss.means("acc_norm", data="lm_eval/choices")


@pytest.mark.parametrize("score", ["f1", "perplexity"])
def test_a_score_that_is_no_mean_is_refused(logs, score):
    with refused(repr(score), "no mean"):
        ss.means(score, data="lm_eval/choices")


def test_a_search_passes_over_the_answers_and_the_other_scores(logs):
    path = only("lm_eval/choices/samples_pick*")
    rewrite(path, lambda lines: [one | {"doc_id": at} for at, one in enumerate(lines * 20)])
    passed = notes(ss.means("acc", data=path, search=True))["not_searched"]
    assert "'acc_norm'" in passed
    assert "doc.question" not in passed


def test_a_figure_that_the_samples_do_not_give_is_noted(logs):
    path = only("lm_eval/old/results_*")
    results = json.loads(path.read_text())
    results["results"]["sums"]["exact_match,flexible-extract"] = 0.0  # as their median would be
    path.write_text(json.dumps(results))
    report = ss.means(data=RUNS[0], where=FLEXIBLE)
    assert "is 0, and the mean of the samples is 0.4" in notes(report)["differs_from_log"]


def test_the_folders_typed_name_models_of_one_name(logs):
    for run, name in zip(RUNS, ["v1.2", "v1.1"], strict=True):
        shutil.copytree(run, f"{name}/org__model")
    assert ss.means(data=["v1.2", "v1.1/"], where=FLEXIBLE).data["models"] == ["v1.2", "v1.1"]
    assert ss.means(data="v1*/*/samples*", where=FLEXIBLE).data["models"] == ["v1.1", "v1.2"]
    named = ss.means(data={"b": "v1.2", "a": "v1.1"}, where=FLEXIBLE)
    assert named.get("mean", "a", versus="b") == pytest.approx(0.4)


def test_two_runs_in_one_folder_are_two_models(logs):
    shutil.copytree(RUNS[1], RUNS[0], dirs_exist_ok=True)
    report = ss.means(data=RUNS[0], where=FLEXIBLE)
    first, second = report.data["models"]
    assert only(f"{RUNS[1]}/samples*").name == f"samples_sums_{second}.jsonl"
    assert report.get("mean", second, versus=first) == pytest.approx(0.4)


def test_items_that_differ_under_one_id_are_named(logs):
    rewrite(
        only("lm_eval/new/samples*"),
        lambda lines: [
            one | {"doc": {"question": "?"}} if one["doc_id"] == 3 else one for one in lines
        ],
    )
    assert "1 item: id 3 of sums" in notes(ss.means(data=RUNS, where=FLEXIBLE))["items_differ"]


def test_early_releases_name_neither_filters_nor_scores(logs):
    rewrite(
        only("lm_eval/old/samples*"),
        lambda lines: [
            {k: v for k, v in one.items() if k not in ("filter", "metrics")} for one in lines
        ],
    )
    with refused("2 filters"):
        ss.means(data=RUNS[0])
    assert ss.means(data=RUNS[0], where="filter==filter_2")["mean"] == pytest.approx(0.4)


def test_a_cut_or_changed_log_is_refused_by_name(logs):
    path = only("lm_eval/old/samples*")
    lines = path.read_text().splitlines(keepends=True)
    for text, cause in {
        "".join(lines)[:-30]: "line 10 is damaged or cut off",
        "".join(lines[:8]): "cut off after 3 of its 5 items",
        "".join(lines[:4]): "cut off after 4 of its 5 items",
        "".join(lines[:5]): "cut off after 0 of its 5 items",
        "": "empty",
        "".join(lines).replace('"doc_id"', '"item"'): "lacks the field 'doc_id'",
    }.items():
        path.write_text(text)
        with refused(path.name, cause):
            ss.means(data=RUNS, where=FLEXIBLE)
    path.unlink()
    with refused("lm_eval/old", "--log_samples"):
        ss.means(data=RUNS, where=FLEXIBLE)


def test_other_verbs_read_a_folder_as_logs_and_a_file_as_it_is(logs):
    report = ss.compare("target", "extracted", data=RUNS, where=FLEXIBLE, metrics="accuracy")
    assert report.get("accuracy", "new", versus="old") == pytest.approx(0.4)
    plain = ss.evaluate(
        "doc.gold",
        "acc",
        data=only("lm_eval/choices/samples_pick*"),
        groups="doc_hash",
        metrics="accuracy",
    )
    assert plain.data["rows"] == 5
