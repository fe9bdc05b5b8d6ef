"""Writes each CPU kernel to FOLDER/pb_FORMAT_OP_VARIANT.c, a file that needs nothing of packbench,
and prints that path. `make extract` runs this. It needs unifdef, and no compiler."""

import argparse
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from link import standalone
from preprocess import preprocess
from render import render
from tree import ExtractError, Variant, folders, variants

EXAMPLE = "make extract KERNEL=tq1_0/dot/avx2_mulshift"


def ops_of(variant: Variant) -> list[str]:
    """A file that cannot be read is listed too, so that only those who ask for it are told why."""
    try:
        return sorted(preprocess(variant).exports)
    except ExtractError:
        return ["OP"]


def kernels_of(formats: Iterable[str]) -> list[str]:
    return [
        f"{variant.format}/{op}/{variant.name}"
        for name in formats
        for variant in variants(name).values()
        for op in ops_of(variant)
    ]


def find(name: str) -> tuple[Variant, str]:
    if not name:
        raise ExtractError(f"name a kernel, as in: {EXAMPLE}")
    format_name, op, variant_name = [*name.split("/", 2), "", ""][:3]
    if variant_name.split("_")[0] == "cuda":
        raise ExtractError(f"{name!r} names a CUDA kernel, and only CPU kernels can be extracted")
    variant = variants(format_name).get(variant_name) if format_name in folders() else None
    if variant and op in preprocess(variant).exports:
        return variant, op

    if not variant_name:
        cause = f"{name!r} is not FORMAT/OP/VARIANT"
    elif format_name not in folders():
        cause = f"there is no format {format_name!r}"
    elif not variant:
        cause = f"{format_name} has no variant {variant_name!r}"
    else:
        cause = f"{format_name}'s {variant_name} has no op {op!r}"
    known = kernels_of(get_close_matches(format_name.lower(), folders(), n=1))
    near = [other for other in known if other.startswith(f"{name.rstrip('/')}/")]
    near = near or get_close_matches(name, known, n=3)
    advice = "".join(f"\n  {other}" for other in near)
    raise ExtractError(
        f"{cause}. Did you mean:{advice}"
        if near
        else f"{cause}. 'packbench list' shows the kernels"
    )


def write(variant: Variant, op: str, folder: Path) -> Path:
    text = render(variant, op, standalone(variant, op))
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{variant.symbol(op)}.c"
    path.write_text(text, encoding="utf-8")
    return path


def main() -> int:
    parser = argparse.ArgumentParser("python3 scripts/extract", description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("kernels", metavar="FORMAT/OP/VARIANT", nargs="*", default=[""])
    parser.add_argument("--all", action="store_true", help="take every kernel of every ISA")
    arguments = parser.parse_args()
    status = 0
    for name in kernels_of(folders()) if arguments.all else arguments.kernels:
        try:
            print(write(*find(name), arguments.folder))
        except (ExtractError, OSError) as error:
            print(f"extract: {error}", file=sys.stderr)
            status = 2
    return status


if __name__ == "__main__":
    sys.exit(main())
