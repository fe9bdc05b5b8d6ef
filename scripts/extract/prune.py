"""Drops the items that the wanted functions do not reach."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ctext import Item


class _Scope:
    """Finds the definitions that an item can see, with each enumerator as an item of its own."""

    def __init__(self, items: list[Item]) -> None:
        self.place: dict[Item, int] = {}
        self.definitions: dict[str, list[Item]] = defaultdict(list)
        self.undefined_by: dict[Item, Item] = {}
        self.counts_from: dict[Item, Item] = {}  # for an enumerator that is given no value
        for item in items:
            for before, part in zip(
                [None, *item.enumerators], item.enumerators or [item], strict=False
            ):
                self.place[part] = len(self.place)
                if before and "=" not in part.tokens:
                    self.counts_from[part] = before
                for name in part.defines:
                    self.definitions[name].append(part)
            if item.directive == "undef":
                for macro in self.definitions[item.tokens[2]]:
                    self.undefined_by.setdefault(macro, item)

    def needs(self, item: Item) -> Iterator[Item]:
        if item in self.counts_from:
            yield self.counts_from[item]
        for name in item.uses:
            for definition in self.definitions.get(name, []):
                if name in item.defines and name not in item.macros:
                    yield definition  # a prototype needs its function
                elif self.sees(item, definition, name):
                    yield definition

    def sees(self, item: Item, definition: Item, name: str) -> bool:
        if definition.is_function and name in item.variables and name not in definition.macros:
            return False
        if item.macros and item.directive:
            return True  # a macro's body is read where it is used
        end = self.undefined_by.get(definition)
        here = self.place[item]
        return self.place[definition] < here and (not end or here < self.place[end])

    def reach(self, roots: list[Item]) -> set[Item]:
        reached, waiting = set(roots), list(roots)
        while waiting:
            found = set(self.needs(waiting.pop())) - reached
            reached |= found
            waiting += found
        return reached


def prune(items: list[Item], wanted: set[str]) -> list[Item]:
    scope = _Scope(items)
    # A directive that defines nothing, such as a #pragma, may matter to anything after it.
    kept = scope.reach(
        [
            item
            for item in items
            if item.defines & wanted or (item.directive not in ("", "undef") and not item.defines)
        ]
    )
    kept |= {scope.undefined_by[macro] for macro in kept & scope.undefined_by.keys()}
    for item in items:
        if item.tokens[0] == "_Static_assert":
            needed = set(scope.needs(item))
            if needed and needed <= kept:
                kept.add(item)

    pruned: list[Item] = []
    dropped: Item | None = None  # the last, with the lead that its paragraph has not yet shown
    for item in items:
        members = [member for member in item.enumerators if member in kept]
        lead = item.lead
        if dropped and "\n\n" not in lead and item.origin == dropped.origin:
            # A comment is about the run of like items under it, so it outlives the first of them.
            alike = (
                not lead.strip() and item.tokens[:2] == dropped.tokens[:2] and not item.is_function
            )
            lead = dropped.lead if alike else "\n" * ("\n\n" in dropped.lead) + lead
        shown = item if lead == item.lead else replace(item, lead=lead)
        if members:
            pruned.append(replace(item.with_enumerators(members), lead=lead))
        elif item in kept:
            pruned.append(shown)
        dropped = None if members or item in kept else shown
    return pruned
