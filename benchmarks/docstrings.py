"""How many of the docstrings that the interpreter has are shown in an extract.

Run it in a project whose .venv has the packages. The truth comes from importing them there: each
function and class that a public module offers, and each public method and property of those
classes, if it has a docstring and is not compiled. A docstring counts as shown if the extract has
its first line, and as shown whole if it has nine in ten of its lines too.
"""

import argparse
import asyncio
import json
import random
import re
import subprocess

import docpeek

PACKAGES = "django flask httpx matplotlib numpy pandas pydantic requests scipy sqlalchemy".split()
TRUTH = """
import functools, importlib, inspect, json, pkgutil, sys, warnings
warnings.simplefilter("ignore")
package, found, seen = sys.argv[1], {}, {}

def code_behind(value):
    value = getattr(value, "__func__", None) or getattr(value, "fget", None) or value
    return inspect.unwrap(value.func if isinstance(value, functools.cached_property) else value)

def add(name, value, text):
    code = code_behind(value)
    home = getattr(code, "__module__", None) or ""
    if id(value) in seen or home.partition(".")[0] != package:
        return False
    seen[id(value)] = value
    if inspect.isclass(code):  # only one that a class statement made is not compiled
        is_source = str(getattr(sys.modules.get(home), "__file__", "")).endswith(".py")
        has_cython = any("cython" in type(each).__name__ for each in vars(code).values())
        if has_cython or not (is_source and code.__flags__ & 1 << 9):
            return False
    elif not inspect.isfunction(code):
        return False
    # A dataclass or a named tuple without a docstring is given its signature for one.
    if isinstance(text, str) and text.strip() and not text.startswith(f"{code.__name__}("):
        found[name] = inspect.cleandoc(text)
    return True

def modules(path):
    try:
        module = importlib.import_module(path)
    except BaseException:
        return
    yield path, module
    for each in pkgutil.iter_modules(getattr(module, "__path__", ())):
        is_public = each.name.isidentifier() and each.name[0] != "_"
        if is_public and each.name not in ("tests", "testing", "conftest", "setup"):
            yield from modules(f"{path}.{each.name}")

for path, module in sorted(modules(package), key=lambda pair: pair[0].count(".")):
    for name in getattr(module, "__all__", dir(module)):
        try:
            value = getattr(module, name)
            is_own = hasattr(module, "__all__") or hasattr(module, "__path__")
            if name[0] == "_" or not (is_own or value.__module__ == path):
                continue
            if not (add(f"{path}.{name}", value, value.__doc__) and inspect.isclass(value)):
                continue
        except Exception:
            continue
        for short in (each for each in dir(value) if each[0] != "_"):
            try:
                member = inspect.getattr_static(value, short)
                got = getattr(value, short)
                # A descriptor may give a plain value even on its class, whose text is not its own.
                is_value = isinstance(got, (bool, int, str, dict, list, tuple, set, type(None)))
                text = inspect.getdoc(member if is_value else got)
                if not inspect.isclass(member):
                    add(f"{path}.{name}.{short}", member, text)
            except Exception:
                continue
print("\\n" + json.dumps(found))
"""


def letters(text):
    return re.sub(r"[\W_]", "", text.lower())


def extract(package, name):
    query = docpeek.query_content(f"installed:{package}", content_id=name, offline=True)
    try:
        result = asyncio.run(query)
    except docpeek.DocpeekError as error:
        return f"({error.code})"
    document = result.documents[0]
    return f"{document.signature}\n{document.content}\n{document.deprecated or ''}"


def judge(docstring, shown):
    """Return whether the docstring's first line is shown, and whether nearly all of it is."""
    # The directives and the boxes' titles that docpeek rewrites are left out.
    lines = [x for x in docstring.split("\n") if letters(x) and not re.search(r"\.\. |!!! ", x)]
    text, first = letters(shown), "".join(lines[:1])
    has_first = letters(first) in text
    return has_first, has_first and sum(letters(x) in text for x in lines) >= 0.9 * len(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", default=PACKAGES)
    parser.add_argument("--sample", type=int, default=500, help="objects of each package")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    shares = []
    for package in options.packages:
        printed = subprocess.check_output([".venv/bin/python", "-c", TRUTH, package], text=True)
        truth = json.loads(printed.splitlines()[-1])
        names = random.Random(0).sample(sorted(truth), min(options.sample, len(truth)))
        verdicts = []
        for name in sorted(names):
            shown = extract(package, name)
            verdicts.append(judge(truth[name], shown))
            if options.misses and not all(verdicts[-1]):
                kind = "in part" if verdicts[-1][0] else "missed"
                print(f"  {kind} {name}: {truth[name][:60]!r}, got {shown[-60:]!r}")
        shares.append([sum(column) / len(names) for column in zip(*verdicts, strict=True)])
        print(
            f"{package:12} {len(names):4} of {len(truth):5}  shown {{:.3f}}  whole {{:.3f}}".format(
                *shares[-1]
            ),
            flush=True,
        )
    means = (sum(column) / len(shares) for column in zip(*shares, strict=True))
    print("mean: shown {:.3f}  whole {:.3f}".format(*means))


if __name__ == "__main__":
    main()
