"""How time and memory grow with a folder of Markdown files. Linux only."""

import argparse
import random
import tempfile
from pathlib import Path

import kit

QUESTION, ANSWER = "where do barnacles cling", "page77.md"


def write_files(folder: Path, count: int) -> None:
    """Each has eight sections of random words from a real page. One has the answer too."""
    text = (kit.SITES / "python/library/os.html").read_text()
    words, choose = [word for word in text.split() if word.isalpha()], random.Random(0).choices
    for number in range(count):
        (path := folder / f"{number % 40}/page{number}.md").parent.mkdir(exist_ok=True)
        sections = (
            f"## Part {n}\n\n{' '.join(choose(words, k=60))}.\n\n```sh\nrun --part {n}\n```\n"
            for n in range(8)
        )
        ending = "Barnacles cling.\n" * (path.name == ANSWER)
        path.write_text("\n".join([f"# Page {number}\n", *sections, ending]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[2000, 20_000])
    for count in parser.parse_args().counts:
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), count)
            ask = ["query-content", folder, QUESTION]
            unindexed, indexed = kit.fresh_home(), kit.fresh_home()
            for name, arguments, env in (
                ("cold question", ask, unindexed),
                ("warm question", ask, unindexed),
                ("index", ["index", folder], indexed),
                ("indexed question", ask, indexed),
            ):
                seconds, memory = kit.measured([*kit.COMMAND, *arguments], env)
                print(f"{count:6} files, {name:17} {seconds:6.1f} s {memory:5.0f} MB", flush=True)
                assert ANSWER in kit.run(env, *ask).stdout


if __name__ == "__main__":
    main()
