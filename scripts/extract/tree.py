"""What kernels/ holds: its ISAs, formats and variants, found as kernels.mk finds them."""

import os
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ROOT / "kernels"


class ExtractError(Exception):
    """Why a kernel cannot be extracted, in words for the user."""


@dataclass(frozen=True)
class Isa:
    name: str
    architecture: str
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Variant:
    format: str
    name: str
    isa: Isa
    source: str

    @property
    def technique(self) -> str:
        return self.name.partition("_")[2]

    def symbol(self, op: str) -> str:
        return f"pb_{self.format}_{op}_{self.name}"


@cache
def read(path: str) -> str:
    return (KERNELS / path).read_text(encoding="utf-8")


@cache
def isas() -> dict[str, Isa]:
    table: dict[str, Isa] = {}
    rows = re.findall(
        r'(?m)^ *ISA\((\w+), *(\w+),[^,]*,[^,]*, *(\w+), *"(.*)"\)', read("library/isas.h")
    )
    for name, architecture, parent, flags in rows:
        inherited = table[parent].flags if parent in table else ()
        table[name] = Isa(name, architecture, (*inherited, *flags.split()))
    return table


@cache
def conditions(isa: Isa) -> dict[str, bool]:
    """Whether each macro that tells ISAs apart is defined. Scalar code comes out portable."""
    known = {}
    for other in isas().values():
        known[f"PB_ISA_{other.name}"] = other == isa
        known[f"__{other.architecture}__"] = other.architecture == isa.architecture
        known |= {flag[2:]: flag in isa.flags for flag in other.flags if flag.startswith("-D")}
    enabled = set(re.findall(r"(?:-m|\+)(\w+)", " ".join(isa.flags)))
    if isa.architecture == "aarch64":
        enabled.add("neon")  # it needs no flag
    features = re.findall(r'(?m)^ *(?:X86|ARM)\(\w+, *"(\w+)", *(\w+)', read("library/isas.h"))
    return known | {macro: feature in enabled for feature, macro in features}


@cache
def folders() -> dict[str, str]:
    """The folder of each format."""
    found: dict[str, str] = {}
    for path in sorted(KERNELS.glob("*/format.c")):
        names = [path.parent.name]
        if path.with_name("formats.mk").exists():
            query = f"names: ; @echo $(FORMATS_{names[0]})"
            names = run("make", "-sf", str(path.with_name("formats.mk")), "--eval", query).split()
        found |= dict.fromkeys(names, path.parent.name)
    return found


@cache
def variants(format_name: str) -> dict[str, Variant]:
    found = {}
    for path in sorted((KERNELS / folders()[format_name]).glob("*_*.c")):
        source = str(path.relative_to(KERNELS))
        also = re.findall(r"(?m)^PB_ALSO_BUILD_FOR\((.*)\)", read(source))
        for named in [path.stem, *re.findall(r"\w+", " ".join(also))]:
            prefix, _, technique = named.partition("_")
            for isa in isas().values():
                if prefix == ("auto" if isa.name.startswith("auto") else isa.name):
                    name = f"{isa.name}_{technique or path.stem.partition('_')[2]}"
                    found[name] = Variant(format_name, name, isa, source)
    return found


def run(*command: str, text: str = "") -> str:
    """Runs a program with no shell, and away from the options of a calling make."""
    environment = {"PATH": os.environ.get("PATH", os.defpath)}
    try:
        done = subprocess.run(
            command, input=text, capture_output=True, encoding="utf-8", env=environment, check=False
        )
    except FileNotFoundError:
        raise ExtractError(f"{command[0]} is not installed") from None
    if done.returncode:
        raise ExtractError(done.stderr.strip())
    return done.stdout
