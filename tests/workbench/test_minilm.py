"""The real sentence model. Without CI, the tests that need it skip if it cannot be had."""

import multiprocessing
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from labile import Brain, LabileError, minilm

WEATHER = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
PARAPHRASES = {
    "Which physician treats me?": "My doctor is called Okafor",
    "Where did I leave my automobile?": "The car stands behind a bakery",
    "What food makes her ill?": "Anna is allergic to peanuts",
}


@pytest.fixture(scope="module")
def model():
    try:
        minilm.encode([])
    except LabileError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture
def unloaded():
    minilm._model.cache_clear()


def test_similarities_are_those_in_the_makers_quickstart(model):
    vectors = minilm.encode(WEATHER)
    assert (vectors.shape, vectors.dtype) == ((3, 384), np.float32)
    published = [[1, 0.6660, 0.1046], [0.6660, 1, 0.1411], [0.1046, 0.1411, 1]]
    assert vectors @ vectors.T == pytest.approx(np.array(published), abs=1e-4)


@pytest.mark.parametrize(("question", "fact"), PARAPHRASES.items())
def test_a_paraphrase_is_answered_by_the_model_and_not_by_words(model, question, fact):
    def answer(encoder):
        brain = Brain(encoder=encoder)
        for text in (*PARAPHRASES.values(), "Our train departs at noon"):
            brain.remember(text)
        return brain.recall(question).text

    assert not set(question.casefold()[:-1].split()) & set(fact.casefold().split())
    assert answer("minilm") == fact != answer("words")


def test_a_vector_depends_on_neither_its_batch_nor_its_thread(model):
    texts = [f"Room {n} is " + "very " * n + "far away" for n in range(12)]
    together = minilm.encode(texts)
    minilm._model.cache_clear()
    with ThreadPoolExecutor(4) as pool:
        apart = np.vstack(list(pool.map(minilm.encode, ([text] for text in texts))))
    assert np.array_equal(together, apart)
    assert minilm._model.cache_info().misses == 1


def test_the_cache_is_bounded_and_safe_from_its_callers(model, unloaded, monkeypatch):
    monkeypatch.setattr(minilm, "MOST_CACHED", 2)
    minilm.encode(WEATHER)[:] = 0
    assert minilm.encode(WEATHER[-1:]).any()
    cache = minilm._model(os.environ.get(minilm.FOLDER_VARIABLE, "")).cache_info()
    assert (cache.hits, cache.currsize) == (1, 2)


def test_odd_texts_have_unit_vectors(model):
    vectors = minilm.encode(["", " ", "東京 🙂", "\ud800", "word " * 5000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert minilm.encode([]).shape == (0, 384)


def test_a_text_is_cut_at_256_tokens(model):
    cats, dogs = (minilm.encode(["a " * n + pet for n in (253, 254)]) for pet in ("cat", "dog"))
    assert [np.array_equal(*pair) for pair in zip(cats, dogs, strict=True)] == [False, True]


@pytest.mark.parametrize("texts", ["one text", [1], None])
def test_only_a_list_of_texts_is_taken(texts):
    with pytest.raises(LabileError, match="a list of texts"):
        minilm.encode(texts)


def test_a_folder_can_stand_in_for_the_hub(model, tmp_path, monkeypatch):
    expected = minilm.encode(WEATHER)
    for path in minilm._located(os.environ.get(minilm.FOLDER_VARIABLE, "")):
        (tmp_path / path.name).symlink_to(path)
    monkeypatch.setenv(minilm.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert np.array_equal(minilm.encode(WEATHER), expected)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "has no model.onnx"),
        (["model.onnx"], "has no tokenizer.json"),
        (["model.onnx", "tokenizer.json"], "Cannot load"),
    ],
)
def test_a_bad_folder_is_named(model, tmp_path, monkeypatch, names, cause):
    for name in names:
        (tmp_path / name).write_text("half a download")
    monkeypatch.setenv(minilm.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(LabileError, match=cause) as caught:
        minilm.encode(WEATHER)
    assert str(tmp_path) in str(caught.value)


def test_a_failed_download_names_its_cause_and_the_way_round(model, unloaded, monkeypatch):
    def refuse(*_, **__):
        raise OSError("No route to host")

    monkeypatch.delenv(minilm.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(LabileError, match=r"No route to host.*LABILE_MINILM"):
        minilm.encode(WEATHER)


SILENT = """
import sys
from labile import LabileError, minilm

class Spy:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            print(minilm.os.environ.get("ORT_DISABLE_TELEMETRY"))

def locked(event, _):
    if event == "socket.connect":
        print("locked" if minilm._loading.locked() else "free")

sys.meta_path.insert(0, Spy())
sys.addaudithook(locked)
minilm.ANSWER_S = 0.5
try:
    minilm.encode(["a text"])
except LabileError as error:
    print(error)
"""


def test_telemetry_is_off_and_a_silent_network_is_tried_once_with_no_lock_held(model, tmp_path):
    ours = ("HF_", "ORT_", minilm.FOLDER_VARIABLE)
    variables = {name: each for name, each in os.environ.items() if not name.startswith(ours)}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub = f"http://127.0.0.1:{silent.getsockname()[1]}"
        variables |= {"HF_ENDPOINT": hub, "HF_HOME": str(tmp_path), "no_proxy": "127.0.0.1"}
        command = [sys.executable, "-c", SILENT]
        printed = subprocess.check_output(command, env=variables, text=True, timeout=60)
    telemetry_off, lock, error = printed.splitlines()
    assert (telemetry_off, lock) == ("1", "free")
    assert "timed out" in error
    assert minilm.FOLDER_VARIABLE in error


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_that_is_forked_while_the_model_loads_can_use_it(model):
    with minilm._loading:
        pool = multiprocessing.get_context("fork").Pool(1)
    with pool:
        there = pool.apply_async(minilm.encode, [WEATHER]).get(60)
    assert np.array_equal(there, minilm.encode(WEATHER))


def test_a_missing_extra_says_how_to_install_it(unloaded, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(LabileError, match=r'onnxruntime.*pip install "\.\[sentences\]"'):
        minilm.encode(WEATHER)


def test_importing_loads_none_of_the_extra():
    extra = {"onnxruntime", "tokenizers", "huggingface_hub"}
    code = f"import sys, labile.minilm; assert not {extra} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
