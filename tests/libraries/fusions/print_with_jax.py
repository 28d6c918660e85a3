"""Writes jax.mlir: the ways in which people spell these layers, as JAX prints them.

Run it by hand, with `jax` and `flax` installed. The tests read only its output. A program's name
starts with the fusions that it must get, and `none` is for one that only looks like one.
"""

import math
import re
from pathlib import Path

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import lax

F16, BF16, F32 = jnp.float16, jnp.bfloat16, jnp.float32
ROOT_2_PI = math.sqrt(2 / math.pi)
X, ROW, HEADS = (4, 4, 4), (4,), (4, 4, 4, 4)  # square, so that a wrong axis still has valid types
PROGRAMS = {}


def add(name, function, *shapes, dtype=F32):
    arguments = [jax.ShapeDtypeStruct(shape, dtype) for shape in shapes or [X]]
    PROGRAMS[name] = (
        jax.jit(function).trace(*arguments).lower(lowering_platforms=("cuda",)).as_text()
    )


def mean(x, axis=-1):
    return x.mean(axis, keepdims=True)


def by_hand(x, axis=-1):
    e = jnp.exp(x - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)


def flax_norm(layer):
    return lambda x, *weights: layer.apply({"params": dict(zip(("scale", "bias"), weights))}, x)


def scores(q, k):
    return q @ k.swapaxes(-1, -2)


def causal():
    return jnp.tril(jnp.ones((4, 4), bool))


def llama(x, g):
    wide = x.astype(F32)
    return g * (wide * lax.rsqrt(mean(wide**2) + 1e-6)).astype(x.dtype)


def einsums(q, k, v):
    weights = jax.nn.softmax(jnp.einsum("bqhd,bkhd->bhqk", q, k) / math.sqrt(4))
    return jnp.einsum("bhqk,bkhd->bqhd", weights, v)


def with_weights(q, k, v):
    weights = jax.nn.softmax(scores(q, k))
    return weights @ v + weights


soft, erf = jax.nn.softmax, jax.scipy.special.erf
QKV = HEADS, HEADS, HEADS

for short, dtype in ("f32", F32), ("f16", F16), ("bf16", BF16):
    add(f"gelu: library {short}", jax.nn.gelu, dtype=dtype)
    add(f"gelu: exact {short}", lambda x: jax.nn.gelu(x, approximate=False), dtype=dtype)
    add(f"softmax: library {short}", soft, dtype=dtype)
    add(f"layer_norm: flax {short}", flax_norm(nn.LayerNorm()), X, ROW, ROW, dtype=dtype)
    add(f"rms_norm: flax {short}", flax_norm(nn.RMSNorm()), X, ROW, dtype=dtype)
    add(f"attention: library {short}", jax.nn.dot_product_attention, *QKV, dtype=dtype)

add("gelu: power", lambda x: 0.5 * x * (1 + jnp.tanh(ROOT_2_PI * (x + 0.044715 * x**3))))
add("gelu: products", lambda x: (jnp.tanh((x * x * x * 0.044715 + x) * ROOT_2_PI) + 1) * x * 0.5)
add("gelu: chain", lambda x: x / 2 * (1 + jnp.tanh(0.7978845608 * (x + 0.044715 * x * x * x))))
add("gelu: factored", lambda x: 0.5 * x * (1 + jnp.tanh(x * 0.79788456 * (1 + 0.044715 * x * x))))
add(
    "gelu: computed factor",
    lambda x: 0.5 * x * (1 + jnp.tanh(jnp.sqrt(2 / jnp.pi) * (x + 0.044715 * jnp.power(x, 3.0)))),
)
add("gelu: erf", lambda x: x * (erf(x / math.sqrt(2)) + 1) / 2)
add("gelu: erf computed", lambda x: 0.5 * x * (1 + erf(x / jnp.sqrt(2.0))))
add("gelu: erf multiplied", lambda x: x * 0.5 * (1 + erf(x * math.sqrt(0.5))))
add(
    "gelu: widened halfway",
    lambda x: x * (0.5 * (1 + jnp.tanh(ROOT_2_PI * (x + 0.044715 * x**3).astype(F32)))),
    dtype=BF16,
)
add("gelu: scalar", jax.nn.gelu, ())
add("gelu gelu: twice", lambda x: jax.nn.gelu(jax.nn.gelu(x)))
add("none: gelu cubic", lambda x: 0.5 * x * (1 + jnp.tanh(ROOT_2_PI * (x + 0.0447 * x**3))))
add("none: gelu square", lambda x: 0.5 * x * (1 + jnp.tanh(ROOT_2_PI * (x + 0.044715 * x**2))))
add("none: gelu other x", lambda x, y: 0.5 * y * (1 + erf(x / math.sqrt(2))), X, X)
add("none: gelu erfc sign", lambda x: 0.5 * x * lax.erfc(x * math.sqrt(0.5)))

add("softmax: first axis", lambda x: soft(x, 0))
add("softmax: two axes", lambda x: soft(x, (0, 2)))
add("softmax: all axes", lambda x: soft(x, None))
add("softmax: vector", soft, ROW)
add("softmax: unit sizes", soft, (1, 4, 1, 4))
add("softmax: by hand", lambda x: by_hand(x, 1))
add("softmax: no max", lambda x: jnp.exp(x) / jnp.exp(x).sum(-1, keepdims=True))
add("softmax: new axis", lambda x: jnp.exp(x) / jnp.exp(x).sum(-1)[..., None])
add("softmax: no keepdims", lambda x: jnp.exp(x - x.max(0)) / jnp.exp(x - x.max(0)).sum(0))
add("softmax: whole max", lambda x: (e := jnp.exp(x - x.max())) / e.sum(), ROW)
add("softmax: reciprocal", lambda x: (e := jnp.exp(x)) * (1 / e.sum(-1, keepdims=True)))
add("none: over max", lambda x: (e := jnp.exp(x)) / e.max(-1, keepdims=True))
add("none: back along the wrong axis", lambda x: (e := jnp.exp(x)) / e.sum(-1))
add("none: other exp", lambda x, y: jnp.exp(x) / jnp.exp(y).sum(-1, keepdims=True), X, X)
add("none: log softmax", jax.nn.log_softmax)

add("rms_norm: plain", lambda x: x * lax.rsqrt(mean(x * x) + 1e-6))
add("rms_norm: divided", lambda x, g: x / jnp.sqrt(mean(x**2) + 1e-5) * g, X, ROW)
add("rms_norm: square", lambda x, g: g * (x * lax.rsqrt(1e-6 + mean(jnp.square(x), 1))), X, ROW)
add("rms_norm: weight first", lambda x, g: g * x / jnp.sqrt(mean(x**2.0) + 1e-5), X, ROW)
add("rms_norm: reciprocal", lambda x: x * (1 / jnp.sqrt(mean(x**2) + 1e-5)))
add("rms_norm: power", lambda x: x * (mean(x**2) + 1e-5) ** -0.5)
add("none: rms no epsilon", lambda x: x / jnp.sqrt(mean(x**2)))
add("rms_norm: gemma", lambda x, g: x * lax.rsqrt(mean(x**2) + 1e-6) * (1 + g), X, ROW)
add("rms_norm: llama", llama, X, ROW, dtype=BF16)
add("rms_norm: f16", lambda x, g: x * lax.rsqrt(mean(x * x) + 1e-3) * g, X, ROW, dtype=F16)
add("rms_norm: vector", lambda x, g: x * lax.rsqrt(jnp.mean(x * x) + 1e-6) * g, ROW, ROW)
add("none: rms of a sum", lambda x: x * lax.rsqrt((x * x).sum(-1, keepdims=True) + 1e-6))
add("none: rms count", lambda x: x * lax.rsqrt((x * x).sum(-1, keepdims=True) / 3 + 1e-6))
add("none: rms epsilon outside", lambda x: x / (jnp.sqrt(mean(x * x)) + 1e-6))
add("none: rms other x", lambda x, y: y * lax.rsqrt(mean(x * x) + 1e-6), X, X)

add("layer_norm: standardize", jax.nn.standardize)
add("layer_norm: two axes", lambda x: jax.nn.standardize(x, (1, 2)))
add("layer_norm: flax plain", flax_norm(nn.LayerNorm(use_bias=False, use_scale=False)))
add("layer_norm: flax no bias", flax_norm(nn.LayerNorm(use_bias=False)), X, ROW)
add("layer_norm: flax slow", flax_norm(nn.LayerNorm(use_fast_variance=False)), X, ROW, ROW)
for short, dtype in ("f32", F32), ("f16", F16):
    add(
        f"layer_norm: by hand {short}",
        lambda x, g, b: (x - mean(x)) / jnp.sqrt(mean((x - mean(x)) ** 2) + 1e-3) * g + b,
        *(X, ROW, ROW),
        dtype=dtype,
    )
    add(
        f"layer_norm: var {short}",
        lambda x, g, b: g * (x - mean(x)) / jnp.sqrt(x.var(-1, keepdims=True) + 1e-3) + b,
        *(X, ROW, ROW),
        dtype=dtype,
    )
add("layer_norm: var rsqrt", lambda x: (x - mean(x, 1)) * lax.rsqrt(x.var(1, keepdims=True) + 1e-5))
add("layer_norm: clipped var", lambda x: (x - x.mean()) * lax.rsqrt(jnp.maximum(0.0, x.var()) + 1))
add("layer_norm: residual", lambda x, y: y + jax.nn.standardize(x), X, X)
add("none: var axis", lambda x: (x - mean(x)) * lax.rsqrt(x.var(1, keepdims=True) + 1e-5))
add("none: var ddof", lambda x: (x - mean(x)) * lax.rsqrt(x.var(-1, keepdims=True, ddof=1) + 1e-5))
add("none: turned", lambda x: (mean(x) - x) * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5))
add("none: not centred", lambda x: x * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5))

add("attention: no scale", lambda q, k, v: soft(scores(q, k)) @ v, *QKV)
add("attention: matrices", lambda q, k, v: soft(q @ k.T / jnp.sqrt(4)) @ v, (3, 4), (5, 4), (5, 2))
add("attention: scaled q", lambda q, k, v: by_hand(scores(q * 0.3, k)) @ v, *QKV)
add("attention: f16", lambda q, k, v: soft(0.3 * scores(q, k)) @ v, *QKV, dtype=F16)
add("attention: einsums", einsums, *QKV)
add("attention: one batch", lambda q, k, v: soft(scores(q, k) / 2) @ v, *[(1, 2, 4, 4)] * 3)
add("attention: bias", lambda q, k, v, b: soft(scores(q, k) / 2 + b) @ v, *QKV, (4, 4))
add("attention: where", lambda q, k, v: soft(jnp.where(causal(), scores(q, k) / 2, -1e9)) @ v, *QKV)
add(
    "attention: where not",
    lambda q, k, v: soft(jnp.where(~causal(), -jnp.inf, scores(q, k))) @ v,
    *QKV,
)
add("attention: causal", lambda *qkv: jax.nn.dot_product_attention(*qkv, is_causal=True), *QKV)
add("attention: flax", nn.dot_product_attention, *QKV)
add("attention: flax masked", lambda *qkv: nn.dot_product_attention(*qkv, mask=causal()), *QKV)
add("attention softmax: weights used again", with_weights, *QKV)
add("softmax: over the queries", lambda q, k, v: soft(scores(q, k), -2) @ v, *QKV)
add("softmax: capped", lambda q, k, v: soft(jnp.tanh(scores(q, k))) @ v, *QKV)

parts = [f"// {name}\n{text}" for name, text in PROGRAMS.items()]
noise = r' attributes \{mhlo[^}]*\}| \{jax.result_info = "[^"]*"\}'
Path(__file__).with_name("jax.mlir").write_text(re.sub(noise, "", "// -----\n".join(parts)))
