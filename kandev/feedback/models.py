from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from kandev import pending
from kandev.core.database import one_of


class Feedback(pending.Item):
    __tablename__ = "task_preview_feedback"
    __table_args__ = (
        one_of("kind", ["text", "element", "screenshot"]),
        one_of("source_kind", ["browser", "html_file"]),
        sa.CheckConstraint("(kind = 'text') = (selected_text IS NOT NULL)", name="text"),
        sa.CheckConstraint("(kind = 'text') = (text_anchor IS NOT NULL)", name="anchor"),
        sa.CheckConstraint("kind <> 'element' OR element_snapshot IS NOT NULL", name="element"),
        sa.CheckConstraint("kind <> 'screenshot' OR capture_rect IS NOT NULL", name="region"),
        sa.CheckConstraint("(kind = 'screenshot') = (screenshot_attachment_id IS NOT NULL)", name="image"),
        sa.CheckConstraint("(source_kind = 'html_file') = (source_path IS NOT NULL)", name="file"),
    )

    kind: Mapped[str]
    source_kind: Mapped[str]
    # Provenance only, so no foreign key: it stays readable when the session is deleted.
    source_session_id: Mapped[str | None]
    source_label: Mapped[str]
    source_path: Mapped[str | None]
    page_route: Mapped[str]
    page_hash_route: Mapped[str | None]
    page_title: Mapped[str]
    selected_text: Mapped[str | None]
    text_anchor: Mapped[dict[str, Any] | None]
    element_snapshot: Mapped[dict[str, Any] | None]
    capture_rect: Mapped[dict[str, Any] | None]
    diagnostics: Mapped[list[dict[str, str]] | None] = mapped_column(sa.JSON(none_as_null=True))
    screenshot_attachment_id: Mapped[str | None] = mapped_column(sa.ForeignKey("attachments.id"), unique=True)
