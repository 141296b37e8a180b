"""Users' text, made safe to print and measured in a terminal's columns."""

import unicodedata

_JOINERS = "\u200c\u200d"  # Invisible, but part of how Persian words and emoji are spelt.


def printable(value: object) -> str:
    """The text with line ends, terminal escapes and direction overrides spelt out."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(char if _is_harmless(char) else ascii(char)[1:-1] for char in text)


def width(text: str) -> int:
    """How many columns printable text takes: two for a wide character, none for an accent."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, columns: int, *, right: bool = False) -> str:
    """Like `ljust` or, if `right`, `rjust`, which count characters and not columns."""
    padding = " " * (columns - width(text))
    return padding + text if right else text + padding


def shortened(value: object, most: int) -> str:
    """Printable text in at most `most` columns. Both ends stay, since names differ at either."""
    text = printable(value)
    if width(text) <= most:
        return text
    head, tail = text[: (most - 2) // 2], text[-((most - 3) // 2) :]
    while width(head) + 3 + width(tail) > most:
        head, tail = (head[:-1], tail) if width(head) > width(tail) else (head, tail[1:])
    return f"{head}...{tail}"


def _is_harmless(char: str) -> bool:
    return char.isprintable() or char in _JOINERS or unicodedata.category(char) == "Zs"
