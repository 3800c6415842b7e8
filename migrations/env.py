"""Alembic's entry point. `migrations.upgrade` hands it a connection that holds the lock."""

from alembic import context

from store.tables import schema

context.configure(connection=context.config.attributes["connection"], target_metadata=schema, transactional_ddl=True)
with context.begin_transaction():
    context.run_migrations()
