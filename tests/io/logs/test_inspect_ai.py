import json
import shutil
import zipfile
from pathlib import Path

import pytest
from support.reading import notes, refused

import surescore as ss
from surescore.io.logs import archive

# As Inspect printed them.
OLD, NEW = 0.39999999999999997, 0.7333333333333333


def log_in(folder):
    [path] = Path("inspect", folder).iterdir()
    return path


def members_of(path):
    opened = archive.Archive(str(path))
    return {name: b"".join(opened.blocks(name)) for name in opened.members}


def packed(members, path="run.eval"):
    """With Deflate, as earlier releases did."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name, content in members.items():
            target.writestr(name, content)
    return path


def test_both_formats_give_inspects_own_figure_and_count_each_item_once(logs):
    report = ss.means(data=["inspect/old", "inspect/new"], metrics=["mean", "pass@3"])
    assert report.data["rows"] == 5
    assert [report.get("mean", run) for run in ("old", "new")] == pytest.approx([OLD, NEW])
    assert report.get("pass@3", "old") == pytest.approx(0.6)
    assert not notes(report).keys() & {"differs_from_log", "items_differ", "unscored"}


def test_a_model_keeps_its_name_unless_two_runs_share_it(logs):
    assert ss.means(data=log_in("old")).data["models"] == ["mockllm/model"]
    assert ss.means(data=[log_in("old"), log_in("new")]).data["models"] == ["old", "new"]
    shutil.copy(log_in("old"), "z.eval")
    shutil.copy(log_in("new"), "a.json")
    assert ss.means(data=["z.eval", "a.json"]).data["models"] == ["z", "a"]
    Path("b.json").write_text(Path("a.json").read_text().replace("mockllm/model", "other"))
    assert ss.means(data=["z.eval", "b.json"]).data["models"] == ["mockllm/model", "other"]


def test_a_renamed_task_is_pointed_out_and_can_be_the_model(logs):
    Path("b.json").write_text(log_in("new").read_text().replace('"sums"', '"sums_v2"'))
    both = [log_in("old"), "b.json"]
    assert "model='task'" in notes(ss.means(data=both))["same_items"]
    report = ss.means(data=both, model="task")
    assert report.get("mean", "sums_v2", versus="sums") == pytest.approx(NEW - OLD)


def test_letters_words_and_dicts_are_scores(logs):
    with refused("'letters', 'rubric.tone' and 'rubric.facts'"):
        ss.means(data="inspect/scores")
    for score, expected in {"letters": 0.375, "rubric.tone": 3, "rubric.facts": 0.65}.items():
        report = ss.means(score, data="inspect/scores", missing="drop", by="metadata.op")
        assert report["mean"] == pytest.approx(expected)
        assert ("unscored" in notes(report)) == (score == "letters")


def test_samples_without_a_score_are_named_and_never_taken_as_zero(logs):
    with refused("3 rows, first at id 3 in", "no answer in time", "missing='drop'"):
        ss.means("match", data="inspect/errors")
    report = ss.means("match", data="inspect/errors", missing="drop")
    assert report["mean"] == pytest.approx((1 + 1 + 1 + 0.5) / 4)
    assert "id 3 in inspect/errors" in notes(report)["unscored"]
    assert "id 1, attempt 2, in inspect/errors" in notes(report)["unscored_tries"]


@pytest.mark.parametrize("given", [{"proxy": "match_max"}, {"ignore_label": 0}, {"counts": "id"}])
def test_what_does_not_go_with_tries_is_refused_though_only_the_log_names_them(logs, given):
    with refused("cannot be used with"):
        ss.means("match", data="inspect/errors", missing="drop", **given)


def test_another_reducer_is_a_score_of_its_own(logs):
    with refused("'match' and 'match_max'"):
        ss.means(data="inspect/errors")
    assert ss.means("match_max", data="inspect/errors", missing="drop")["mean"] == 1


def test_a_sample_that_is_absent_or_has_no_number_is_unscored(logs):
    members = members_of(log_in("old"))
    assert ss.means(data=packed(members))["mean"] == pytest.approx(OLD)
    del members["samples/2_epoch_3.json"]
    members["samples/1_epoch_1.json"] = members["samples/1_epoch_1.json"].replace(b'"C"', b'"good"')
    told = notes(ss.means(data=packed(members), missing="drop"))["unscored_tries"]
    assert "id 1 in run.eval (match is 'good')" in told
    assert "id 2, attempt 3, in run.eval (it is not in the log)" in told


def test_a_broken_unfinished_or_newer_log_is_refused_by_name(logs):
    with refused(log_in("stopped").name, "did not finish", "no answer in time"):
        ss.means(data="inspect/stopped")
    whole, members = log_in("old").read_bytes(), members_of(log_in("old"))
    middle = whole.index(b"samples/3_epoch_1.json") + 200
    for content, cause in {
        whole[:-100]: "cut off",
        b"": "cut off",
        whole[:middle] + b"xx" + whole[middle + 2 :]: "samples/3_epoch_1.json",
    }.items():
        Path("run.eval").write_bytes(content)
        with refused("run.eval", cause):
            ss.means(data="run.eval")
    header = json.loads(members.pop("header.json"))
    with refused("run.eval", "'started'"):
        ss.means(data=packed(members))
    with refused("run.eval", "version 3", "newer"):
        ss.means(data=packed(members | {"header.json": json.dumps(header | {"version": 3})}))
    with refused("run.eval", "--no-log-samples"):
        ss.means(data=packed({"header.json": json.dumps(header)}))
    text = log_in("new").read_text()
    for content, cause in {
        text[:5000]: "cut off",
        text.replace(": 2,", ": 3,", 1): "newer",
    }.items():
        Path("run.json").write_text(content)
        with refused("run.json", cause):
            ss.means(data="run.json")


def test_an_archive_that_expands_too_far_is_refused_unread(logs, monkeypatch):
    members = members_of(log_in("old")) | {"samples/9_epoch_1.json": b"0" * 2 * 10**6}
    monkeypatch.setattr(archive, "MAX_SAMPLE", 10**6)
    with refused("samples/9_epoch_1.json is over the limit"):
        ss.means(data=packed(members))
    monkeypatch.setattr(archive, "ALWAYS_UNPACKED", 10**6)
    with refused("unpacks to 2 MB", "limit"):
        ss.means(data=packed({"header.json": b"0" * 2 * 10**6}))
