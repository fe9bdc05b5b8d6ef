"""Makes a kernel stand alone: brings in the kernels that it calls, and names what it exports."""

import re
from dataclasses import dataclass, field, replace

from ctext import Item, split
from formats import describe
from preprocess import Unit, preprocess
from prune import prune
from tree import ExtractError, Variant, folders, variants

WEAK = "// Weak, since this variant's other product comes with it too.\n__attribute__((weak))\n"

Name = tuple[int, str]  # the identity of a file, and a name that it defines


@dataclass(frozen=True)
class Standalone:
    items: list[Item]
    includes: set[str]
    quantises: bool


@dataclass
class _Part:
    """The wanted variant, or one that it calls."""

    variant: Variant
    unit: Unit
    items: list[Item]
    functions: dict[str, str] = field(default_factory=dict)  # those needed: roles and names

    def reached(self) -> list[Item]:
        return prune(self.items, set(self.functions.values()))

    def file_of(self, item: Item) -> int:
        return self.unit.identities[item.origin]

    def has(self, file: int) -> bool:
        return file in self.unit.identities.values()


def standalone(variant: Variant, op: str) -> Standalone:
    parts: dict[Variant, _Part] = {}
    exports = preprocess(variant).exports
    _gather(variant, exports[op], parts)
    items = _merge(list(parts.values()))
    symbols = {variant.symbol(role) for role in exports[op]}
    shared = {variant.symbol(role) for other in exports if other != op for role in exports[other]}
    items = prune(items, symbols)
    for at, item in enumerate(items):
        if item.defines & symbols:
            item = item.with_head(re.sub(r"\b(static|inline|PB_INLINE)\s+", "", item.head))
            items[at] = replace(item, lead=item.lead + WEAK) if item.defines & shared else item
    return Standalone(
        items,
        {name for part in parts.values() for name in part.unit.includes},
        any("quantize" in part.functions for part in parts.values()),
    )


def _gather(variant: Variant, functions: dict[str, str], parts: dict[Variant, _Part]) -> None:
    """Adds these functions of a variant to `parts`, and then every kernel that they call."""
    unit = preprocess(variant)
    items = _with_packed_bytes(unit.items, variant.format)
    part = parts.setdefault(variant, _Part(variant, unit, items))
    if functions.items() <= part.functions.items():
        return
    part.functions |= functions
    reached = part.reached()
    for name in set(functions.values()).difference(*(item.defines for item in reached)):
        raise ExtractError(f"kernels/{variant.source} exports {name}, but does not define it")
    for item in reached:
        if item.directive or item.is_function or item.tokens[0] in ("static", "typedef"):
            continue
        for symbol in sorted(name for name in item.defines if name.startswith("pb_")):
            _gather(*_kernel_named(symbol, variant), parts)


def _kernel_named(symbol: str, caller: Variant) -> tuple[Variant, dict[str, str]]:
    found = re.fullmatch(rf"pb_({'|'.join(folders())})_([a-z]+)_(\w+)", symbol)
    source = f"kernels/{caller.source}"
    if not found:
        raise ExtractError(f"{source} uses {symbol}, which only the library can supply")
    format_name, role, name = found.groups()
    if variant := variants(format_name).get(name):
        for functions in preprocess(variant).exports.values():
            if role in functions:
                return variant, {role: functions[role]}
    raise ExtractError(f"{source} calls {format_name}/{role}/{name}, which does not exist")


def _merge(parts: list[_Part]) -> list[Item]:
    """The items of all the parts, each file once, with those of the wanted one last."""
    wanted, *called = parts
    names = _new_names(parts)
    symbols = {
        part.variant.symbol(role): names[part.unit.identities[part.variant.source], name]
        for part in called
        for role, name in part.functions.items()
    }
    merged: list[Item] = []
    for at, part in enumerate(order := [*called, wanted]):
        own = {name: new for (file, name), new in names.items() if part.has(file) and new != name}
        for item in _renamed(part.items, own):
            if any(earlier.has(part.file_of(item)) for earlier in order[:at]):
                continue
            if item.defines & symbols.keys():
                item = replace(item, code="static " + item.code.removeprefix("extern "))
            merged.append(item.renamed(symbols))
    return merged


def _new_names(parts: list[_Part]) -> dict[Name, str]:
    """Where files that were never compiled together share a name, one keeps it: the first to use
    it, starting with the wanted kernel's. In the others it gains their technique or their ISA."""
    wanted = parts[0]
    names: dict[Name, str] = {}
    for part in parts:
        for role, name in part.functions.items():
            file = part.unit.identities[part.variant.source]
            new = (
                part.variant.symbol(role) if part is wanted else f"{role}_{part.variant.technique}"
            )
            names[file, name] = new
    if len(parts) == 1:
        return names

    words = {word for part in parts for item in part.items for word in item.tokens}
    for key, new in names.items():
        names[key] = _fresh(new, words)
    keepers: dict[str, set[int]] = {}
    reached = [(part, item) for part in parts for item in part.reached()]
    everything = [(part, item) for part in parts for item in part.items]
    for part, item in reached + everything:
        file = part.file_of(item)
        for name in sorted(item.defines):
            if (file, name) in names or name.startswith("pb_"):
                continue
            clashes = not all(map(part.has, keepers.get(name, ())))
            # A macro or a constant would also capture, or be taken for, another part's variable.
            if not (clashes or item.is_function or wanted.has(file)):
                clashes = any(name in i.uses and not part.has(p.file_of(i)) for p, i in reached)
            if clashes:
                isa = part.variant.isa
                suffix = part.variant.technique if isa == wanted.variant.isa else isa.name
                new = f"{name}_{suffix.upper() if name.isupper() else suffix}"
                names[file, name] = _fresh(new, words)
            else:
                names[file, name] = name
                keepers.setdefault(name, set()).add(file)
    return names


def _fresh(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def _renamed(items: list[Item], names: dict[str, str]) -> list[Item]:
    """Before its definition a name means something else, such as a parameter, except in a macro."""
    defined: dict[str, str] = {}
    functions: set[str] = set()
    renamed = []
    for item in items:
        defined |= {name: names[name] for name in item.defines & names.keys()}
        functions |= item.defines - item.macros if item.is_function else set()
        hidden = functions & item.variables if defined else set()
        visible = names if item.macro else {k: v for k, v in defined.items() if k not in hidden}
        renamed.append(item.renamed(visible))
    return renamed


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
