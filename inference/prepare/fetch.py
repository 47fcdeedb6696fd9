"""Fetches the files of a model that the server reads, and no others."""

import re
from pathlib import Path

from inference.errors import Unsuitable
from inference.hub import Hub, require_space
from inference.weights import read_json

GRAPH = "openvino_model.xml"
DESCRIPTIONS = (
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)
SAFETENSORS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")
CONVERTED = re.compile(r"openvino_(model|tokenizer|detokenizer)\.(xml|bin)")


def fetch(repo: str, folder: Path, *, chat: bool) -> None:
    hub = Hub()
    files = hub.list_files(repo)
    weights = [file for file in files if SAFETENSORS.fullmatch(file.path)]
    converting = chat and bool(weights)
    if chat and not weights:
        weights = [file for file in files if CONVERTED.fullmatch(file.path)]
    if not weights:
        raise Unsuitable("it has no weights in safetensors form")
    for file in files:
        if file.path in DESCRIPTIONS:
            hub.download(repo, file, folder)
    config = read_json(folder / "config.json")
    if converting:  # before gigabytes are fetched
        from inference.prepare.quantise import require_supported

        require_supported(config)
    size = sum(file.size for file in weights)
    require_space(folder, int(size * (1.7 if converting else 1)) - sum(p.stat().st_size for p in folder.iterdir()))
    for file in weights:
        hub.download(repo, file, folder)
