"""Splits C into its top-level items, and tells which names each defines and uses."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

COLUMNS = 100
COMMENT = r"//[^\n]*|/\*(?s:.*?)\*/"
LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
TOKEN = re.compile(rf"{COMMENT}|{LITERAL}|\w+|->|##|[=!<>]=|[^\s\\]")
TOKEN_OR_DIRECTIVE = re.compile(rf"(?m)^[ \t]*#(?:\\\n|{COMMENT}|{LITERAL}|.)*|{TOKEN.pattern}")
LEAD = re.compile(rf"(?:\s+|{COMMENT})*")
TRAILING_COMMENT = re.compile(rf"(?:[ \t]*(?:{COMMENT}))?")
DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
ATTRIBUTES = {"__attribute__", "_Alignas", "alignas", "__typeof__"}
BEFORE_EXPRESSION = {"return", "else", "sizeof", "case", "do"}


def is_comment(token: str) -> bool:
    return token.startswith(("//", "/*"))


@cache
def tokens(code: str) -> tuple[str, ...]:
    return tuple(token for token in TOKEN.findall(code) if not is_comment(token))


def cut_at_commas(code: str, start: int) -> tuple[list[str], int]:
    """The pieces between the bracket at `start` and its partner, and where that partner ends."""
    pieces, depth, first = [], 0, start + 1
    for token in TOKEN.finditer(code, start):
        depth += DEPTH.get(token[0], 0)
        if depth == 0 or (depth == 1 and token[0] == ","):
            pieces.append(code[first : token.start()])
            first = token.end()
        if depth == 0:
            break
    return pieces, first


def substitute(code: str, replacements: Mapping[str, str]) -> str:
    """Replaces whole tokens, and so nothing in a comment or a string."""
    return TOKEN.sub(lambda token: replacements.get(token[0], token[0]), code)


def fill_call(head: str, arguments: list[str], tail: str, columns: int = COLUMNS) -> str:
    """Lays out `head(arguments)tail` as clang-format would."""
    words = [" ".join(argument.split()) + "," for argument in arguments]
    words[-1] = f"{words[-1][:-1]}){tail}"
    lines = [f"{head}({words[0]}"]
    for word in words[1:]:
        if len(lines[-1]) + len(word) < columns:
            lines[-1] += f" {word}"
        else:
            lines.append(" " * (len(head) + 1) + word)
    return "\n".join(lines)


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: list[str] | None
    body: str


@dataclass(frozen=True, eq=False)
class Item:
    """A declaration, a function, a directive, or everything from an #if to its #endif."""

    origin: str  # its file, within kernels/
    lead: str  # the comments and the space before it
    code: str

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return tokens(self.code)

    @cached_property
    def directive(self) -> str:
        return self.tokens[1] if self.tokens[0] == "#" else ""

    @cached_property
    def macro(self) -> Macro | None:
        found = re.match(r"(?s)#\s*define\s+(\w+)(?:\((.*?)\))?(.*)", self.code)
        if not found:
            return None
        parameters = None if found[2] is None else re.findall(r"\w+|\.\.\.", found[2])
        body = textwrap.dedent(re.sub(r"[ \t]*\\\n", "\n", found[3])).strip()
        return Macro(found[1], parameters, body)

    @cached_property
    def is_function(self) -> bool:
        return not self.directive and self.tokens[-1] == "}"

    @cached_property
    def enumerators(self) -> list["Item"]:
        """The members of an enum that has no name: each can be dropped alone."""
        if self.tokens[:2] != ("enum", "{") or self.tokens[-2:] != ("}", ";"):
            return []
        members: list[Item] = []
        for piece in cut_at_commas(self.code, self.code.index("{"))[0]:
            remark = _end_of(TRAILING_COMMENT, piece, 0) if members else 0
            if remark:
                members[-1] = replace(members[-1], code=members[-1].code + piece[:remark])
            start = _end_of(LEAD, piece, remark)
            if piece[start:]:
                code = piece[start:].rstrip()
                end = max(t.end() for t in TOKEN.finditer(code) if not is_comment(t[0]))
                members.append(Item(self.origin, piece[remark:start], f"{code[:end]},{code[end:]}"))
        return members

    def with_enumerators(self, members: list["Item"]) -> "Item":
        if members == self.enumerators:
            return self
        text = "".join(member.lead + member.code for member in members)
        line = f"enum {{ {' '.join(text.split()).rstrip(',')} }};"
        fits = len(line) <= COLUMNS and not re.search(COMMENT, text)
        return replace(self, code=line if fits else f"enum {{{text}\n}};")

    @cached_property
    def macros(self) -> frozenset[str]:
        """The macros that are still defined after it, even by a line inside a function."""
        return frozenset(self._named_by("define") - self._named_by("undef"))

    @cached_property
    def defines(self) -> frozenset[str]:
        if self.directive.startswith("if"):
            branches = re.sub(r"(?m)^\s*#\s*(if|el|endif).*", "", self.code)
            return frozenset(name for item in split(branches, "") for name in item.defines)
        if self.directive or self.tokens[0] == "_Static_assert":
            return self.macros
        if self.tokens[-1] == ",":
            return frozenset(self.tokens[:1])
        return self.macros | frozenset(_declared(self.tokens))

    @cached_property
    def uses(self) -> frozenset[str]:
        names = {name for _, name, _ in self._names()} - self._named_by("define")
        return frozenset(names - set(self.macro.parameters or [] if self.macro else []))

    @cached_property
    def variables(self) -> frozenset[str]:
        """Names that it treats as no function can be treated, so that none of them means one."""
        called = {name for _, name, after in self._names() if after == "("}
        return frozenset(
            name
            for before, name, after in self._names()
            if name not in called
            and not self.macro
            and (after in ("=", "[") or before == "*" or _is_type(before))
        )

    def _names(self) -> Iterator[tuple[str, str, str]]:
        """Each identifier but a struct's member, between its neighbours."""
        # The word after a directive inside a function does not continue that directive's line.
        words = tokens(re.sub(r"(?m)^([ \t]*#.*[^\\\n])$", r"\1\n;", self.code))
        for before, name, after in zip(("", *words), words, (*words[1:], ""), strict=False):
            if name.isidentifier() and before not in (".", "->"):
                yield before, name, after

    def _named_by(self, directive: str) -> set[str]:
        return set(re.findall(rf"(?m)^\s*#\s*{directive}\s+(\w+)", self.code))

    def renamed(self, names: Mapping[str, str]) -> "Item":
        """A struct's members keep their names."""
        if names.keys().isdisjoint(self.tokens):
            return self
        code, end, before, in_struct = "", 0, "", self.tokens[:2] == ("typedef", "struct")
        for token in TOKEN.finditer(self.code):
            after = self.code[token.end() :].lstrip()[:1]
            declared = in_struct and before != "}" and after in ";,[)" and before not in "[("
            if token[0] in names and before not in (".", "->") and not declared:
                code, end = code + self.code[end : token.start()] + names[token[0]], token.end()
            before = token[0]
        item = replace(self, code=code + self.code[end:])
        return item.with_head(item.head) if self.is_function and item.head != self.head else item

    @property
    def head(self) -> str:
        """A function's text up to its parameters."""
        return self.code[: self._parameters_start]

    @property
    def parameters(self) -> list[str]:
        return cut_at_commas(self.code, self._parameters_start)[0]

    def with_head(self, head: str) -> "Item":
        parameters, end = cut_at_commas(self.code, self._parameters_start)
        if re.search(COMMENT, "".join(parameters)):
            return replace(self, code=head + self.code[self._parameters_start :])
        tail, newline, body = self.code[end:].partition("\n")
        return replace(self, code=fill_call(head, parameters, tail) + newline + body)

    @cached_property
    def _parameters_start(self) -> int:
        name = next(_declared(self.tokens))
        return _end_of(re.compile(rf"(?s).*?\b{name}\s*(?=\()"), self.code, 0)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _is_type(word: str) -> bool:
    return word.isidentifier() and word not in BEFORE_EXPRESSION


def _declared(words: tuple[str, ...]) -> Iterator[str]:
    """The names of a declaration: its declarators, its tag and its enumerators."""
    depth, named, in_enum = 0, False, False
    for at, word in enumerate(words):
        before, after = words[at - 1] if at else "", words[at + 1 : at + 4]
        if depth == 0 and not named and word.isidentifier() and word not in ATTRIBUTES and after:
            if before in ("struct", "union", "enum"):
                if after[0] in "{;":
                    yield word
            elif after[:2] == ("(", "*"):
                named = True
                yield next(name for name in words[at + 3 :] if name != "const")
            elif after[0] in "([=,;" or (after[0] == "__attribute__" and _is_last(words, at + 1)):
                named = True
                yield word
        elif depth == 1 and in_enum and before in "{," and word.isidentifier():
            yield word
        if depth == 0:
            named = named and word != ","
            in_enum = "enum" in words[max(at - 2, 0) : at] and word == "{"
        depth += DEPTH.get(word, 0)


def _is_last(words: tuple[str, ...], attribute: int) -> bool:
    """Whether this attribute follows the declared name, rather than coming among its types."""
    depth = 0
    for at in range(attribute + 1, len(words) - 1):
        depth += DEPTH.get(words[at], 0)
        if depth == 0:
            return words[at + 1] in "=,;"
    return False


def split(text: str, origin: str) -> list[Item]:
    items: list[Item] = []
    end, start, depth, conditions = 0, -1, 0, 0
    before, assigns, in_function = "", False, False
    for token in TOKEN_OR_DIRECTIVE.finditer(text):
        word = token[0].strip()
        if is_comment(word):
            continue
        if start < 0:
            start, assigns, in_function = token.end() - len(token[0].lstrip()), False, False
        if text[start] == "#":
            conditions += bool(re.match(r"#\s*if", word)) - bool(re.match(r"#\s*endif", word))
            done = conditions == 0
        else:
            if depth == 0:
                assigns |= word == "="
                in_function |= word == "{" and before == ")" and not assigns
            depth += DEPTH.get(word, 0)
            done = depth == 0 and word == ("}" if in_function else ";")
        before = word
        if done:
            stop = _end_of(TRAILING_COMMENT, text, token.end())
            if word != ";" or start < token.start():
                items.append(Item(origin, text[end:start], text[start:stop]))
            end, start = stop, -1
    if start >= 0:
        items.append(Item(origin, text[end:start], text[start:].rstrip()))
    return items
