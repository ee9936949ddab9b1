"""The command line. `main` prepares the process, and `application` runs the command."""

import gc
import importlib
import sys
import types

from docpeek_cli.stdout import OutputFailed, guard_stdout


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    # Start-up makes many objects and frees none, so looking for garbage then only costs time.
    gc.set_threshold(300_000)
    # httpx would load its own command line, and with it rich and pygments.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    # bs4 loads this for its selectors, which would take a tenth of a cold query.
    _defer_import("soupsieve")
    guard_stdout()
    try:
        from docpeek_cli.application import run

        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except OutputFailed as error:
        print(f"Error: {error}", file=sys.stderr)
        status = 1
    gc.freeze()  # or Python would search everything for garbage as it exits
    sys.exit(status)


def _defer_import(name: str) -> None:
    """Make `import name` load nothing until an attribute of that module is used."""

    def look_up(attribute: str) -> object:
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]
        return getattr(importlib.import_module(name), attribute)

    stand_in = sys.modules.setdefault(name, types.ModuleType(name))
    vars(stand_in).setdefault("__getattr__", look_up)
