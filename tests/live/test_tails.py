import pytest

from kandev.live.tails import MAX_TAIL_CHARS, split
from kandev.rendering import markdown

ANSWER = """# Plan

It is a **typo**,
on two lines.

1. One

   More of one.

2. Two
   ```js
   a();

   b();
   ```

- A
- B

````md
```

not the end
```
````

**Bold** start.

| a | b |
|---|--:|
| 1 | 2 |

> Quoted

    indented

    code

2024 was a year.
"""


def streamed(text, step):
    """The settled parts, and each tail."""
    parts, tails = [], [""]
    for start in range(0, len(text), step):
        settled, tail = split(tails[-1] + text[start : start + step])
        parts += [settled] if settled else []
        tails.append(tail)
    return parts, tails


@pytest.mark.parametrize("step", [1, 7, 50, 10_000])
def test_the_parts_look_as_the_whole_does(step):
    parts, tails = streamed(ANSWER, step)
    assert parts
    assert "".join(map(markdown, [*parts, tails[-1]])) == markdown(ANSWER)


ENDLESS = {
    "paragraphs": ("", "Some words.\n\n", "<p>Some"),
    "a paragraph": ("", "word ", "<p>word"),
    "a word": ("", "x", "<p>x"),
    "a list": ("", "- item\n  - inner\n", "<ul>\n<li>item"),
    "code": ("```text\n", "# line\n\n", "<pre>"),
    "a line of code": ("```text\n", "# x ", "<pre>"),
    "a table": ("| a |\n|---|\n", "| 1 |\n", "<table>"),
}


@pytest.mark.parametrize("kind", ENDLESS)
def test_the_tail_stays_short_and_keeps_its_kind(kind):
    opening, piece, start = ENDLESS[kind]
    parts, tails = streamed(opening + piece * (15_000 // len(piece)), 300)
    assert max(map(len, tails)) <= MAX_TAIL_CHARS
    assert all(markdown(part).startswith(start) for part in parts)
    mark = piece.strip("#|- \n")[0] if kind != "code" else "#"
    assert "".join([*parts, tails[-1]]).replace(opening, "").count(mark) == piece.count(mark) * (
        15_000 // len(piece)
    )
