"""A task's plan, and comments on its text."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from kandev import pending
from kandev.core.changes import Topic, bump
from kandev.core.database import Model, db, now
from kandev.core.errors import Conflict
from kandev.core.languages import gettext as _
from kandev.core.schemas import KIB, Count, Schema, require_size, require_text
from kandev.tasks import Task, changing, get_task

MAX_PLAN_BYTES = 256 * KIB


class Plan(Model):
    __tablename__ = "task_plans"

    task_id: Mapped[str] = mapped_column(sa.ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True)
    content: Mapped[str]
    version: Mapped[int]
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)

    def public(self) -> dict[str, object]:
        return {"task_id": self.task_id, "content": self.content, "version": self.version}


class PlanEdit(Schema):
    content: str
    expected_version: Count


def get_plan(task_id: str) -> Plan:
    return db.session.get(Plan, task_id) or Plan(task_id=get_task(task_id).id, content="", version=0)


def edit_plan(task_id: str, edit: PlanEdit) -> Plan:
    require_size(len(edit.content.encode()), MAX_PLAN_BYTES, _("The plan"))
    with changing(task_id):
        plan = get_plan(task_id)
        if plan.version != edit.expected_version:
            raise Conflict(
                _("The plan changed while you were editing. Save again to replace it with your text."),
                details={"version": plan.version},
            )
        plan.content, plan.version = edit.content, plan.version + 1
        db.session.add(plan)
        bump(task_id, Topic.PLAN)
    return plan


class PlanComment(pending.Item):
    """Keeps its quotation, so it stays sendable when the plan changes."""

    __tablename__ = "task_plan_comments"

    selected_text: Mapped[str]


class NewPlanComment(pending.NewItem):
    selected_text: str


class PlanComments(pending.Collection[PlanComment, NewPlanComment]):
    topic = Topic.PLAN_COMMENTS
    model = PlanComment
    schema = NewPlanComment

    def build(self, task: Task, new: NewPlanComment) -> PlanComment:
        require_text(new.selected_text, pending.MAX_QUOTE_BYTES, _("The selected text"))
        return PlanComment(id=new.id, task_id=task.id, comment=new.comment, selected_text=new.selected_text)


plan_comments = PlanComments()
