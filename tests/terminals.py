"""A command on a real pseudo-terminal, and the screen that a person would see there."""

import copy
import fcntl
import os
import select
import signal
import subprocess
import termios

import pyte

from helpers import COMMAND

_PATIENCE = 120  # seconds of silence after which a test fails, and does not hang
_ALTERNATE_SCREEN = 1049


class _Screen(pyte.Screen):
    """pyte's screen, with the alternate one that full-screen programs use."""

    main = None

    def set_mode(self, *modes, **options):
        if _ALTERNATE_SCREEN in modes:
            self.main = copy.deepcopy(dict(self.buffer)), copy.copy(self.cursor)
            self.erase_in_display(2)
        super().set_mode(*modes, **options)

    def reset_mode(self, *modes, **options):
        if _ALTERNATE_SCREEN in modes and self.main:
            self.buffer.clear()
            (lines, self.cursor), self.main = self.main, None
            self.buffer.update(lines)
        super().reset_mode(*modes, **options)


class Terminal:
    """A running command, whose controlling terminal the test reads and types on."""

    def __init__(self, *arguments, command=COMMAND, rows=60, columns=100, typed="", **variables):
        self._ours, theirs = os.openpty()
        self.screen, self.raw = _Screen(columns, rows), b""
        self._stream = pyte.ByteStream(self.screen)
        self.resize(rows, columns)
        self._mode = termios.tcgetattr(self._ours)
        self.press(typed)
        unset = "CI COLUMNS LINES LESS VISUAL EDITOR BROWSER DISPLAY WAYLAND_DISPLAY".split()
        inherited = {name: value for name, value in os.environ.items() if name not in unset}
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=inherited | {"TERM": "xterm-256color", "PAGER": ""} | variables,
            start_new_session=True,
            preexec_fn=_take_terminal,
        )
        os.close(theirs)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).strip("\n")

    @property
    def is_restored(self):
        """Whether the terminal is as the command found it."""
        is_plain = not (self.screen.main or self.screen.cursor.hidden)
        return is_plain and termios.tcgetattr(self._ours) == self._mode

    def resize(self, rows, columns):
        self.screen.resize(rows, columns)
        termios.tcsetwinsize(self._ours, (rows, columns))

    def press(self, keys):
        os.write(self._ours, keys.encode())
        return self

    def shows(self, *texts):
        """The screen, once it has all of these texts."""
        while not all(text in self.text for text in texts):
            assert self._read(), f"it ended without {texts}:\n{self.text}"
        return self.text

    def ends(self, status=0):
        """The screen, once the command has ended."""
        while self._read():
            pass
        assert self.process.wait() == status, self.text
        assert self.is_restored and b"Traceback" not in self.raw
        return self.text

    def close(self):
        """Hang up, and return the command's status."""
        if self._ours is not None:
            os.close(self._ours)
            self._ours = None
        return self.process.wait(_PATIENCE)

    def _read(self):
        assert select.select([self._ours], [], [], _PATIENCE)[0], f"it waits:\n{self.text}"
        try:
            chunk = os.read(self._ours, 65536)
        except OSError:
            return False
        self.raw += chunk
        self._stream.feed(chunk)
        return bool(chunk)


def _take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
