import argparse
import logging
import os
import signal
import sys
from pathlib import Path

from inference.choice import read_choice
from inference.errors import SetupError, UnsuitableModel
from inference.server.engine import Engine
from inference.server.listening import listen


def serve(url: str, cache: Path, home: Path, chat: bool) -> None:
    key = os.environ.get("COMPANION_INFERENCE_KEY", "").strip()
    if not key:
        raise SetupError("The model server needs a key: set COMPANION_INFERENCE_KEY.")
    choice = read_choice(home)
    roles = ["embedder", "reranker"]
    if chat:
        roles.append("chat")
    if not all(role in choice and choice[role].path(cache).is_dir() for role in roles):
        raise SetupError("The models are not prepared: run `python -m inference.prepare` with the same folders first.")
    listener = listen(url)
    engine = Engine(choice["chat"].path(cache)) if chat else None
    try:
        # These are slow to import, so the engine is started first.
        from inference.prepare.changing import ModelChanger
        from inference.server.service import Service
        from inference.server.web import WebServer

        service = Service(choice, cache, engine)
        changer = ModelChanger(cache, home, choice["chat"] if chat else None, service.use_chat_model)
        WebServer(listener, service.routes() | changer.routes(), key).wait()
    finally:
        if engine:
            engine.close()


def main() -> None:
    parser = argparse.ArgumentParser("python -m inference.server", description="Serve the built-in models.")
    parser.add_argument("--listen", required=True, metavar="URL", help="http://host:port or unix:/path")
    parser.add_argument("--cache", required=True, type=Path, help="the folder of downloads")
    parser.add_argument("--home", required=True, type=Path, help="the data folder, which records the choice of models")
    parser.add_argument("--no-chat", action="store_true", help="serve only the embedder and the reranker")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's threads would only spin
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        serve(options.listen, options.cache, options.home, not options.no_chat)
    except SetupError as error:
        sys.exit(str(error))
    except UnsuitableModel as error:
        sys.exit(f"A model cannot be loaded, because {error}: delete {options.cache / 'models'} and start again.")
    except KeyboardInterrupt:
        os._exit(0)  # a thread may be inside OpenVINO, which would abort an orderly exit


if __name__ == "__main__":
    main()
