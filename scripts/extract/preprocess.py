"""Turns a kernel's file into one list of items: our headers inlined, the conditions on its ISA
resolved, and only those macros expanded that hide which names are defined or used."""

import json
import os
import re
from dataclasses import dataclass, field, replace
from functools import cache

from ctext import LITERAL, TOKEN, Item, Macro, cut_at_commas, split, substitute, tokens
from tree import KERNELS, ExtractError, Isa, Variant, conditions, read, run

EXPORTS = {"PB_EXPORT", "PB_EXPORT_REPACKED", "PB_EXPORT_REPACK"}
# These are given a meaning here, in place of the one in common/.
BUILT_IN = EXPORTS | {"PB_ALSO_BUILD_FOR", "PB_ENABLED"}


@dataclass
class Unit:
    items: list[Item] = field(default_factory=list)
    includes: set[str] = field(default_factory=set)  # of the system's headers
    # For each op that it exports, the functions that go out with it: their roles and their names.
    exports: dict[str, dict[str, str]] = field(default_factory=dict)
    # A file has the same identity in two units if it, and all that it includes, came out the same.
    identities: dict[str, int] = field(default_factory=dict)
    tile_rows: str = "32"  # of its repack, as an expression in C


@cache
def opening_comment(path: str) -> str:
    """The comment about a whole file, which comes before its first #include or #pragma."""
    found = re.match(r"((?://.*\n)+|/\*(?s:.*?)\*/\n)\s*#\s*(include|pragma)", read(path))
    return found[1] if found else ""


@cache
def _file_items(path: str, isa: Isa) -> list[Item]:
    text = read(path).removeprefix(opening_comment(path))
    text = re.sub(r"(?m)^ *// (clang-format o|NOLINT).*\n| *// NOLINT.*", "", text)
    if re.search(r"(?m)^\s*#\s*if", text):
        known = [f"-D{name}=1" if on else f"-U{name}" for name, on in conditions(isa).items()]
        try:
            text = run("unifdef", "-x2", *known, text=text + "\n")
        except ExtractError as error:
            raise ExtractError(f"kernels/{path}: {error}") from None
    return split(text, path)


def _find_header(name: str, includer: str) -> str | None:
    for folder in (os.path.dirname(includer), ""):
        path = os.path.normpath(os.path.join(folder, name))
        if (KERNELS / path).is_file():
            return path
    return None


class _Preprocessor:
    def __init__(self, variant: Variant) -> None:
        self.isa = variant.isa
        self.unit = Unit()
        self.contents: dict[str, list[str | int]] = {}
        self.aliases: dict[str, str] = {}  # macros that stand for another kernel
        given = {"PB_FORMAT": variant.format, "PB_ISA": self.isa.name, "PB_VARIANT": variant.name}
        self.macros = {name: Macro(name, None, value) for name, value in given.items()}
        self.expanded = set(given)

    def include(self, path: str, includer: str = "") -> None:
        if path not in self.contents:
            self.contents[path] = [path]
            for item in _file_items(path, self.isa):
                self.add(item)
            self.unit.identities[path] = hash(tuple(self.contents[path]))
        if includer:
            self.contents[includer].append(self.unit.identities.get(path, 0))

    def keep(self, item: Item) -> None:
        self.unit.items.append(item)
        if item.tokens[0] != "extern":  # export.h declares the format, which is never taken along
            self.contents[item.origin].append(item.code)

    def add(self, item: Item) -> None:
        first = item.tokens[0]
        if found := re.match(r'#\s*include\s*([<"])(.*?)[>"]', item.code):
            if header := _find_header(found[2], item.origin):
                self.include(header, item.origin)
            elif found[1] == "<":
                self.unit.includes.add(found[2])
            else:
                raise ExtractError(f"kernels/{item.origin} includes {found[2]}, which is missing")
        elif first == "PB_EXPORT":
            op = item.tokens[2]
            self.unit.exports[op] = {op: op}
        elif first == "PB_EXPORT_REPACKED":
            self.export_repacked(item)
        elif first in ("PB_EXPORT_REPACK", "PB_ALSO_BUILD_FOR") or item.tokens[:3] == (
            "#",
            "pragma",
            "once",
        ):
            pass
        elif item.macro:
            self.define(item, item.macro)
        elif len(item.tokens) == 3 and item.tokens[1] in self.aliases:
            self.keep(replace(item, code=substitute(item.code, self.aliases)))
        else:
            # What a macro defines at the top level shows only once it is expanded.
            defines = first in self.macros and self.macros[first].parameters is not None
            code = self.expand(item.code, self.expanded | {first} if defines else self.expanded)
            if code == item.code:
                self.keep(item)
                return
            for at, part in enumerate(split(code, item.origin)):
                lead = item.lead if at == 0 else part.lead
                self.add(replace(part, lead="\n" + lead if part.is_function else lead))

    def export_repacked(self, item: Item) -> None:
        arguments = cut_at_commas(item.code, item.code.index("("))[0]
        fields = dict(re.findall(r"\.(\w+)\s*=\s*(.*\S)", "\n".join(arguments)))
        self.unit.tile_rows = fields.get("tile_rows", self.unit.tile_rows)
        sizer = {role: name for role, name in fields.items() if role == "prepared_bytes"}
        op = item.tokens[2]
        self.unit.exports[op] = {op: op, "repack": "repack", **sizer}

    def define(self, item: Item, macro: Macro) -> None:
        if macro.name in BUILT_IN:
            return
        self.macros[macro.name] = macro
        if macro.parameters is None and re.match(r"PB_SIBLING\(|pb_\w+$", macro.body):
            self.aliases[macro.name] = self.expand(macro.body, self.expanded)
            item = replace(item, code=self.expand(item.code, self.expanded))
        elif "##" in item.tokens or item.uses & (self.expanded | EXPORTS):
            self.expanded.add(macro.name)
            # One that was defined first, in terms of this one, is in the same position.
            for earlier in self.unit.items:
                if earlier.macro and macro.name in earlier.uses:
                    self.expanded.add(earlier.macro.name)
        elif "PB_ENABLED" in item.uses:
            item = replace(item, code=self.expand(item.code, set()))
        self.keep(item)

    def expand(self, code: str, names: set[str]) -> str:
        done, end = "", 0
        for token in TOKEN.finditer(code) if _mentions(code, names) else ():
            name, start = token[0], token.start()
            if start < end or (name not in names and name != "PB_ENABLED"):
                continue
            macro = self.macros.get(name, Macro(name, ["macro"], ""))
            arguments: list[str] = []
            stop = token.end()
            if macro.parameters is not None:
                if not code.startswith("(", stop):
                    continue
                arguments, stop = cut_at_commas(code, stop)
            text = self.call(macro, [argument.strip() for argument in arguments])
            done, end = done + code[end:start] + self.expand(text, names - {name}), stop
        return done + code[end:]

    def call(self, macro: Macro, arguments: list[str]) -> str:
        if macro.name == "PB_ENABLED":
            known = conditions(self.isa).get(arguments[0])
            if known is None:
                raise ExtractError(f"cannot tell whether {arguments[0]} is defined: use #ifdef")
            return f"{known:d} /* {arguments[0]} */"
        names = macro.parameters or []
        values = dict(zip(names, arguments, strict=False))
        if "..." in names:
            values["__VA_ARGS__"] = ", ".join(arguments[len(names) - 1 :])

        def replacement(found: re.Match[str]) -> str:
            word = found[0]
            if "##" in word and word[0] not in "\"'":
                return re.sub(r"\s*##\s*", "", substitute(word, values))
            if word[0] == "#" and word[1:] in values:
                return json.dumps(values[word[1:]])
            return self.expand(values[word], self.expanded) if word in values else word

        return re.sub(rf"{LITERAL}|#?\w+(?:\s*##\s*\w+)*", replacement, macro.body)


def _mentions(code: str, names: set[str]) -> bool:
    return "PB_ENABLED" in code or not names.isdisjoint(tokens(code))


@cache
def preprocess(variant: Variant) -> Unit:
    preprocessor = _Preprocessor(variant)
    preprocessor.include(variant.source)
    return preprocessor.unit
