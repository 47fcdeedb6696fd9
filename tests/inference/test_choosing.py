"""Which models a start settles on. Downloads are real, from a hub on loopback; converting and checking are scripted."""

import errno
import json
import shutil
from types import SimpleNamespace

import pytest

from inference import catalogue
from inference.catalogue import Entry, Machine
from inference.choice import read_choice
from inference.engines import CHAT_FILES, engine_of
from inference.errors import DiskFull, EngineFailed, HubUnreachable, SetupError, UnsuitableModel
from inference.hub import SPARE_BYTES
from inference.listing import Listing
from inference.prepare.choosing import prepare
from inference.prepare.fitting import list_chat_models
from tests.mock_hub import MockHub

MB = 10**6
LARGE = Entry("maker/large", download_gb=0.004, memory_gib=6, languages="Many")
SMALL = Entry("maker/small", download_gb=0.001, memory_gib=3, languages="English")


def files(size=1000):
    return {"config.json": json.dumps({"model_type": "llama"}).encode(), "model.safetensors": bytes(size - 23)}


@pytest.fixture
def hub(monkeypatch):
    with MockHub() as hub:
        hub.models = {name: files() for name in [*catalogue.ENCODERS.values(), "maker/new"]}
        hub.models |= {LARGE.name: files(4 * MB), SMALL.name: files(MB)}
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        yield hub


def convert(source, target, name, engine):
    target.mkdir()
    (target / CHAT_FILES[engine]).touch()


@pytest.fixture
def working():
    """The engines that pass their trial."""
    return {"openvino", "llamacpp"}


@pytest.fixture
def start(hub, working, tmp_path, monkeypatch):
    """start() prepares a data folder, and returns the name of each role's model."""
    monkeypatch.setattr(catalogue, "CHAT_MODELS", (LARGE, SMALL))
    monkeypatch.setattr(catalogue, "ENCODERS", dict(catalogue.ENCODERS))
    monkeypatch.setattr("inference.prepare.model_cache.isolated", lambda step: step())
    monkeypatch.setattr("inference.prepare.model_cache._convert", convert)
    monkeypatch.setattr("inference.prepare.model_cache._check_chat", lambda folder: "")
    monkeypatch.setattr("inference.prepare.model_cache._check_encoder", lambda role, name, folder, engine: None)
    monkeypatch.setattr("inference.prepare.trials.isolated", lambda step: "")  # it finds no graphics card
    monkeypatch.setattr("inference.prepare.trials._works", lambda engine, work: engine in working)
    monkeypatch.setattr("platform.machine", lambda: "x86_64")

    def names(home="home", memory_gib=8, **settings):
        monkeypatch.setattr(catalogue, "this_machine", lambda: Machine(memory_gib, cores=2))
        prepare(tmp_path / "cache", tmp_path / home, settings, chat=True)
        return {role: chosen.name for role, chosen in read_choice(tmp_path / home).items()}

    return names


@pytest.fixture
def leave_free(monkeypatch):
    return lambda size: monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=SPARE_BYTES + size))


def test_an_ordinary_laptop_suits_smollm3_and_a_small_one_does_not():
    def best(machine):
        return next(entry.name for entry in catalogue.CHAT_MODELS if not machine.obstacle(entry))

    assert best(Machine(7.6, cores=4)) == "HuggingFaceTB/SmolLM3-3B" != best(Machine(5.8, cores=4))


def test_each_download_is_announced_with_its_size_and_a_second_start_needs_no_hub(start, hub, capsys):
    first = start()
    said = capsys.readouterr().out
    assert "Downloading maker/large: 4 MB, only needed once. It takes 7 MB of disk" in said
    assert all(f"Downloading {name}: 1 MB" in said for name in catalogue.ENCODERS.values())
    hub.requests.clear()
    assert start() == first and not hub.requests


def test_an_installation_keeps_its_chat_model_but_a_new_one_on_its_cache_gets_the_best(start, tmp_path):
    assert start(memory_gib=4)["chat"] == SMALL.name
    shutil.copy(tmp_path / "home/models.json", tmp_path / "cache/models")  # as the first release recorded it
    assert start()["chat"] == SMALL.name
    assert start("another home")["chat"] == LARGE.name
    shutil.rmtree(tmp_path / "cache")
    assert start()["chat"] == SMALL.name


def test_too_little_memory_is_explained_and_the_smallest_model_is_always_tried(start, capsys):
    assert start(memory_gib=1.99)["chat"] == SMALL.name
    assert "maker/large, because it needs 6 GiB of memory, and this machine has 1.9." in capsys.readouterr().out


def test_a_disk_with_room_to_download_but_not_to_convert_gets_a_smaller_model(start, hub, leave_free, capsys):
    leave_free(5 * MB)
    assert start()["chat"] == SMALL.name
    assert "maker/large, because the disk is 2 MB short of the 7 MB needed." in capsys.readouterr().out
    assert "/maker/large/resolve/main/model.safetensors" not in hub.requests


def test_a_disk_that_fills_midway_is_cleared_for_a_smaller_model(start, monkeypatch, tmp_path):
    def convert(source, target, name, engine):
        if name == LARGE.name:
            raise OSError(errno.ENOSPC, "No space left on device")
        target.mkdir()

    monkeypatch.setattr("inference.prepare.model_cache._convert", convert)
    assert start()["chat"] == SMALL.name
    assert not list((tmp_path / "cache/models/downloads").iterdir())


def test_a_disk_too_full_for_any_model_says_so(start, leave_free):
    leave_free(MB)
    with pytest.raises(DiskFull, match="COMPANION_CACHE"):
        start()


def test_default_encoders_follow_the_catalogue_and_named_ones_stay(start):
    named = {"COMPANION_RERANKER": catalogue.ENCODERS["reranker"]}
    before = start(**named)
    catalogue.ENCODERS |= {"embedder": "maker/new", "reranker": "maker/new"}
    assert start(**named) == before | {"embedder": "maker/new"}


def test_without_the_hub_an_upgrade_starts_with_what_it_has_and_catches_up_later(start, hub, tmp_path, capsys):
    before = start()
    optional = list(catalogue.ENCODERS)[-1]
    record = tmp_path / "home/models.json"
    record.write_text(
        json.dumps({role: one for role, one in json.loads(record.read_text()).items() if role != optional})
    )
    shutil.rmtree(tmp_path / "cache/models" / optional)
    catalogue.ENCODERS["embedder"] = "maker/new"
    hub.down = True
    assert start() == before | {optional: ""}
    said = capsys.readouterr().out
    assert f"Keeping the embedder {before['embedder']}" in said and f"Going without {before[optional]}" in said
    assert said.count("cannot be reached") == 2
    hub.down = False
    assert start() == before | {"embedder": "maker/new"}


def test_without_the_hub_a_new_data_folder_takes_what_the_cache_has(start, hub):
    hub.down = True
    with pytest.raises(HubUnreachable):
        start()
    hub.down = False
    before = start(memory_gib=4)
    catalogue.ENCODERS["embedder"] = "maker/new"
    hub.down = True
    assert start("another home") == before


def test_a_better_model_is_suggested_only_where_it_fits(start, leave_free, tmp_path):
    def listing(in_use=SMALL.name, fixed=False):
        return Listing(list_chat_models(tmp_path / "cache", "openvino"), in_use, fixed, None)

    start(memory_gib=4)
    assert listing().suggestion is None and "6 GiB of memory" in listing().models[0].obstacle
    start(memory_gib=8)
    assert listing().suggestion.name == listing("maker/retired").suggestion.name == LARGE.name
    assert listing(LARGE.name).suggestion is listing(fixed=True).suggestion is None
    leave_free(0)
    assert listing().recommended.name == SMALL.name and "7 MB of disk" in listing().models[0].obstacle


def engines_in_use(tmp_path):
    choice = read_choice(tmp_path / "home")
    return engine_of(choice["chat"].path(tmp_path / "cache")), choice["embedder"].encoder_engine


def test_arm_gets_llamacpp_for_chat_and_one_download(start, hub, tmp_path, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    assert start()["chat"] == LARGE.name
    assert engines_in_use(tmp_path) == ("llamacpp", "openvino")
    assert not any(SMALL.name in path for path in hub.requests)


def test_a_graphics_card_gets_llamacpp(start, tmp_path, monkeypatch):
    monkeypatch.setattr("inference.prepare.trials.isolated", lambda step: "A graphics card")
    start()
    assert engines_in_use(tmp_path) == ("llamacpp", "openvino")


def test_where_openvino_fails_llamacpp_runs_everything(start, working, tmp_path):
    working.remove("openvino")
    start()
    assert engines_in_use(tmp_path) == ("llamacpp", "llamacpp")


def test_the_setting_changes_the_engine_and_keeps_the_model(start, tmp_path):
    start(memory_gib=4)
    assert engines_in_use(tmp_path) == ("openvino", "openvino")
    assert start(COMPANION_ENGINE="llamacpp")["chat"] == SMALL.name
    assert engines_in_use(tmp_path) == ("llamacpp", "openvino")
    with pytest.raises(SetupError, match="set it to openvino or llamacpp"):
        start(COMPANION_ENGINE="vllm")


def test_an_engine_that_fails_its_trial_costs_no_download(start, hub, working):
    working.remove("llamacpp")
    with pytest.raises(EngineFailed, match=r"llama\.cpp cannot run"):
        start(COMPANION_ENGINE="llamacpp")
    assert not hub.requests


def test_an_engine_that_breaks_later_is_not_taken_for_a_bad_model(start, hub, working, monkeypatch):
    def crash(folder):
        working.clear()
        raise UnsuitableModel("the engine could not run it")

    monkeypatch.setattr("inference.prepare.model_cache._check_chat", crash)
    with pytest.raises(EngineFailed, match="OpenVINO cannot run"):
        start()
    assert not any(SMALL.name in path for path in hub.requests)


def test_an_engine_that_computes_wrongly_leaves_no_verdict_on_a_model(start, hub, working, monkeypatch, tmp_path):
    def garble(folder):
        working.clear()
        return "it got a simple question wrong"

    monkeypatch.setattr("inference.prepare.model_cache._check_chat", garble)
    with pytest.raises(EngineFailed, match=r"OpenVINO cannot run .* COMPANION_ENGINE to llamacpp"):
        start()
    assert not any(SMALL.name in path for path in hub.requests)
    assert not list(tmp_path.rglob("self-check.txt"))
