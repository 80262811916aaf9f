from datetime import datetime
from enum import StrEnum
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from kandev.core.database import Model, new_id, now, one_of
from kandev.core.settings import settings


class Owner(StrEnum):
    STAGED = "staged"
    FEEDBACK = "feedback"
    MESSAGE = "message"
    # The row stays until the file is gone, so that a failed removal is tried again.
    DISCARDED = "discarded"


class Attachment(Model):
    __tablename__ = "attachments"
    __table_args__ = (
        one_of("owner", Owner),
        sa.CheckConstraint("(owner = 'message') = (message_id IS NOT NULL)", name="message"),
    )

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    task_id: Mapped[str | None] = mapped_column(sa.ForeignKey("tasks.id", ondelete="SET NULL"), index=True)
    owner: Mapped[str] = mapped_column(default=Owner.STAGED, index=True)
    message_id: Mapped[str | None] = mapped_column(sa.ForeignKey("messages.id"), index=True)
    name: Mapped[str]
    media_type: Mapped[str]
    size: Mapped[int]
    # Set for images that a browser and a model can show.
    width: Mapped[int | None]
    height: Mapped[int | None]
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def is_image(self) -> bool:
        return self.width is not None

    @property
    def path(self) -> Path:
        return settings().home / "attachments" / self.id / self.name

    def public(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("id", "name", "media_type", "size", "width", "height")}
