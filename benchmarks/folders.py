"""How time and memory grow with a folder's files and a project's dependencies. Linux only."""

import argparse
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import kit

QUESTION, ANSWER = "where do barnacles cling", "page77"


def sentences() -> Callable[[int], str]:
    """A function that gives so many random words of a real page."""
    text = (kit.SITES / "python/library/os.html").read_text()
    words, choose = [word for word in text.split() if word.isalpha()], random.Random(0).choices
    return lambda count: f"{' '.join(choose(words, k=count))}."


def write_files(folder: Path, count: int) -> None:
    """Each has eight sections. One has the answer too."""
    sentence = sentences()
    for number in range(count):
        (path := folder / f"{number % 40}/page{number}.md").parent.mkdir(exist_ok=True)
        sections = (
            f"## Part {n}\n\n{sentence(60)}\n\n```sh\nrun --part {n}\n```\n" for n in range(8)
        )
        ending = "Barnacles cling.\n" * (path.stem == ANSWER)
        path.write_text("\n".join([f"# Page {number}\n", *sections, ending]))


def write_project(folder: Path, count: int) -> None:
    """Each dependency has 25 modules of 40 functions. One module has the answer too."""
    sentence, packages = sentences(), folder / ".venv/lib/python3.11/site-packages"
    files = {folder / ".git/HEAD": "", folder / ".venv/pyvenv.cfg": ""}
    files[folder / "requirements.txt"] = "\n".join(f"kit{n}" for n in range(count))
    for number in range(count * 25):
        name, module = f"kit{number // 25}", f"page{number}"
        texts = [sentence(30) for _ in range(40)] + ["Barnacles cling."] * (module == ANSWER)
        code = (f'def step{n}(a, b=1):\n    """{text}"""\n' for n, text in enumerate(texts))
        files[packages / name / f"{module}.py"] = "\n".join(code)
        files[packages / name / "__init__.py"] = ""
        files[packages / f"{name}-1.dist-info/METADATA"] = f"Name: {name}\nVersion: 1\n"
        files[packages / f"{name}-1.dist-info/RECORD"] = f"{name}/__init__.py,,\n"
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def report(size: str, folder: Path, ask: list[str], *, stores: bool) -> None:
    unindexed, indexed = kit.fresh_home(), kit.fresh_home()
    steps = [("cold question", ask, unindexed), ("warm question", ask, unindexed)]
    steps += [("index", ["index", "."], indexed), ("indexed question", ask, indexed)] * stores
    for name, arguments, env in steps:
        seconds, memory = kit.measured([*kit.COMMAND, *arguments], env, folder)
        print(f"{size:>16}, {name:17} {seconds:6.1f} s {memory:5.0f} MB", flush=True)
        answer = kit.run(env, *ask, cwd=folder).stdout
        assert ANSWER in answer and "not indexed yet" not in answer, answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", nargs="*", type=int, default=[2000, 20_000])
    parser.add_argument("--dependencies", nargs="*", type=int, default=[4, 40])
    options = parser.parse_args()
    for count in options.files:
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), count)
            report(f"{count} files", Path(folder), ["search", ".", QUESTION], stores=True)
    for count in options.dependencies:
        with tempfile.TemporaryDirectory() as folder:
            write_project(Path(folder), count)
            report(f"{count} dependencies", Path(folder), ["ask", QUESTION], stores=False)


if __name__ == "__main__":
    main()
