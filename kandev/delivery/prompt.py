"""The canonical prompt: the one text that the queue, the transcript and the agent all get.

It is written for models, so it is not translated.
"""

import re
from collections.abc import Iterator, Sequence

from kandev.attachments.models import Attachment
from kandev.conversations.shapes import Sent, SentFeedback
from kandev.delivery import context
from kandev.delivery.markup import block_bullet, code, quote, with_fences_closed
from kandev.feedback.captures import NewFeedback
from kandev.feedback.locations import whole_route
from kandev.feedback.models import Feedback
from kandev.plans import PlanComment

PLAN_HEADING = "### Plan Comments"
FEEDBACK_HEADING = "### Web Preview Feedback"
_ITEM = re.compile(r"(?:#### (\d{1,3})\. .*\n+((?:>.*(?:\n|\Z))*))?((?s:.*))")


def compose(
    typed: str,
    comments: Sequence[PlanComment],
    feedback: Sequence[Feedback],
    attachments: Sequence[Attachment],
) -> tuple[str, Sent]:
    """The prompt always starts with the `text` of its parts."""
    plan = (
        [PLAN_HEADING, *(_plan_comment(*numbered) for numbered in enumerate(comments, 1))] if comments else []
    )
    text = _joined(*plan, with_fences_closed(typed) if feedback else typed)
    parts = [_part(number, item, attachments) for number, item in enumerate(feedback, 1)]
    section = [FEEDBACK_HEADING, *map(_feedback_item, feedback, parts)] if feedback else []
    return _joined(text, *section), Sent(text, parts)


def _plan_comment(number: int, comment: PlanComment) -> str:
    selected = block_bullet("Selected text", quote(comment.selected_text))
    return _joined(f"#### {number}. On the plan", quote(comment.comment), selected)


def _part(number: int, item: Feedback, attachments: Sequence[Attachment]) -> SentFeedback:
    element = context.marked_element(item)
    return SentFeedback(
        number=number,
        comment=item.comment,
        route=whole_route(item.page_route.partition("?")[0], item.page_hash_route),
        label=element.label if element else "",
        context=context.describe(item, attachments),
        attachment_id=item.screenshot_attachment_id,
        item={
            name: value
            for name in NewFeedback.__struct_fields__
            if (value := getattr(item, name)) is not None
        },
    )


def _feedback_item(item: Feedback, part: SentFeedback) -> str:
    label = f" {'in ' if item.kind == 'text' else ''}{code(part.label)}" if part.label else ""
    route = code(whole_route(item.page_route, item.page_hash_route))
    heading = f"#### {part.number}. {item.kind.capitalize()}{label} on {route}"
    return _joined(heading, quote(part.comment), part.context)


def _joined(*blocks: str) -> str:
    return "\n\n".join(block for block in blocks if block.strip())


def parts_after_edit(before: str, parts: Sent, after: str) -> Sent:
    """Finds the parts in an edited prompt. Whatever might be captured counts as captured."""
    captured = {line for line in before[len(parts.text) :].split("\n") if line.strip()}
    captured -= set(parts.text.split("\n")) - {FEEDBACK_HEADING}
    lines = after.split("\n")
    cut = next((index for index, line in enumerate(lines) if line in captured), len(lines))
    section = "\n".join(lines[cut:]).removeprefix(FEEDBACK_HEADING)
    blocks = [block for block in re.split(r"(?m)^(?=#### \d{1,3}\. )", section) if block.strip()]
    feedback = [_edited_part(block, parts.feedback) for block in blocks]
    return Sent("\n".join(lines[:cut]).rstrip(), feedback, parts.client_message_id)


def _edited_part(block: str, earlier: Sequence[SentFeedback]) -> SentFeedback:
    match = _ITEM.match(block)
    assert match
    number = int(match[1] or 0)
    old = next((part for part in earlier if part.number == number), SentFeedback(number, "", "", "", ""))
    heading = block.partition("\n")[0]
    return SentFeedback(
        number=number,
        comment=re.sub(r"(?m)^> ?", "", match[2] or "").strip(),
        route=old.route if old.route in heading else "",
        label=old.label if old.label in heading else "",
        context=match[3].strip(),
        attachment_id=old.attachment_id,
        item=old.item,
    )


def around_contexts(content: str, parts: Sent) -> Iterator[tuple[str, str]]:
    """The whole prompt as pairs of words and the captured context after them, which a page folds away."""
    start, searched = 0, len(parts.text)
    for part in parts.feedback:
        if part.context and (found := content.find(part.context, searched)) >= 0:
            yield content[start:found], part.context
            start = searched = found + len(part.context)
    yield content[start:], ""


def with_paths(content: str, attachments: Sequence[Attachment]) -> str:
    """The prompt for a reader that takes files by their paths."""
    listed = "\n".join(f"- {attachment.path}" for attachment in attachments)
    return _joined(content, "### Attached Files", listed) if attachments else content
