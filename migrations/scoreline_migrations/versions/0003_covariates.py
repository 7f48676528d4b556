"""Dated facts about teams."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "covariates",
        sa.Column("dataset_id", sa.Integer, primary_key=True),
        sa.Column("fact", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("date", sa.Date, primary_key=True),
        sa.Column("team", sa.Text, nullable=False),
        sa.Column("number", sa.Double),
        sa.Column("category", sa.Text),
        sa.CheckConstraint(
            "(number IS NULL) <> (category IS NULL)", name="covariates_one_value_check"
        ),
    )
