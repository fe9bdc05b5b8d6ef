"""What a format's format.c says of its blocks."""

import re
from dataclasses import dataclass
from functools import cache

from preprocess import opening_comment, preprocess
from tree import ExtractError, Variant, folders, isas


@dataclass(frozen=True)
class Format:
    name: str
    description: str
    block_weights: str  # this and the next are expressions in C
    block_bytes: str
    activations: str | None


@cache
def describe(name: str) -> Format:
    source = f"{folders()[name]}/format.c"
    items = preprocess(Variant(name, "format", isas()["scalar"], source)).items
    text = "\n".join(
        item.code for item in items if item.macro or f"pb_format_{name}" in item.defines
    )
    fields = dict(re.findall(r"\.(\w+) = &?([^,}\n]+)", text))
    if not {"block_weights", "block_bytes"} <= fields.keys():
        raise ExtractError(f"kernels/{source} does not give .block_weights and .block_bytes")
    activations = fields.get("activations")
    return Format(
        name,
        " ".join(re.sub(r"(?m)^\s*(//|/?\*+/?)|\*/", "", opening_comment(source)).split()),
        fields["block_weights"],
        fields["block_bytes"],
        activations and activations.removeprefix("pb_format_").replace("PB_THIS_FORMAT", name),
    )
