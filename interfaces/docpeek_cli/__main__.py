"""Lets `python -m docpeek_cli` run the command line."""

from docpeek_cli import main

if __name__ == "__main__":
    main()
