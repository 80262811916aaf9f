"""Run by `kandev.core.migrations`, which passes in a connection inside a write transaction."""

from alembic import context

from kandev.core.database import Model

context.configure(connection=context.config.attributes["connection"], target_metadata=Model.metadata)
context.run_migrations()
