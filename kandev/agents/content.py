"""A message as the content blocks that this agent takes."""

import base64
from typing import Any

from acp import schema

from kandev.attachments.models import Attachment
from kandev.conversations.models import Message
from kandev.core.schemas import KIB
from kandev.delivery.prompt import with_paths
from kandev.feedback.limits import MAX_SCREENSHOT_BYTES

MAX_EMBEDDED_TEXT_BYTES = 256 * KIB


def blocks_of(message: Message, takes: schema.PromptCapabilities) -> list[Any]:
    """What cannot travel in the prompt is named by its path."""
    inline = {attachment: _inline(attachment, takes) for attachment in message.attachments}
    text = with_paths(message.content, [attachment for attachment, block in inline.items() if not block])
    return [*([schema.TextContentBlock(text=text)] if text else []), *filter(None, inline.values())]


def _inline(attachment: Attachment, takes: schema.PromptCapabilities) -> object:
    if attachment.is_image and takes.image and attachment.size <= MAX_SCREENSHOT_BYTES:
        data = base64.b64encode(attachment.path.read_bytes()).decode()
        return schema.ImageContentBlock(data=data, mime_type=attachment.media_type)
    # Agents may not be allowed to read outside their folder, so small text goes along.
    if takes.embedded_context and attachment.size <= MAX_EMBEDDED_TEXT_BYTES:
        try:
            text = attachment.path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            return None
        resource = schema.TextResourceContents(uri=attachment.path.as_uri(), text=text)
        return schema.EmbeddedResourceContentBlock(resource=resource)
    return None
