"""Settings, from SHOAL_* variables."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from store.jobs import QUEUES
from worker.terms import Terms


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SHOAL_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    data_dir: Path = Path("~/.shoal")
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    api_key: SecretStr | None = None
    allowed_hosts: str = ""
    lease_seconds: float = Field(15, ge=1)
    stall_seconds: float = Field(Terms.stall_seconds, ge=2)
    checkpoint_seconds: float = Field(Terms.checkpoint_seconds, gt=0)
    queues: str = ",".join(QUEUES)
    encoders: str | None = None
    max_upload_mib: int | None = Field(None, ge=1)
    max_documents: int | None = Field(None, ge=2, le=500_000_000)
    max_queued_jobs: int | None = Field(None, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, level: str) -> str:
        return level.lower()

    @field_validator("queues")
    @classmethod
    def _known_queues(cls, queues: str) -> str:
        if not set() < set(listed(queues)) <= set(QUEUES):
            raise ValueError("must be cpu, gpu or cpu,gpu")
        return queues

    @field_validator("database_url")
    @classmethod
    def _known_database(cls, url: SecretStr | None) -> SecretStr | None:
        with suppress(ArgumentError, ValueError):
            if url is None:
                return None
            address = make_url(url.get_secret_value())
            is_file = address.get_backend_name() == "sqlite" and address.database not in (None, "", ":memory:")
            if is_file or address.get_backend_name() in ("postgresql", "postgres"):
                return url
        raise ValueError("must be like postgresql://user:password@host:5432/name or sqlite:///file")

    @property
    def terms(self) -> Terms:
        # The embedded worker is the only one, so it takes every job.
        queues = listed(self.queues) if self.broker_url else QUEUES
        return Terms(self.lease_seconds, queues, self.stall_seconds, self.checkpoint_seconds, self.log_level)

    @property
    def database_file(self) -> Path:
        return self.data_dir.expanduser().resolve() / "shoal.db"

    def database_address(self) -> str:
        """Makes the data folder where the database is to be in it."""
        if self.database_url:
            return self.database_url.get_secret_value()
        file = self.database_file
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        # A folder that holds other things, or is someone else's, is not Shoal's to close. The files are private anyway.
        if all(other.name.startswith(file.name) for other in file.parent.iterdir()):
            with suppress(PermissionError):
                file.parent.chmod(0o700)
        return sqlite_address(file)


def sqlite_address(file: Path) -> str:
    return URL.create("sqlite", database=str(file)).render_as_string()


def listed(setting: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in setting.split(",") if item.strip())
