"""SmolLM3's conversion and decoding, on a tiny model of its shape with random weights, against plain numpy."""

import json

import numpy as np
import pytest
from scripts import ENGLISH, meeting
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from nightscribe.schemas.model import SMOLLM
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.minutes.summarize import summarize
from nightscribe.stages.models.helpers import PACKED, get_helper
from nightscribe.stages.models.smollm import generate
from nightscribe.stages.models.smollm.convert import convert
from nightscribe.stages.models.smollm.generate import END, SmolLM
from nightscribe.stages.models.vectors.encoder import load_encoder

WIDTH, HEADS, SHARED_HEADS, HEAD = 128, 4, 2, 32
CONFIG = {
    "hidden_size": WIDTH,
    "num_attention_heads": HEADS,
    "num_key_value_heads": SHARED_HEADS,
    "num_hidden_layers": 2,
    "no_rope_layers": [1, 0],
    "rope_theta": 100.0,
    "rms_norm_eps": 1e-6,
}
SHAPES = {
    **{f"self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qo"},
    **{f"self_attn.{name}_proj": (SHARED_HEADS * HEAD, WIDTH) for name in "kv"},
    **{f"mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")},
    **{f"{name}_layernorm": (WIDTH,) for name in ("input", "post_attention")},
}


@pytest.fixture
def checkpoint(tmp_path):
    """Returns the weights, and leaves them in tmp_path as the makers publish theirs."""
    chance, shapes = (
        np.random.default_rng(1),
        {f"layers.{n}.{name}": each for n in (0, 1) for name, each in SHAPES.items()},
    )
    weights, header, data = {}, {}, b""
    for name, shape in (shapes | {"embed_tokens": (257, WIDTH), "norm": (WIDTH,)}).items():
        values = chance.normal(0, 0.12, shape) if len(shape) == 2 else chance.normal(1, 0.2, shape)
        halves = (values.astype("f").view(np.uint32) >> 16).astype(np.uint16)
        weights[name] = (halves.astype(np.uint32) << 16).view("f")
        places = [len(data), len(data := data + halves.tobytes())]
        header[f"model.{name}.weight"] = {"dtype": "BF16", "shape": shape, "data_offsets": places}
    described = json.dumps(header).encode()
    (tmp_path / "model.safetensors").write_bytes(len(described).to_bytes(8, "little") + described + data)
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    tokenizer = Tokenizer(
        models.BPE({text: n for n, text in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}, [])
    )
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer.add_special_tokens([END])
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    return weights


def reference_scores(weights, ids):
    def norm(states, name):
        return states / np.sqrt((states**2).mean(-1, keepdims=True) + 1e-6) * weights[name]

    def rotated(heads):
        angles = np.outer(np.arange(len(ids)), 100.0 ** -(np.arange(HEAD // 2) / (HEAD // 2)))
        first, second = np.split(heads, 2, axis=-1)
        cos, sin = np.cos(angles), np.sin(angles)
        return np.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)

    states = weights["embed_tokens"][ids]
    for number, has_positions in enumerate(CONFIG["no_rope_layers"]):
        own = {name: weights[f"layers.{number}.{name}"].T for name in SHAPES}
        normed = norm(states, f"layers.{number}.input_layernorm")
        q, k, v = ((normed @ own[f"self_attn.{n}_proj"]).reshape(len(ids), -1, HEAD).swapaxes(0, 1) for n in "qkv")
        q, k = (rotated(q), rotated(k)) if has_positions else (q, k)
        shares = np.tril(np.exp(q @ k.repeat(2, axis=0).swapaxes(1, 2) / HEAD**0.5))
        attended = shares / shares.sum(-1, keepdims=True) @ v.repeat(2, axis=0)
        states = states + attended.swapaxes(0, 1).reshape(len(ids), -1) @ own["self_attn.o_proj"]
        normed = norm(states, f"layers.{number}.post_attention_layernorm")
        gate = normed @ own["mlp.gate_proj"]
        states = states + (gate / (1 + np.exp(-gate)) * (normed @ own["mlp.up_proj"])) @ own["mlp.down_proj"]
    return norm(states[-1], "norm") @ weights["embed_tokens"].T


def test_the_converted_model_scores_as_the_checkpoint_does_also_when_it_reads_in_parts(
    checkpoint, tmp_path, monkeypatch
):
    monkeypatch.setattr(generate, "READ_AT_ONCE", 7)
    model = SmolLM(convert(tmp_path), 1)
    ids = model.ids("We ship on Friday.")
    [scores], wanted = model._read(ids, 0, model._empty(1, 30)), reference_scores(checkpoint, ids)
    assert np.abs(scores - wanted).max() < 0.2 * wanted.std()


def test_a_reply_is_the_same_alone_as_among_others(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(generate, "MOST_AT_ONCE", 3)
    model, turns = SmolLM(convert(tmp_path), 1), (("system", "Be brief."),)

    def answers(contents):
        return [text for _, text in sorted(model.answer(turns, contents, "", 40))]

    # Random weights have no end of their own, so each token in turn is one, until the replies differ in length.
    for model._end in range(257):
        if len({len(text) for text in answers(ENGLISH[:4]) if text}) > 1:
            break
    together = answers(ENGLISH)
    assert len(set(together)) > 2 and together == [answers([text])[0] for text in ENGLISH]


def test_a_model_that_is_missing_or_writes_nonsense_costs_only_its_wording(checkpoint, tmp_path, monkeypatch):
    encoder = load_encoder(load_settings().models_dir, print, "now")
    monkeypatch.setattr("nightscribe.stages.minutes.summarize.load_encoder", lambda *_: encoder)
    settings = load_settings(summarizer="smollm3", models_dir=tmp_path / "models")
    assert "models fetch smollm3" in summarize(meeting(*ENGLISH), settings, fetching="never").fallback_reason
    get_helper(SMOLLM, settings.models_dir, print, "now", PACKED, lambda *_: convert(tmp_path))
    summary = summarize(meeting(*ENGLISH), settings, fetching="never")
    assert "passed the check" in summary.fallback_reason and len(summary.decisions) == 2
