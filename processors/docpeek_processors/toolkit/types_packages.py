"""Naming the `@types` package, or twin, that declares the types of a JavaScript package."""


def twin_of(name: str) -> str:
    """Return the name of the `@types` package that would have a package's declarations."""
    return "@types/" + name.removeprefix("@").replace("/", "__")


def import_name(name: str) -> str:
    """Return the name by which code imports a package, or what an `@types` twin declares."""
    declared = name.removeprefix("@types/")
    return "@" + declared.replace("__", "/") if declared != name and "__" in name else declared
