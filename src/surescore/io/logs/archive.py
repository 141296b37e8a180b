"""The zip archive of an Inspect log, unpacked within limits."""

import json
import os
import zlib
from collections.abc import Iterator
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import zstandard

from surescore.errors import InputError
from surescore.io.logs.log import BLOCK, MAX_SAMPLE, too_long

ALWAYS_UNPACKED = 10**9
MAX_EXPANSION = 500
"""Beyond `ALWAYS_UNPACKED` bytes. Logs expand about tenfold, and filler a thousandfold or more."""

_ZSTANDARD = 93


class Archive:
    """`members` are by name. A sample that was run again is there twice, and the later counts."""

    def __init__(self, path: str) -> None:
        try:
            with ZipFile(path) as archive:
                listed = archive.infolist()
        except (BadZipFile, NotImplementedError):
            raise ValueError("it is cut off, or is no zip archive") from None
        size, packed = sum(member.file_size for member in listed), os.path.getsize(path)
        if size > max(ALWAYS_UNPACKED, MAX_EXPANSION * packed):
            raise InputError(
                f"{path} unpacks to {size / 1e6:,.0f} MB, and the limit is 1 GB or {MAX_EXPANSION} "
                "times its own size. If it is a real log, convert it with inspect log convert."
            )
        self.path, self.members = path, {member.filename: member for member in listed}

    def parsed(self, names: list[str]) -> Iterator[Any]:
        for name in names:
            if self.members[name].file_size > MAX_SAMPLE:
                raise too_long(name)
        with ZipFile(self.path) as archive:
            for name in names:
                yield json.loads(b"".join(_unpacked(archive, self.members[name])))

    def blocks(self, name: str) -> Iterator[bytes]:
        with ZipFile(self.path) as archive:
            yield from _unpacked(archive, self.members[name])


def _unpacked(archive: ZipFile, member: ZipInfo) -> Iterator[bytes]:
    """Never more than the member's stated size, on which the limits rest."""
    size, checksum = 0, 0
    try:
        with _opened(archive, member) as stream:
            while block := stream.read(min(BLOCK, member.file_size - size)):
                size, checksum = size + len(block), zlib.crc32(block, checksum)
                yield block
    except (zstandard.ZstdError, RuntimeError) as error:  # locked, or an unknown compression
        raise ValueError(f"{member.filename} cannot be unpacked ({error})") from error
    if (size, checksum) != (member.file_size, member.CRC):
        raise ValueError(f"{member.filename} is damaged")


def _opened(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    if member.compress_type != _ZSTANDARD:
        return archive.open(member)
    # Before Python 3.14 zipfile lacks Zstandard, so it is asked for the bytes as they are stored.
    stored = ZipInfo(member.filename)
    stored.header_offset, stored.flag_bits = member.header_offset, member.flag_bits
    stored.file_size = stored.compress_size = member.compress_size
    return zstandard.ZstdDecompressor().stream_reader(archive.open(stored), read_across_frames=True)
