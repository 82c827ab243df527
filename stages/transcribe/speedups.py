"""Changes to whisper.cpp for the tuned build on CPUs with AVX2, where no build option reaches."""

import re
from pathlib import Path

from ...schemas.errors import NightscribeError

HEADER = Path(__file__).with_name("speedups.h")
NEEDED_CPU_FLAGS = {"avx2", "fma", "f16c"}
ALIGNMENT = "whisper_exp_compute_token_level_timestamps_dtw"
# In a function, each match of a pattern gets a replacement, in this order. The source's hash is pinned.
CHANGES = [
    ("whisper_build_graph_conv", r"ggml_conv_1d_ph\(", "nightscribe::convolution("),
    (
        "whisper_build_graph_encoder",
        r"if \(wctx\.params\.flash_attn\) \{",
        r"if (!wctx.params.flash_attn) {"
        r" cur = ggml_map_custom3(ctx0, Qcur, Kcur, Vcur, nightscribe::attention, GGML_N_TASKS_MAX,"
        r" (void *) (intptr_t) n_head); } else \g<0>",
    ),
    # Alignment runs the decoder once more, for its attention alone. It needs no scores for the 52,000 tokens.
    (
        "whisper_build_graph_decoder",
        r"ggml_mul_mat\(ctx0, model\.d_te, cur\)",
        r"save_alignment_heads_QKs && !worst_case ? cur : \g<0>",
    ),
    (ALIGNMENT, r"whisper_kv_cache_seq_rm\(", r"state->batch.logits[tokens.size() - 1] = 0; \g<0>"),
    (ALIGNMENT, r"\bmedian_filter,", "nightscribe::median_of_seven,"),
    *((f"whisper_build_graph_{part}", r"ggml_gelu\(", "nightscribe::gelu(") for part in ("conv", "encoder", "decoder")),
    *(
        (f"whisper_build_graph_{part}", r"ggml_mul_mat\(", "nightscribe::product(")
        for part in ("encoder", "cross", "decoder")
    ),
    (
        "whisper_compute_logprobs",
        r"(?s)\{.*",
        "{ nightscribe::log_softmax(logits.data(), logprobs.data(), n_logits);\n}",
    ),
    (
        "whisper_compute_probs",
        r"(?s)\{.*",
        "{ nightscribe::exponentials(logprobs.data(), probs.data(), n_logits, 0);\n}",
    ),
    (
        "whisper_process_logits",
        r"\*std::max_element\(logprobs\.begin\(\), logprobs\.begin\(\) \+ vocab\.token_beg\)",
        "nightscribe::highest(logprobs.data(), vocab.token_beg)",
    ),
    # whisper.cpp draws each beam's candidates at random. The likeliest are quicker to find, and better.
    (
        "whisper_sample_token_topk",
        r"(?s)auto & logits_id = .*?\}\);\s*\}",
        "const auto ids = nightscribe::likeliest(logits, k);",
    ),
    ("whisper_sample_token_topk", r"std::discrete_distribution<> dist\(.*", ""),
    ("whisper_sample_token_topk", r"dist\(decoder\.rng\)", "ids[i]"),
]


def apply_speedups(source: Path) -> None:
    path = source / "whisper.cpp/src/whisper.cpp"
    text = path.read_text("utf-8")
    for function, pattern, replacement in CHANGES:
        definition = re.search(rf"^\w[^\n(]*\b{function}\([^;{{]*\{{.*?^\}}", text, re.MULTILINE | re.DOTALL)
        body, count = re.subn(pattern, replacement, definition[0] if definition else "")
        if not (definition and count):
            raise NightscribeError(f"{function} in whisper.cpp is not as expected, so no tuned build can be made.")
        text = text[: definition.start()] + body + text[definition.end() :]
    path.write_text(HEADER.read_text("utf-8") + text, "utf-8")
