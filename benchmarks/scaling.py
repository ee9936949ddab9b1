"""How time and memory grow with an inventory: pandas' entries, repeated under other names."""

import tempfile
import zlib
from pathlib import Path

import kit


def main() -> None:
    *header, packed = (kit.SITES / "pandas/objects.inv").read_bytes().split(b"\n", 4)
    lines = zlib.decompress(packed).splitlines(keepends=True)
    for times in (1, 3, 10):
        body = b"".join(b"copy%d.%s" % (copy, line) for copy in range(times) for line in lines)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "objects.inv").write_bytes(b"\n".join([*header, zlib.compress(body)]))
            command, env = [*kit.COMMAND, "query-inventory", folder, "read_csv"], kit.fresh_home()
            (cold, memory), (warm, _) = kit.measured(command, env), kit.measured(command, env)
        print(
            f"{len(lines) * times:7} entries: cold {cold:.2f} s, {memory:.0f} MB; warm {warm:.2f} s"
        )


if __name__ == "__main__":
    main()
