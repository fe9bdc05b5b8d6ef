"""Makes a kernel stand alone: brings in the siblings that it calls, and names what it exports."""

import re
from dataclasses import replace

from ctext import Item, split
from formats import describe
from preprocess import Unit, preprocess
from prune import prune
from tree import ExtractError, Variant, variants


def standalone(variant: Variant, op: str) -> Unit:
    unit = _with_siblings(variant, {variant})
    items = _with_packed_bytes(unit.items, variant.format)
    for role, name in unit.exports[op].items():
        items = _exported(items, name, variant.symbol(role))
    items = prune(items, {variant.symbol(role) for role in unit.exports[op]})
    for item in items:
        if item.tokens[0] in ("extern", "PB_PUBLIC") and min(item.defines).startswith("pb_"):
            user = next(other for other in items if other != item and other.uses & item.defines)
            raise ExtractError(
                f"kernels/{user.origin} uses {min(item.defines)}, which only the library can supply"
            )
    return replace(unit, items=items)


def _renamed(items: list[Item], names: dict[str, str]) -> list[Item]:
    """Before its definition a name means something else, such as a parameter, except in a macro."""
    defined: dict[str, str] = {}
    renamed = []
    for item in items:
        defined |= {name: names[name] for name in item.defines & names.keys()}
        renamed.append(item.renamed(names if item.macro else defined))
    return renamed


def _exported(items: list[Item], name: str, symbol: str) -> list[Item]:
    """Turns a static function into an external one."""
    if not any(name in item.defines for item in items):
        raise ExtractError(f"kernels/{items[-1].origin} exports {name}, but does not define it")
    return [
        item.with_head(re.sub(r"\b(static|inline|PB_INLINE)\s+", "", item.head))
        if symbol in item.defines
        else item
        for item in _renamed(items, {name: symbol})
    ]


def _with_siblings(variant: Variant, callers: set[Variant]) -> Unit:
    """The variant's items, after those of each kernel that it names by PB_SIBLING."""
    unit = preprocess(variant)
    items, includes = unit.items, unit.includes
    calls: dict[str, list[str]] = {}
    for name in sorted({name for item in items for name in item.defines}):
        if found := re.fullmatch(rf"pb_{variant.format}_([a-z]+)_({variant.isa.name}_\w+)", name):
            calls.setdefault(found[2], []).append(found[1])

    for name, ops in calls.items():
        sibling = variants(variant.format).get(name)
        if not sibling or sibling in callers or set(ops) - preprocess(sibling).exports.keys():
            raise ExtractError(
                f"kernels/{variant.source} calls {variant.format}/{ops[0]}/{name}, which "
                + ("calls it in turn" if sibling in callers else "does not exist")
            )
        other = _with_siblings(sibling, callers | {sibling})
        shared = {item.origin for item in items} & {item.origin for item in other.items}
        ours = [item for item in items if item.origin not in shared]
        theirs = [item for item in other.items if item.origin not in shared]
        names = _new_names(ours, theirs, ops, name.removeprefix(variant.isa.name))
        symbols = {sibling.symbol(op): names[op] for op in ops}
        items = _renamed(other.items, names)
        for item in ours:
            code = f"static {item.code}" if item.defines & symbols.keys() else item.code
            items.append(
                replace(item, code=code.replace("static extern", "static")).renamed(symbols)
            )
        includes = includes | other.includes
    return replace(unit, items=items, includes=includes)


def _new_names(ours: list[Item], theirs: list[Item], ops: list[str], suffix: str) -> dict[str, str]:
    """New names for the sibling's exports, and for whatever else of its would clash with ours."""
    defined = {name for item in ours for name in item.defines}
    used = {name for item in ours for name in item.tokens}
    clashes = set(ops)
    for item in theirs:
        clashes |= item.defines & (defined if item.is_function else used)
    taken = used | {name for item in theirs for name in item.tokens}
    names = {}
    for name in clashes:
        names[name] = name + (suffix.upper() if name.isupper() else suffix)
        while names[name] in taken:
            names[name] += "_"
    return names


def _with_packed_bytes(items: list[Item], format_name: str) -> list[Item]:
    """Answers pb_packed_bytes(&PB_THIS_FORMAT, n) from the format's sizes, with no catalog."""
    call = re.compile(rf"\bpb_packed_bytes\(&pb_format_{format_name},\s*")
    name, layout = f"{format_name}_packed_bytes", describe(format_name)
    weights, size = (
        value if value.isalnum() else f"({value})"
        for value in (layout.block_weights, layout.block_bytes)
    )
    definition = (
        "\n\n// Bytes that hold n weights; a last partial block counts whole.\n"
        f"static inline size_t {name}(int64_t n) {{\n"
        f"    return (size_t)((n + {weights} - 1) / {weights} * {size});\n}}"
    )
    answered: list[Item] = []
    for item in items:
        if "pb_packed_bytes" in item.uses and not item.macro and call.search(item.code):
            answered += split(definition, item.origin)
            definition = ""
            item = replace(item, code=call.sub(f"{name}(", item.code))
        answered.append(item)
    return answered
