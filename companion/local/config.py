"""The installation's settings, read from the environment."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Config:
    home: Path
    cache: Path
    host: str
    port: int
    public_url: str  # where browsers reach the site, without a trailing slash
    database_url: str
    redis_url: str
    inference_url: str  # the built-in model server: http://host:port, or unix:/path
    inference_key: str
    model_url: str  # empty for the built-in chat model
    model: str
    model_key: str

    def secret_key(self) -> str:
        return os.environ["COMPANION_SECRET_KEY"]


def load_config() -> Config:
    port = int(os.environ.get("COMPANION_PORT", "8000"))
    return Config(
        home=Path(os.environ["COMPANION_HOME"]),
        cache=Path(os.environ["COMPANION_CACHE"]),
        host="127.0.0.1",
        port=port,
        public_url=f"http://127.0.0.1:{port}",
        database_url=os.environ["DATABASE_URL"],
        redis_url=os.environ["REDIS_URL"],
        inference_url=os.environ.get("COMPANION_INFERENCE_URL", ""),
        inference_key=os.environ.get("COMPANION_INFERENCE_KEY", ""),
        model_url=os.environ.get("COMPANION_MODEL_URL", ""),
        model=os.environ.get("COMPANION_MODEL", ""),
        model_key=os.environ.get("COMPANION_MODEL_KEY", ""),
    )
