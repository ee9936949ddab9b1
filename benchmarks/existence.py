"""What exact mode says of the standard library's real names, and of invented ones, from the manual.

Run it with the Python whose manual is asked. The truth is `dir()` of each module that the manual
lists and of the classes in it, without the names that start with an underscore.
"""

import argparse
import asyncio
import importlib
import inspect
import random
import warnings
from collections import Counter

import docpeek
import kit

BATCH = 200
NOT_LIBRARY = ("test", "_", "idlelib", "turtledemo")  # importing these runs or opens things
WORDS = "explode frobnicate fetch_all to_json from_dict QuickReader make_default is_valid".split()


def public(item) -> list[str]:
    return [name for name in dir(item) if not name.startswith("_")]


def modules() -> dict:
    warnings.simplefilter("ignore")
    found = {}
    for name, role, _ in kit.inventory("python"):
        if role == "py:module" and not name.startswith(NOT_LIBRARY):
            try:
                found[name] = importlib.import_module(name)
            except ImportError:  # it is for another system
                continue
    return found


def is_exported(module, name: str) -> bool:
    """Whether the module offers the name, and does not merely use it."""
    if hasattr(module, "__all__"):
        return name in module.__all__
    value, package = getattr(module, name, None), module.__name__.partition(".")[0]
    is_defined = inspect.isclass(value) or inspect.isroutine(value)
    home = (is_defined and getattr(value, "__module__", None)) or package
    return not inspect.ismodule(value) and home.lstrip("_").startswith(package)


def real_names(library: dict) -> dict[str, list[str]]:
    groups = {"exported": [], "members of exported": [], "others": [], "members of others": []}
    for path, module in library.items():
        for name in public(module):
            group = "exported" if is_exported(module, name) else "others"
            groups[group].append(f"{path}.{name}")
            if inspect.isclass(value := getattr(module, name, None)):
                groups[f"members of {group}"] += [f"{path}.{name}.{m}" for m in public(value)]
    return groups


def invented_names(library: dict, exported: list[str]) -> dict[str, list[str]]:
    """A module gets as many of each kind as it has real names, so that it counts as it is used."""
    chance = random.Random(0)
    real = [name.rpartition(".")[::2] for name in chance.sample(exported, 1500)]
    functions = [short for _, short in real if short.islower()]
    groups = {
        "made up": [(path, chance.choice(WORDS)) for path, _ in real],
        "misspelt": [(path, short + short[-1]) for path, short in real if not short.isupper()],
        "from another module": [(path, chance.choice(functions)) for path, _ in real],
        "one in each module": [(path, WORDS[0]) for path in library],
    }
    return {
        kind: [f"{path}.{short}" for path, short in pairs if not hasattr(library[path], short)]
        for kind, pairs in groups.items()
    }


async def answers(location: str, names: list[str]) -> dict[str, bool | None]:
    found = {}
    for start in range(0, len(names), BATCH):
        batch = names[start : start + BATCH]
        result = await docpeek.query_inventory(location, batch, match_mode="exact")
        found |= {check.name: check.exists for check in result.checks}
    return found


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--location", default=str(kit.SITES / "python"))
    parser.add_argument("--show", type=int, default=0, help="how many denials of real names")
    options = parser.parse_args()
    library = modules()
    real = real_names(library)
    print(f"{'':32}{'names':>7}{'true':>8}{'null':>8}{'false':>8}")
    for kind, groups in (("real", real), ("invented", invented_names(library, real["exported"]))):
        for group, names in groups.items():
            found = await answers(options.location, names)
            counts = Counter(found[name] for name in names)
            cells = "".join(f"{counts[answer]:8,}" for answer in (True, None, False))
            print(f"{kind + ', ' + group:32}{len(names):7,}{cells}", flush=True)
            wrong = [name for name in names if found[name] is (kind != "real")]
            if options.show:
                print("  ", *wrong[: options.show])


if __name__ == "__main__":
    asyncio.run(main())
