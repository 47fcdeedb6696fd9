"""Opens an encoder's network in the engine that runs the encoders."""

from pathlib import Path

from inference.engines import EngineName
from inference.model_files import read_config
from inference.server.networks import Head, Network


def open_network(folder: Path, head: Head, engine: EngineName) -> Network:
    """Only the engine that is used is imported, since the other may not run on this machine."""
    if engine == "llamacpp":
        from inference.server.llamacpp_bert import LlamaCppBert

        return LlamaCppBert(folder, head)
    from inference.server.bert import Bert
    from inference.server.deberta import Deberta

    if head == "score" and read_config(folder).get("model_type") in Deberta.families:
        return Deberta(folder)
    return Bert(folder, head)
