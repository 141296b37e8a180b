"""The keys and types of all the records in JSON files."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from surescore.io.files.database import MAX_LINE, File

SOURCE = (
    "read_json_objects($paths, format = 'auto', compression = 'uncompressed', "
    f"hive_partitioning = false, maximum_object_size = {MAX_LINE})"
)
_TEXT, _NUMBER, _TRUTH = r'"(?:[^"\\]|\\.)*"', r"-?[0-9][-+.0-9eE]*", "(?:true|false)"
_TOKEN = re.compile(rf"{_TEXT}\s*:|({_TEXT})|({_NUMBER})|({_TRUTH})|.", re.DOTALL)
_LONGEST_TO_MATCH = 2000
"""Parsing a longer record is quicker than matching it."""


class Survey(NamedTuple):
    records: int = 0
    structure: str = "null"
    longest: int = 0


def surveyed(files: Sequence[File]) -> list[Survey]:
    # One record of each shape is enough, and merging all of them would hold them in memory.
    # Finding a shape is dear, and most records have that of the first.
    query = f"""
        SELECT file_index, sum(records),
            json_structure('[' || string_agg(example ORDER BY records DESC, example) || ']') -> 0,
            max(longest)
        FROM (
            SELECT file_index, count(*) AS records, min(json::VARCHAR) AS example,
                max(strlen(json)) AS longest
            FROM {SOURCE}
            GROUP BY file_index, if(regexp_matches(json, $usual), NULL, json_structure(json)))
        GROUP BY file_index
    """
    usual = f"^{_like_first(files[0])}$"  # quicker than regexp_full_match
    given = {"paths": [file.literal_path for file in files], "usual": usual}
    found = {at: Survey(*rest) for at, *rest in files[0].database.run(query, given).fetchall()}
    return [found.get(at, Survey()) for at in range(len(files))]


def _like_first(file: File) -> str:
    """A pattern for the records that differ from the file's first only in their values."""
    with open(file.path, encoding="utf-8") as stream:
        start = "{" + stream.read(_LONGEST_TO_MATCH).partition("{")[2]
    try:
        record = start[: json.JSONDecoder().raw_decode(start)[1]]
    except (ValueError, RecursionError):
        return ""

    def pattern(token: re.Match[str]) -> str:
        if token.lastindex:
            return (_TEXT, _NUMBER, _TRUTH)[token.lastindex - 1]
        return "".join(f"\\x{{{ord(letter):x}}}" for letter in token[0])

    return _TOKEN.sub(pattern, record)
