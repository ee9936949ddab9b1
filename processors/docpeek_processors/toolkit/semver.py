"""Ranges of semantic versions, in the notation of npm, which Cargo's is a variant of."""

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
