"""How often exact mode confirms or denies the names of installed packages.

Run it in a project whose .venv has the packages. The truth comes from importing them there: `dir()`
of each public module and of the classes in it, without the names that start with an underscore.
"""

import argparse
import asyncio
import json
import random
import subprocess
from collections import Counter

from existence import WORDS, answers

PACKAGES = ["fastapi", "pydantic", "httpx", "sqlalchemy", "polars"]
TRUTH = """
import importlib, inspect, json, pkgutil, sys, warnings
warnings.simplefilter("ignore")
def public(item): return [name for name in dir(item) if name[0] != "_"]
top = importlib.import_module(sys.argv[1])
found = {"top": [], "members": [], "in modules": []}
inner = (each.name for each in pkgutil.walk_packages(top.__path__, top.__name__ + "."))
for path in [top.__name__, *(p for p in inner if "._" not in p and ".test" not in p)]:
    try:
        module = importlib.import_module(path)
    except Exception:
        continue
    for name in public(module):
        try:
            value = getattr(module, name)
        except Exception:
            continue
        found["top" if module is top else "in modules"].append(f"{path}.{name}")
        if module is top and inspect.isclass(value):
            found["members"] += [f"{path}.{name}.{member}" for member in public(value)]
print(json.dumps(found))
"""


def groups_of(package: str) -> dict[str, list[str]]:
    done = subprocess.run(
        [".venv/bin/python", "-c", TRUTH, package], capture_output=True, check=True
    )
    real = json.loads(done.stdout.splitlines()[-1])
    known = {name for names in real.values() for name in names}
    owners = sorted({name.rpartition(".")[0] for name in known})
    invented = (f"{owner}.{word}" for owner in owners for word in WORDS)
    return real | {"invented": [name for name in invented if name not in known]}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", default=PACKAGES)
    parser.add_argument("--each", type=int, default=40, help="names for each package and group")
    parser.add_argument("--show", action="store_true", help="list the real names not confirmed")
    options, chance = parser.parse_args(), random.Random(0)
    counts: dict[str, Counter] = {}
    for package in options.packages:
        for group, names in groups_of(package).items():
            sample = chance.sample(names, min(options.each, len(names)))
            found = await answers(f"installed:{package}", sample) if sample else {}
            counts.setdefault(group, Counter()).update(found.values())
            for name, answer in found.items() if options.show else ():
                if answer is True if group == "invented" else not answer:
                    print(f"  {group}: {name} {answer}")
    print(f"{'':12}{'names':>7}{'true':>7}{'null':>7}{'false':>7}")
    for group, count in counts.items():
        cells = "".join(f"{count[answer]:7,}" for answer in (True, None, False))
        print(f"{group:12}{count.total():7,}{cells}")


if __name__ == "__main__":
    asyncio.run(main())
