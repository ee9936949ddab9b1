"""What a language needs to tell which names a project's own code uses."""

from docpeek.model.code import (
    EXPORTED,
    Binding,
    Call,
    Class,
    CodeSyntax,
    Expression,
    File,
    Function,
    Instance,
    Literal,
    Member,
    Mention,
    Module,
    Name,
    Scope,
)

__all__ = [
    "EXPORTED",
    "Binding",
    "Call",
    "Class",
    "CodeSyntax",
    "Expression",
    "File",
    "Function",
    "Instance",
    "Literal",
    "Member",
    "Mention",
    "Module",
    "Name",
    "Scope",
]
