"""The keys and types of all the records in JSON files."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import duckdb

from surescore.io.files.database import MAX_LINE, File

_SOURCE = (
    "read_json_objects($paths, format = '{}', compression = 'uncompressed', "
    "hive_partitioning = false, maximum_object_size = {})"
)
ANY_JSON = _SOURCE.format("auto", MAX_LINE)
_SHORT = 2**20
_SHORT_LINES = _SOURCE.format("newline_delimited", _SHORT)
"""Threads share these in small pieces, where one thread reads the first 32 MB of any other."""
_TEXT, _NUMBER, _TRUTH = r'"(?:[^"\\]|\\.)*"', r"-?[0-9][-+.0-9eE]*", "(?:true|false)"
_TOKEN = re.compile(rf"{_TEXT}\s*:|({_TEXT})|({_NUMBER})|({_TRUTH})|.", re.DOTALL)
_LONGEST_TO_MATCH = 2000
"""Parsing a longer record is quicker than matching it."""


class Survey(NamedTuple):
    records: int = 0
    structure: str = "null"
    longest: int = 0
    source: str = ANY_JSON
    """The SQL that reads the records."""


def surveyed(files: Sequence[File]) -> list[Survey]:
    """As short lines of one object each if they are, and otherwise as any JSON."""
    with open(files[0].path, encoding="utf-8") as stream:
        start = stream.read(_LONGEST_TO_MATCH)
    usual = f"^{_like_first(start)}$"  # quicker than regexp_full_match
    if start.startswith("{"):
        with suppress(duckdb.InvalidInputException):
            found = _surveyed(files, _SHORT_LINES, usual)
            if all(each.structure.startswith("{") and each.longest < _SHORT for each in found):
                return found
    return _surveyed(files, ANY_JSON, usual)


def _surveyed(files: Sequence[File], source: str, usual: str) -> list[Survey]:
    # One record of each shape is enough, and merging all of them would hold them in memory.
    # Finding a shape is dear, and most records have that of the first.
    query = f"""
        SELECT file_index, sum(records),
            json_structure('[' || string_agg(example ORDER BY records DESC, example) || ']') -> 0,
            max(longest)
        FROM (
            SELECT file_index, count(*) AS records, min(json::VARCHAR) AS example,
                max(strlen(json)) AS longest
            FROM {source}
            GROUP BY file_index, if(regexp_matches(json, $usual), NULL, json_structure(json)))
        GROUP BY file_index
    """
    given = {"paths": [file.literal_path for file in files], "usual": usual}
    rows = files[0].database.run(query, given).fetchall()
    found = {at: Survey(*rest)._replace(source=source) for at, *rest in rows}
    return [found.get(at, Survey()) for at in range(len(files))]


def _like_first(start: str) -> str:
    """A pattern for the records that differ from a file's first only in their values."""
    start = "{" + start.partition("{")[2]
    try:
        record = start[: json.JSONDecoder().raw_decode(start)[1]]
    except (ValueError, RecursionError):
        return ""

    def pattern(token: re.Match[str]) -> str:
        if token.lastindex:
            return (_TEXT, _NUMBER, _TRUTH)[token.lastindex - 1]
        return "".join(f"\\x{{{ord(letter):x}}}" for letter in token[0])

    return _TOKEN.sub(pattern, record)
