"""The command line. `main` prepares the process, and `application` runs the command."""

import gc
import sys

from docpeek_cli.stdout import OutputFailed, guard_stdout


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    # Start-up makes many objects and frees none, so looking for garbage then only costs time.
    gc.set_threshold(300_000)
    # httpx would load its own command line, and with it rich and pygments.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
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
