import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surescore.io.logs import json_stream
from surescore.io.logs.json_stream import JsonStream

SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8)
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=6,
)


def in_blocks(text, size):
    data = text.encode()
    return JsonStream(data[at : at + size] for at in range(0, len(data), size))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(VALUES, max_size=5), st.integers(1, 9), st.sampled_from([None, 1]), st.booleans())
def test_it_agrees_with_json_wherever_the_blocks_end(values, size, indent, in_ascii):
    stream = in_blocks(json.dumps(values, indent=indent, ensure_ascii=in_ascii), size)
    assert [stream.skip() if at % 2 else stream.value() for at in stream.members()][::2] == values[
        ::2
    ]
    stream.check_end()


def test_a_document_cut_anywhere_is_said_to_be():
    text = json.dumps({"a": [1.5e-7, 'x"\u00e9', {"b": None}], "c": float("-inf")}, indent=1)
    for length in range(len(text)):
        with pytest.raises(ValueError, match="cut off at line"):
            in_blocks(text[:length], 4).skip()


def test_a_fault_is_placed_without_reading_on():
    blocks = iter([b"[1,\n2,\n", b'{"a" 3}' + b" " * 40, b"unread"])
    with pytest.raises(ValueError, match="not valid JSON at line 3"):
        list(JsonStream(blocks).items())
    assert next(blocks) == b"unread"


def test_a_value_over_the_limit_is_refused_but_can_be_skipped(monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_SAMPLE", 100)
    text = json.dumps([[list(range(20))] * 50, 7])
    with pytest.raises(ValueError, match="over the limit"):
        list(in_blocks(text, 16).items())
    stream = in_blocks(text, 16)
    assert [stream.value() if at else stream.skip() for at in stream.members()] == [None, 7]
