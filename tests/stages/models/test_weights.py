import json
import shutil
import struct

import numpy as np
import pytest
from support import nightscribe

from nightscribe.schemas.errors import UnavailableError, UsageError
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.engines.choice import provider
from nightscribe.stages.engines.sizing import Machine, Needs, can_fork, size_pool
from nightscribe.stages.engines.whisper_cpp.binding import alignment_preset
from nightscribe.stages.engines.whisper_cpp.ggml import Header
from nightscribe.stages.engines.whisper_cpp.provider import MOST_WORKERS
from nightscribe.stages.models.speech import get_model, stored_models
from nightscribe.stages.models.tensors import read_tensor, tensor_names
from nightscribe.stages.system.machine import MB, free_memory, usable_cores
from nightscribe.stages.transcribe.canary import run_canary
from nightscribe.stages.transcribe.pool import LoadError
from nightscribe.stages.transcribe.start import checked_model, start_engine

WIDTH = 64
LARGE = Header(51865, 1500, 1280, 20, 32, 448, 1280, 20, 32, 80, 2007)
LARGE_WORKING_BYTES = 730 * MB


def write_bfloat16(path, tensors):
    header, body = {}, b""
    for name, values in tensors.items():
        data = (values.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
        header[name] = {
            "dtype": "BF16",
            "shape": list(values.shape),
            "data_offsets": [len(body), len(body) + len(data)],
        }
        body += data
    path.write_bytes(struct.pack("<Q", len(json.dumps(header))) + json.dumps(header).encode() + body)


@pytest.fixture
def made_up(tmp_path, monkeypatch):
    """Random weights in the shape of a large-v3 fine-tune: 128 mel bins, bf16, two shards, only tokenizer.json."""
    monkeypatch.setenv("NIGHTSCRIBE_MODELS_DIR", str(tmp_path / "models"))
    shapes = {
        "encoder.conv1.weight": (WIDTH, 128, 3),
        "encoder.conv2.weight": (WIDTH, WIDTH, 3),
        "encoder.embed_positions.weight": (1500, WIDTH),
        "decoder.embed_positions.weight": (448, WIDTH),
        "decoder.embed_tokens.weight": (51866, WIDTH),
        "encoder.conv1.bias": (WIDTH,),
        "encoder.conv2.bias": (WIDTH,),
    }
    for side, attentions in (("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"])):
        layer = f"{side}.layers.0"
        norms = [f"{side}.layer_norm", f"{layer}.final_layer_norm", *(f"{layer}.{a}_layer_norm" for a in attentions)]
        shapes |= {f"{norm}.{part}": (WIDTH,) for norm in norms for part in ("weight", "bias")}
        linear = {f"{layer}.{a}.{kind}_proj": (WIDTH, WIDTH) for a in attentions for kind in ("q", "k", "v", "out")}
        linear |= {f"{layer}.fc1": (4 * WIDTH, WIDTH), f"{layer}.fc2": (WIDTH, 4 * WIDTH)}
        shapes |= {f"{name}.weight": shape for name, shape in linear.items()}
        shapes |= {f"{name}.bias": shape[:1] for name, shape in linear.items() if "k_proj" not in name}
    random, folder, index = np.random.default_rng(0), tmp_path / "made-up", {}
    folder.mkdir()
    for number, side in enumerate(("encoder", "decoder"), 1):
        tensors = {
            f"model.{name}": random.normal(0, 0.1, shape) for name, shape in shapes.items() if name.startswith(side)
        }
        write_bfloat16(folder / f"model-0000{number}-of-00002.safetensors", tensors)
        index |= dict.fromkeys(tensors, f"model-0000{number}-of-00002.safetensors")
    config = {"vocab_size": 51866, "max_source_positions": 1500, "max_target_positions": 448, "num_mel_bins": 128}
    config |= {"d_model": WIDTH, "encoder_layers": 1, "decoder_layers": 1}
    config |= {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
    vocabulary = {"Ġ": 0} | {f"Ġw{number}": number for number in range(1, 50257)}
    for name, content in (
        ("config.json", config),
        ("tokenizer.json", {"model": {"vocab": vocabulary}}),
        ("model.safetensors.index.json", {"weight_map": index}),
    ):
        (folder / name).write_text(json.dumps(content))
    return folder


@pytest.mark.parametrize(
    ("engine", "quantization"),
    [*(("whisper.cpp", kind) for kind in ("q8_0", "f16", "q4_0")), ("ctranslate2", "q8_0"), ("ctranslate2", "f16")],
)
def test_sharded_bf16_weights_with_128_mel_bins_convert_and_run(made_up, engine, quantization):
    settings = load_settings(model=str(made_up), quantization=quantization, engine=engine)
    model = get_model(settings, provider(settings), lambda model: None, print)
    with start_engine(settings, model, print) as running:
        canary = run_canary(running)
    assert (running.identity.name, "yue" in running.abilities.languages) == (engine, True)
    assert canary.text.startswith(" w")


def test_bf16_values_survive(tmp_path):
    write_bfloat16(tmp_path / "a.safetensors", {"a": np.array([1.0]), "b": np.array([[-2.5, 0.15625]])})
    path = tmp_path / "a.safetensors"
    assert {name: read_tensor(path, name).tolist() for name in tensor_names(path)} == {
        "a": [1.0],
        "b": [[-2.5, 0.15625]],
    }


def test_a_model_that_writes_nonsense_is_not_kept(made_up, tmp_path):
    with pytest.raises(UsageError, match="writes nonsense"):
        checked_model(load_settings(model=str(made_up)), print)
    assert stored_models(tmp_path / "models") == []


@pytest.mark.parametrize("engine", ["whisper.cpp", "ctranslate2"])
def test_a_missing_shard_is_named(made_up, engine):
    (made_up / "model-00002-of-00002.safetensors").unlink()
    with pytest.raises(UsageError, match="model-00002-of-00002"):
        checked_model(load_settings(model=str(made_up), engine=engine), print)


def test_an_interrupted_download_leaves_nothing_that_looks_whole(tmp_path, monkeypatch):
    def interrupted(repository, folder, say):
        folder.mkdir()
        (folder / "model.safetensors").write_bytes(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr("nightscribe.stages.models.speech.download_speech_model", interrupted)
    with pytest.raises(KeyboardInterrupt):
        checked_model(load_settings(models_dir=tmp_path / "models"), print)
    assert list((tmp_path / "models").glob("*.bin")) == []


@pytest.fixture
def own_copy(tiny, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    monkeypatch.setenv("NIGHTSCRIBE_MODELS_DIR", str(tmp_path / "models"))
    shutil.copy(tiny.path.with_suffix(".json"), tmp_path / "models")
    return shutil.copy(tiny.path, tmp_path / "models" / tiny.path.name)


def test_models_lists_and_removes(own_copy):
    assert "openai/whisper-tiny" in nightscribe("models").stdout
    assert nightscribe("models", "remove", "tiny").returncode == 0
    assert not own_copy.exists()
    assert nightscribe("models", "remove", "tiny").returncode == 2


def test_a_damaged_model_is_refused(own_copy):
    with own_copy.open("r+b") as file:
        file.seek(20_000_000)
        file.write(b"rot")
    with pytest.raises(UnavailableError, match="damaged"):
        checked_model(load_settings(), print)


@pytest.mark.parametrize("length", [60, 700_000, 20_000_000])
def test_a_ggml_file_that_is_cut_short_does_not_load(tiny, tmp_path, length):
    (tmp_path / "cut.bin").write_bytes(tiny.path.read_bytes()[:length])
    settings = load_settings(model=str(tmp_path / "cut.bin"))
    with pytest.raises(LoadError, match="cut short"):
        start_engine(settings, checked_model(settings, print), print)


def test_alignment_heads_follow_the_models_shape():
    assert alignment_preset(LARGE) == "WHISPER_AHEADS_LARGE_V2"
    assert (
        alignment_preset(Header(51866, 1500, 1280, 20, 32, 448, 1280, 20, 4, 128, 1)) == "WHISPER_AHEADS_LARGE_V3_TURBO"
    )


@pytest.mark.parametrize(
    ("machine", "backend", "expected"),
    [
        (Machine(8, 16_000 * MB), "CPU", (8, 1)),
        (Machine(8, 4000 * MB), "CPU", (2, 4)),
        (Machine(8, 12_000 * MB), "Metal", (2, 4)),
        (Machine(16, 64_000 * MB, 80_000 * MB), "CUDA", (8, 2)),
        (Machine(16, 64_000 * MB, 8000 * MB), "CUDA", (2, 8)),
    ],
)
def test_pool_size(machine, backend, expected):
    needs = Needs(LARGE_WORKING_BYTES, 1650 * MB, can_fork(backend), MOST_WORKERS.get(backend))
    assert size_pool(machine, needs, None, None) == expected


def test_a_model_that_does_not_fit_is_refused():
    with pytest.raises(UnavailableError, match="smaller --model"):
        size_pool(Machine(8, 2000 * MB), Needs(LARGE_WORKING_BYTES, 1650 * MB, True), None, None)


def test_container_limits_count(tmp_path):
    for name, content in (("cpu.max", "100000 100000"), ("memory.max", "900"), ("memory.stat", "anon 200\nfile 500")):
        (tmp_path / name).write_text(content)
    assert (usable_cores(tmp_path), free_memory(tmp_path)) == (1, 700)
