"""npm's notation for repositories, `@types` twins and ranges. Cargo's ranges are a variant."""

import re

from docpeek.plugin.packages import VersionRange


def semver_range(text: str) -> VersionRange:
    """Return the range of a text such as `^1.2 || >=3`. A tag such as `next` admits any version."""

    def contains(version: str) -> bool:
        import nodesemver

        # A site may state only `4.2`, and a prerelease counts as the release that it leads to.
        numbers = re.findall(r"\d+", re.sub(r"[^\d.].*", "", version.removeprefix("v")))
        release = ".".join([*map(str, map(int, numbers)), "0", "0", "0"][:3])
        is_tag = nodesemver.valid_range(text, False) is None
        return is_tag or any(nodesemver.satisfies(each, text) for each in (version, release))

    return VersionRange(text, contains)


def with_forge(address: str) -> str:
    """Return an address, with `github:` before it if it is only `owner/name`."""
    return re.sub(r"^(?=\w[\w.-]*/[\w.-]+(#|$))", "github:", address.strip())


def twin_of(name: str) -> str:
    """Return the name of the `@types` package that would have a package's declarations."""
    return "@types/" + name.removeprefix("@").replace("/", "__")


def import_name(name: str) -> str:
    """Return the name by which code imports a package, or what an `@types` twin declares."""
    declared = name.removeprefix("@types/")
    return "@" + declared.replace("__", "/") if declared != name and "__" in name else declared
