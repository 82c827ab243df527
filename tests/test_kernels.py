"""Each kernel of the tuned build against plain arithmetic in 64 bits, at large-v3's shapes and at odd ones."""

import ctypes
import subprocess
import sysconfig
import tarfile
from pathlib import Path

import numpy as np
import pytest
from gguf import GGMLQuantizationType as Type
from gguf.quants import dequantize, quantize
from numpy.lib.stride_tricks import sliding_window_view

from nightscribe.stages.config.load import load_settings
from nightscribe.stages.engines.whisper_cpp.build import NATIVE, source_archive
from nightscribe.stages.validate.coverage import ends_in_loop

pytestmark = pytest.mark.slow
NARROW = ["avx2", "fma", "f16c"]
WIDE = [*NARROW, "avx512f", "avx512bw", "avx512dq", "avx512vl"]
VECTOR_SETS = {
    "AVX2": (8, NARROW),
    "AVX-512": (16, WIDE),
    "AVX-VNNI": (8, [*NARROW, "avx_vnni"]),
    "AVX-512 VNNI": (16, [*WIDE, "avx512_vnni"]),
}
# Rounding both vectors to 32,000 units leaves this standard deviation, as a share of the product of their lengths.
# Seven of them are never reached by chance, and one wrong value in 5,120 makes fifteen.
PRODUCT_TOLERANCE = 7 * (2 / 12) ** 0.5 / 32000
# The largest of 128 normal values is about 2.8 deviations, and becomes 127. This is the share that rounding one side
# adds to a product's spread.
BYTE_NOISE = 2.8 / 127 / 12**0.5
# Without VNNI, the largest two neighbours of a row (3.9 deviations) become 127, and the weights' longest sum (5.0) 179.
NARROW_SUM_NOISE = (((3.9 / 127) ** 2 + (5.0 / 179) ** 2) / 2 / 12) ** 0.5


@pytest.fixture(scope="module", params=VECTOR_SETS)
def kernel(request, tmp_path_factory):
    """Compiled with whisper.cpp's headers and linked to the wheel's ggml, which spares compiling that."""
    lanes, features = VECTOR_SETS[request.param]
    archive, folder = source_archive(load_settings().models_dir), tmp_path_factory.mktemp("kernels")
    if not archive.exists():
        pytest.skip("needs `nightscribe tune --build`")
    if not set(features) <= set(Path("/proc/cpuinfo").read_text().split()):
        pytest.skip(f"this CPU has no {request.param}")
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isfile() and "/ggml/include/" in member.name:
                (folder / Path(member.name).name).write_bytes(tar.extractfile(member).read())
    wheel = Path(sysconfig.get_path("platlib"), "pywhispercpp.libs")
    options = [
        "-std=c++17",
        "-O3",
        "-shared",
        "-fPIC",
        "-fopenmp-simd",
        *(f"-m{feature.replace('_', '')}" for feature in features),
    ]
    sources = [Path(__file__).with_name("kernels.cpp"), *wheel.glob("libggml-[bc][ap][su]*")]
    places = [f"-I{folder}", f"-I{NATIVE}", f"-Wl,--disable-new-dtags,-rpath,{wheel}"]
    subprocess.run(["c++", *options, *sources, *places, "-o", folder / "kernels.so"], check=True)
    library = ctypes.CDLL(folder / "kernels.so")
    assert library.lanes() == lanes

    def call(name, *arguments, shape):
        out = np.full(shape, np.nan, np.float32)
        given = [np.ascontiguousarray(each) if isinstance(each, np.ndarray) else each for each in (*arguments, out)]
        passed = [ctypes.c_void_p(each.ctypes.data) if isinstance(each, np.ndarray) else int(each) for each in given]
        assert getattr(library, name)(*passed), "ggml's own kernel did the work"
        return out

    call.byte_noise = BYTE_NOISE if "VNNI" in request.param else NARROW_SUM_NOISE
    return call


def assert_is_close(found, expected, share):
    """On average and at worst, so that no tile may be wrong."""
    error, spread = found - expected, np.sqrt((expected**2).mean())
    assert np.sqrt((error**2).mean()) <= share * spread
    assert np.abs(error).max() <= 10 * share * spread


def noise(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32)


def softmax(scores):
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def gelu(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def assert_is_product(found, a, b):
    a, b = a.astype(np.float64), b.astype(np.float64)
    bound = np.linalg.norm(b, axis=-1)[..., None] * np.linalg.norm(a, axis=-1)[..., None, :]
    assert (np.abs(found - b @ a.swapaxes(-1, -2)) <= PRODUCT_TOLERANCE * bound + 1e-12).all()


@pytest.mark.parametrize(
    ("kind", "length", "rows", "vectors"),
    [
        (Type.Q8_0, 1280, 5120, 1500),
        (Type.Q8_0, 5120, 1280, 223),
        (Type.Q4_0, 1280, 1280, 25),
        (Type.Q5_0, 96, 65, 29),
        (Type.F16, 1499, 63, 31),
        (Type.F32, 65, 1, 24),
        *[(Type.Q8_0, 5120, 129, beams) for beams in range(1, 9)],
        (Type.Q8_0, 1280, 51866, 1),
        (Type.Q8_0, 32, 1, 3),
        *[(Type.F16, length, 7, 5) for length in (1, 7, 8, 15, 17, 31, 33, 47, 1280)],
    ],
)
def test_a_product_with_weights(kernel, kind, length, rows, vectors):
    threads = 1 + vectors % 3
    stored, b = quantize(noise(rows, length), kind), noise(vectors, length, seed=1)
    found = kernel("product", stored, kind, b, length, rows, vectors, 1, False, threads, shape=(vectors, rows))
    assert_is_product(found, dequantize(stored, kind), b)


@pytest.mark.parametrize(
    ("length", "rows", "vectors"), [(1280, 1280, 1500), (5120, 128, 79), (128, 384, 1), (384, 256, 157), (128, 128, 5)]
)
def test_a_product_with_packed_weights_is_the_same_with_any_threads(kernel, length, rows, vectors):
    stored, b = quantize(noise(rows, length), Type.Q8_0), noise(vectors, length, seed=1)
    found = [kernel("packed_product", stored, b, length, rows, vectors, n, shape=(vectors, rows)) for n in (1, 7)]
    assert (found[0] == found[1]).all()
    assert_is_close(found[0], b @ dequantize(stored, Type.Q8_0).T, 1.6 * kernel.byte_noise)


def test_one_huge_value_costs_only_its_own_group_its_precision(kernel):
    weights, b = noise(128, 1280), noise(30, 1280, seed=1)
    weights[:, :128], b[:, 5], b[7] = 0, 1e4, 0
    stored = quantize(weights, Type.Q8_0)
    found = kernel("packed_product", stored, b, 1280, 128, 30, 1, shape=(30, 128))
    assert_is_close(found, b @ dequantize(stored, Type.Q8_0).T, 1.6 * kernel.byte_noise)


def test_no_sum_in_a_packed_product_overflows_or_is_clipped(kernel):
    """Each row meets itself and its opposite, which give the largest sums. Some have all their size in one sum."""
    places = np.arange(128)
    shapes = [places < count for count in (1, 2, 3, 4, 32, 128)]
    shapes += [(places % 4 // 2 == half) & (places < count) for half in (0, 1) for count in (6, 8, 12, 32, 128)]
    signs = np.sign(noise(2, len(shapes), 128))
    rows = np.concatenate([shapes, np.roll(shapes, 64, axis=1), *(signs * shapes)]).astype(np.float32)
    rows = np.concatenate([rows, -rows])
    found = kernel("packed_product", quantize(rows, Type.Q8_0), rows, 128, 128, 128, 1, shape=(128, 128))
    # Equal values all round the same way: 44.75 becomes 45 on both sides.
    np.testing.assert_allclose(found, rows @ rows.T, rtol=0.02, atol=1e-4)


@pytest.mark.parametrize(("width", "frames"), [(1280, 1500), (384, 101), (128, 1)])
def test_a_layer_of_the_encoder(kernel, width, frames):
    shapes = [*[(width, width)] * 4, (4 * width, width), (width, 4 * width)]
    stored = [quantize(noise(*shape, seed=n) / shape[1] ** 0.5, Type.Q8_0) for n, shape in enumerate(shapes)]
    vectors, x = noise(12, width), noise(frames, width) * 3 + 1
    wq, wk, wv, wo, up, down = (dequantize(each, Type.Q8_0).astype(np.float64) for each in stored)
    gain, shift, bq, bv, bo, second_gain, second_shift, bdown = vectors[:8]

    def normalized(rows):
        return (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + 1e-5)

    normal = normalized(x) * gain + shift
    q, k, v = (
        each.reshape(frames, -1, 64).swapaxes(0, 1) for each in (normal @ wq.T + bq, normal @ wk.T, normal @ wv.T + bv)
    )
    middle = x + (softmax(q @ k.swapaxes(1, 2) / 8) @ v).swapaxes(0, 1).reshape(x.shape) @ wo.T + bo
    expected = (
        middle + gelu((normalized(middle) * second_gain + second_shift) @ up.T + vectors[8:].ravel()) @ down.T + bdown
    )
    matrices = np.concatenate([each.ravel() for each in stored])
    found = [kernel("encoder_layer", matrices, vectors, x, width, frames, n, shape=x.shape) for n in (1, 3)]
    assert (found[0] == found[1]).all()
    assert_is_close(found[0] - x, expected - x, 3 * kernel.byte_noise)


@pytest.mark.parametrize(("length", "rows", "side_by_side"), [(64, 1500, True), (64, 37, True), (1500, 64, False)])
@pytest.mark.parametrize("vectors", [1, 5, 8, 77])
def test_a_product_with_the_decoders_cache(kernel, length, rows, side_by_side, vectors):
    a, b = noise(20, rows, length).astype(np.float16), noise(20, vectors, length, seed=1)
    laid_a, laid_b = (each.swapaxes(0, 1) if side_by_side else each for each in (a, b))
    sizes = (length, rows, vectors, 20, side_by_side, 2)
    assert_is_product(kernel("product", laid_a, Type.F16, laid_b, *sizes, shape=(20, vectors, rows)), a, b)


@pytest.mark.parametrize("vectors", [1, 30])
def test_a_product_of_extreme_rows_does_not_overflow(kernel, vectors):
    """Equal rows give the largest sum that there is; large models have single values a thousand times the rest."""
    rows = np.stack([np.ones(5120), -np.ones(5120), np.eye(5120)[77] * 3000 + 1, np.zeros(5120)]).astype(np.float32)
    stored = quantize(rows, Type.Q8_0)
    for scaled in (row * scale for row in rows for scale in (1e-6, 1e4)):
        b = np.tile(scaled, (vectors, 1))
        found = kernel("product", stored, Type.Q8_0, b, 5120, 4, vectors, 1, False, 1, shape=(vectors, 4))
        a = dequantize(stored, Type.Q8_0).astype(np.float64)
        bound = np.linalg.norm(a, axis=1) * np.linalg.norm(scaled)
        # Equal values all round the same way, each by at most half a unit.
        assert (np.abs(found - b @ a.T) <= 5120**0.5 / 32000 * bound + 1e-12).all()


@pytest.mark.parametrize(
    ("inputs", "outputs", "frames", "stride"), [(128, 1280, 3000, 1), (1280, 1280, 3000, 2), (80, 25, 101, 2)]
)
def test_the_convolution(kernel, inputs, outputs, frames, stride):
    weights, x = noise(outputs, inputs, 3).astype(np.float16), noise(inputs, frames)
    patches = sliding_window_view(np.pad(x, ((0, 0), (1, 1))), 3, axis=1)[:, ::stride].swapaxes(0, 1)
    found = kernel("convolution", weights, x, inputs, outputs, frames, stride, 2, shape=(outputs, len(patches)))
    assert_is_product(found, patches.reshape(len(patches), -1), weights.reshape(outputs, -1))


@pytest.mark.parametrize(("heads", "frames", "threads"), [(20, 1500, 2), (6, 104, 7), (3, 67, 1), (1, 1, 3)])
@pytest.mark.parametrize("sharpness", [0.1, 3])
def test_the_encoders_attention(kernel, heads, frames, threads, sharpness):
    q, k, v = noise(frames, heads, 64) * np.float32(sharpness), *(noise(frames, heads, 64, seed=n) for n in (1, 2))
    found = kernel("attention", q, k, v, heads * 64, frames, heads, threads, shape=q.shape)
    for head in range(heads):
        expected = softmax(q[:, head].astype(np.float64) @ k[:, head].T / 8) @ v[:, head]
        # Each score is off by its share of 8-bit noise, and each value by that of 16 bits.
        assert_is_close(found[:, head], expected, 1.5 * kernel.byte_noise * sharpness + 0.0005)


@pytest.mark.parametrize(("length", "rows", "threads"), [(5120, 1500, 2), (16, 1, 3), (48, 7, 5)])
def test_gelu(kernel, length, rows, threads):
    x = noise(rows, length) * 4
    x.flat[:5] = [0, -1e4, 1e4, -30, 30]
    expected = gelu(x.astype(np.float64))
    np.testing.assert_allclose(kernel("gelu", x, length, rows, threads, shape=x.shape), expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("count", [1, 7, 17, 63, 64, 65, 51866])
@pytest.mark.parametrize("best", [0, -1])
def test_softmax_gives_suppressed_tokens_exactly_nothing(kernel, count, best):
    logits = noise(count) * 5
    logits[1::3], logits[best] = -np.inf, 26
    found, expected = kernel("softmax", logits, count, shape=2 * count + 1), softmax(logits.astype(np.float64))
    with np.errstate(divide="ignore"):
        np.testing.assert_allclose(found[:count], np.log(expected), atol=1e-4)
    np.testing.assert_allclose(found[count:-1], expected, rtol=1e-4)
    assert found[-1] == 26


def test_equal_scores_get_equal_chances_wherever_they_stand(kernel):
    assert len(set(kernel("softmax", np.full(51865, 0.37, np.float32), 51865, shape=2 * 51865 + 1)[51865:-1])) == 1


@pytest.mark.parametrize(("length", "rows", "threads"), [(1280, 1500, 2), (1500, 77, 1), (1, 1, 3), (17, 33, 5)])
def test_copies_that_change_the_layout(kernel, length, rows, threads):
    x = noise(3, rows, length)
    assert (kernel("transposed", x, length, rows, 3, threads, shape=(3, length, rows)) == x.swapaxes(1, 2)).all()
    for turns, expected in enumerate((x[0], x[0].T)):
        cache = kernel("copy_to_cache", x[0], length, rows, turns, threads, shape=(3, *expected.shape))
        assert (cache[1] == expected.astype(np.float16)).all()
        assert not cache[::2].any()
    mask = np.eye(3, dtype=np.float32)[[2, 0]]
    assert (kernel("chosen_heads", x, mask, length, rows, 3, 2, threads, shape=(2, rows, length)) == x[[2, 0]]).all()


@pytest.mark.parametrize(("heads", "tokens", "frames"), [(10, 223, 1500), (1, 1, 8), (3, 5, 51)])
def test_the_median_of_seven(kernel, heads, tokens, frames):
    x = noise(frames, tokens, heads).round(1)
    windows = sliding_window_view(np.pad(x, ((3, 3), (0, 0), (0, 0)), "reflect"), 7, axis=0)
    assert (kernel("median_of_seven", x, heads, tokens, frames, shape=x.shape) == np.median(windows, axis=-1)).all()


@pytest.mark.parametrize(("length", "count"), [(51866, 1), (51866, 8), (5, 5), (9, 8)])
def test_the_likeliest_tokens_come_best_first_and_ties_in_order(kernel, length, count):
    scores = noise(length).round(1)
    scores[::4] = -np.inf
    assert [*kernel("likeliest", scores, length, count, shape=count)] == [*np.argsort(-scores, kind="stable")[:count]]


@pytest.mark.parametrize("lead", [0, 1, 30])
@pytest.mark.parametrize(("unit", "needed"), [(1, 48), (5, 48), (12, 48), (13, 52), (40, 160)])
def test_the_engine_and_the_validator_see_a_loop_at_the_same_token(kernel, lead, unit, needed):
    ids = [*range(100, 100 + lead), *(at % unit for at in range(needed + 3)), 99, 0]
    expected = [lead + needed <= count <= lead + needed + 3 for count in range(1, len(ids) + 1)]
    assert [*kernel("ends_in_loop", np.array(ids, np.int32), len(ids), shape=len(ids))] == expected
    assert [ends_in_loop(ids[:count]) for count in range(1, len(ids) + 1)] == expected
