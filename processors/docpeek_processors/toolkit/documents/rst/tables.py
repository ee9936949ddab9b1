"""Tables that are written as a list or as comma-separated values."""

import csv
import dataclasses

from docutils import nodes, statemachine

from docpeek_processors.toolkit.documents.rst.model import Directive, element


def list_table(directive: Directive) -> list[nodes.Node]:
    body = directive.body()
    rows = body[0].children if len(body) == 1 and isinstance(body[0], nodes.bullet_list) else []
    if not rows or not all(_holds_one_list(row) for row in rows):
        return [*directive.label(directive.argument), *body]
    cells = [[list(cell.children) for cell in row.children[0].children] for row in rows]
    return _table(directive, cells, has_header=directive.options.get("header-rows", "0") != "0")


def csv_table(directive: Directive) -> list[nodes.Node]:
    def parsed(cell: str) -> list[nodes.Node]:
        lines = statemachine.StringList(cell.strip().split("\n"), "")
        return dataclasses.replace(directive, content=lines).body()

    options = directive.options
    if source := options.get("file") or options.get("url"):
        return [*directive.label(directive.argument), left_out(source)]
    delimiter = {"tab": "\t", "space": " "}.get(sign := options.get("delim") or ",", sign[0])
    lines = (f"{line}\n" for line in directive.content)
    rows = [
        *csv.reader([options.get("header", "")], skipinitialspace=True),
        *csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " "),
    ]
    cells = [list(map(parsed, row)) for row in rows if row]
    return _table(directive, cells, has_header=bool({"header", "header-rows"} & options.keys()))


def left_out(source: str) -> nodes.Node:
    return element("p", nodes.Text("[Not included: "), nodes.literal("", source), nodes.Text("]"))


def _holds_one_list(row: nodes.Node) -> bool:
    return len(row.children) == 1 and isinstance(row.children[0], nodes.bullet_list)


def _table(
    directive: Directive, cells: list[list[list[nodes.Node]]], *, has_header: bool
) -> list[nodes.Node]:
    rows = [nodes.row("", *(nodes.entry("", *cell) for cell in row)) for row in cells]
    head = [nodes.thead("", *rows[:1])] if has_header else []
    table = nodes.table("", *head, nodes.tbody("", *rows[len(head) :]))
    return [*directive.label(directive.argument), table]
