"""Settings, from SHOAL_* variables."""

from contextlib import suppress
from pathlib import Path

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError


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

    def database_address(self) -> str:
        """Makes the data folder where the database is to be in it."""
        if self.database_url:
            return self.database_url.get_secret_value()
        folder = self.data_dir.expanduser().resolve()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = folder / "shoal.db"
        file.touch(mode=0o600)
        return URL.create("sqlite", database=str(file)).render_as_string()
