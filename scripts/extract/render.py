"""Writes out a kernel that stands alone, under a comment that says how to use it."""

import re
import textwrap
from itertools import groupby

from ctext import COLUMNS, Item, fill_call
from formats import describe
from link import Standalone
from preprocess import opening_comment, preprocess
from tree import ROOT, Variant, folders, read

# The opening comments of these files are about the catalog, which is left behind.
CATALOG_FILES = {"kernel.h", "common/export.h", "common/features.h"}

MEANINGS = {
    "pack": "Packs n trits, which come one to a byte. n may be any count.",
    "unpack": "Unpacks n trits, one to a byte. n may be any count.",
    "quantize": "Quantises n floats, a whole number of blocks.",
    "dequant": "Turns n weights, a whole number of blocks, into floats.",
    "dot": "Stores in *s the dot product of n weights at x and n activations at y, as ggml's "
    "vec_dot does. n is a whole number of blocks, nrc must be 1, and bs, bx and by are unused.",
    "gemv": "Stores in s[r] the dot product of row r and the activations, for `rows` consecutive "
    "rows of n weights. n is a whole number of blocks.",
    "matmul": "Stores in s[c * stride + r] the dot product of row r and column c, which is the n "
    "floats from y + c * n, once it has quantised those as the activations below. n is a whole "
    "number of blocks. `scratch` is {scratch} bytes, aligned to 64, that the call may overwrite.",
    "repack": "Call this first, once: the kernel reads what it writes, which holds the same "
    "weights in {size}. Threads can split the result at any multiple of {tile_rows} rows.",
    "prepared_bytes": "The bytes that the repack writes.",
}

CONTRACTION_OFF = """\
// A fused multiply-add would round some values differently from ggml's reference. These lines do
// what -ffp-contract=off does, unless clang is given -ffp-contract=fast or -ffast-math.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off")
#endif"""

CONTRACTION_RESTORED = """\
#ifdef __clang__
#pragma STDC FP_CONTRACT DEFAULT
#else
#pragma GCC pop_options
#endif"""


def render(variant: Variant, op: str, kernel: Standalone) -> str:
    code = _sections(kernel.items)
    if kernel.quantises:
        code = [CONTRACTION_OFF, *code, CONTRACTION_RESTORED]
    licence = (ROOT / "LICENSE").read_text(encoding="utf-8")
    includes = "\n".join(f"#include <{name}>" for name in sorted(kernel.includes))
    parts = [_comment(_preface(variant, op, kernel)), _comment(licence), includes, *code]
    return "\n\n".join(parts) + "\n"


def _comment(text: str) -> str:
    return "\n".join(f"// {line}".rstrip() for line in text.strip().splitlines())


def _fill(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text,
        COLUMNS - len("// "),
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )


def _preface(variant: Variant, op: str, kernel: Standalone) -> str:
    isa = variant.isa
    flags = " ".join(["-O3", *(flag for flag in isa.flags if not flag.startswith("-D"))])
    machine = "any little-endian CPU" if isa.architecture == "any" else isa.architecture
    paragraphs = [
        f"{variant.format}/{op}/{variant.name}, from packbench. It is GNU C11, for {machine}.",
        f"Flags: {flags}",  # on one line, however long, to be copied
    ]
    unit = preprocess(variant)
    roles = unit.exports[op]
    scratch = re.findall(r"PB_SCRATCH_BYTES = (.*) }", read("kernel.h"))[0]
    size = "a different number of bytes" if "prepared_bytes" in roles else "as many bytes"
    for name in roles:
        meaning = MEANINGS.get(name, "").format(
            size=size, scratch=scratch, tile_rows=unit.tile_rows
        )
        function = next(
            i for i in kernel.items if variant.symbol(name) in i.defines and i.is_function
        )
        signature = fill_call(function.head, function.parameters, ";", COLUMNS - len("// "))
        paragraphs.append(f"{signature}\n{_fill(meaning, '    ')}".rstrip())

    weights = describe(variant.format)
    paragraphs.append(_layout("Weights", weights.name))
    # One format may be described in terms of another.
    for name in folders():
        if name != weights.name and re.search(rf"\b{name}\b", weights.description):
            paragraphs.append(_fill(f"{name}: {describe(name).description}", "    "))
    if weights.activations and op in ("dot", "gemv", "matmul"):
        paragraphs.append(_layout("Activations", weights.activations))
    return "\n\n".join(paragraphs)


def _layout(role: str, name: str) -> str:
    layout = describe(name)
    size = "1 byte" if layout.block_bytes == "1" else f"{layout.block_bytes} bytes"
    heading = f"{role}: {name}, in little-endian blocks of {layout.block_weights} values in {size}."
    return f"{heading}\n{_fill(layout.description, '    ')}".rstrip()


def _sections(items: list[Item]) -> list[str]:
    """The code, under the name and the opening comment of each file that it came from."""
    sections = []
    for origin, group in groupby(items, lambda item: item.origin):
        heading = f"// ---- kernels/{origin} ".ljust(COLUMNS, "-")
        about = "" if origin in CATALOG_FILES else opening_comment(origin)
        code = "".join(item.lead + item.code for item in group).strip()
        sections.append(re.sub(r"\n{3,}", "\n\n", f"{heading}\n{about}\n{code}"))
    return sections
