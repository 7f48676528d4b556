"""What was sent with an idempotency key, apart from the spec that the job runs."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSON

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("keyed_spec", JSON))
    op.execute("UPDATE jobs SET keyed_spec = spec WHERE idempotency_key IS NOT NULL")
