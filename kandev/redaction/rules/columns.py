"""Values under a credential's column: Markdown tables, query results, CSV and SQL inserts."""

import re
from collections.abc import Iterator

from kandev.redaction.names import Kind, kind_of
from kandev.redaction.rules.anchored import Rule, read_up_to
from kandev.redaction.spans import Span
from kandev.redaction.values import is_secret, is_words

_RULE = "secret-column"
_MARGIN = re.compile(r"^(?: *\d+[\t:→]|[-+])")
_HEADING = re.compile(r"[\w *`\"()-]{0,40}")
_ROW = re.compile(r"\n([^\n\0]{1,2000})(?=\n)")
_RULER = re.compile(r"[-+=|:─┼├┤ ]+")
_TUPLE = re.compile(r"[\s,]{0,40}\(((?:'[^'\0]{0,400}'|\(\)|[^()'\0]){1,400}+)\)")
_SQL_VALUE = re.compile(r"(?:'[^']*'|[^,'])+")


def _read_table(match: re.Match[str]) -> Iterator[Span]:
    text = match.string
    opening = text[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
    heading = _MARGIN.sub("", opening) + match[0]
    delimiter = next((sign for sign in "|│\t," if sign in heading), None)
    names = heading.split(delimiter) if delimiter else []
    yield read_up_to(match.end())
    if not all(map(_HEADING.fullmatch, names)) or (delimiter == "," and (", " in heading or not names[-1])):
        return
    kinds = [kind_of(name) for name in names]
    end = match.end()
    while any(kinds) and (row := _ROW.match(text, end)):
        line = _MARGIN.sub("", row[1]) if delimiter != "\t" else row[1]
        cells = line.split(delimiter)
        if not _RULER.fullmatch(line):
            if len(cells) != len(kinds):
                break
            yield from _secret_cells(cells, kinds, row.end() - len(line))
        end = row.end()
    yield read_up_to(end)


def _read_insert(match: re.Match[str]) -> Iterator[Span]:
    kinds = [kind_of(name.strip()) for name in match["columns"].split(",")]
    end = match.end()
    while any(kinds) and (row := _TUPLE.match(match.string, end)):
        end = row.end()
        yield from _secret_cells(_SQL_VALUE.findall(row[1]), kinds, row.start(1))
    yield read_up_to(end)


def _secret_cells(cells: list[str], kinds: list[Kind | None], start: int) -> Iterator[Span]:
    for cell, kind in zip(cells, kinds, strict=False):
        value = cell.strip().strip("`'\"")
        literal = cell.lstrip().startswith("'") or not (
            is_words(value) or " " in value or value.endswith(")")
        )
        if kind and literal and is_secret(value, kind):
            yield Span(start + cell.index(value), start + cell.index(value) + len(value), _RULE)
        start += len(cell) + 1


RULES = [
    Rule(
        ["password", "passwd", "secret", "token", " key", "_key"],
        r"""[\w *`"()|│\t,-]{1,200}+(?=\n[^\n|│\t,+]{0,200}+[|│\t,+])""",
        _read_table,
    ),
    Rule(
        ["insert into "],
        r"(?i)insert into [^\s(]{1,80} ?\((?P<columns>[^()\0]{1,600})\)\s{0,20}values",
        _read_insert,
    ),
]
