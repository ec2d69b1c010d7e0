"""Consent follows the conversation as it was shown."""

revision = "host_0002"
down_revision = "host_0001"


def upgrade() -> None:
    pass
