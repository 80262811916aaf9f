import re
from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from kandev.core.database import Model, new_id, now

GITHUB_GIST = "github_gist"
_GIST = re.compile(r"https?://gist\.(?:github|githack)\.com/([^/?#]+/[^/?#]+)(?:[/?#].*)?")
_LEGACY_WITHOUT_FILE = re.compile(r"(https?://gistpreview\.github\.io/\?[^/]+)/?")


class Share(Model):
    """Has no foreign keys: a live link must stay revocable after its session and task are deleted."""

    __tablename__ = "task_shares"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    task_session_id: Mapped[str] = mapped_column(index=True)
    # As published, so redacted.
    title: Mapped[str] = mapped_column(server_default="")
    backend: Mapped[str]
    external_id: Mapped[str]
    external_url: Mapped[str]
    snapshot_size_bytes: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)
    revoked_at: Mapped[datetime | None]
    # When the gist was known to be gone. A revoke without a credential leaves this empty.
    gone_at: Mapped[datetime | None]
    view_count: Mapped[int] = mapped_column(server_default="0")

    @property
    def url(self) -> str:
        """The address that shows share.html as a page."""
        if gist := _GIST.fullmatch(self.external_url):
            return f"https://gist.githack.com/{gist[1]}/raw/share.html"
        legacy = _LEGACY_WITHOUT_FILE.fullmatch(self.external_url)
        return f"{legacy[1]}/share.html" if legacy else self.external_url

    @property
    def gist_url(self) -> str:
        return f"https://gist.github.com/{self.external_id}"

    def public(self) -> dict[str, object]:
        names = ("id", "url", "title", "created_at", "revoked_at", "gone_at", "snapshot_size_bytes")
        return {name: getattr(self, name) for name in names}
