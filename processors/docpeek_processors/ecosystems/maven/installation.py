"""The user's Java: Maven's settings, the jars that Maven and Gradle have kept, and the JDK."""

import os
import re
import shutil
from os.path import isfile
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from docpeek.plugin import lazy_pattern
from docpeek.plugin.packages import (
    PackageContext,
    UnresolvedName,
    client_failure,
    find_program,
    lazy,
    public_url,
    read_text,
)
from docpeek_processors.ecosystems.maven.poms import read_xml
from docpeek_processors.toolkit.package_sources import missing_client, status_in

CLASSIFIERS = ("-sources", "-javadoc", "")  # of a library's jars, from the one that says the most
_PART = lazy_pattern(r"\w[\w.+-]*")  # of a library's coordinates
_ABSENT = (
    r"Could not find artifact|was not found in|Failed to resolve version|No versions available"
)


class Installation:
    """What Maven and Gradle keep, found without running either."""

    def __init__(self, context: PackageContext) -> None:
        self._context = context
        self._gradle = Path(os.environ.get("GRADLE_USER_HOME") or Path.home() / ".gradle")

    @lazy
    def mirrors(self) -> str:
        """The addresses of the repositories that the user's settings name."""
        return " ".join((each.text or "").strip() for each in self._settings.iter("url"))

    @property
    def active_profiles(self) -> list[str]:
        """The profiles that the user's settings choose for every build."""
        return [(each.text or "").strip() for each in self._settings.iter("activeProfile")]

    def versions_of(self, name: str) -> list[str]:
        """Return the versions of a library of which a jar has been downloaded."""
        folders = (each for top in self._folders_of(name) for each in top.glob("*/"))
        return [v for v in dict.fromkeys(each.name for each in folders) if self.jars_of(name, v)]

    def jars_of(self, name: str, version: str) -> list[Path]:
        return list(filter(None, (self.file_of(name, version, f"{e}.jar") for e in CLASSIFIERS)))

    def file_of(self, name: str, version: str, ending: str) -> Path | None:
        """Return one of a release's files. Gradle keeps each in a folder named after its hash."""
        tops = self._folders_of(name) if _PART.fullmatch(version) else ()
        file = f"{name.partition(':')[2]}-{version}{ending}"
        found = (
            e for top in tops for e in (top / version / file, *top.glob(f"{version}/*/{file}"))
        )
        return next(filter(isfile, found), None)

    def download(self, name: str, version: str, scratch: Path, target: Path) -> str:
        """Copy a library's classes and its sources, or else its Javadoc. Return its version."""
        subject, (_, artifact) = f"{name} {version}", name.split(":")
        if not (mvn := find_program("mvn")):
            raise missing_client("mvn", "Maven", subject)
        (scratch / ".mvn").mkdir()  # so that Maven looks no higher for extensions to load
        command = [str(mvn), "-B", "-q", *self._without_logins(scratch), "dependency:copy"]
        environment = os.environ | {"MAVEN_BASEDIR": str(scratch)}

        def copied(classifier: str) -> Path | None:
            folder, wanted = scratch / f"jar{classifier}", f"{name}:{version}:jar:{classifier[1:]}"
            options = [f"-Dartifact={wanted.rstrip(':')}", f"-DoutputDirectory={folder}"]
            output = self._context.run("mvn", [*command, *options], environment, scratch, subject)
            said = re.sub(r"\x1b\[[\d;]*m", "", output.printed + output.errors)
            if output.has_failed and not (re.search(_ABSENT, said) and f"{name}:" in said):
                status = status_in(r"(?i)status(?: code)?: ([45]\d\d)", said)
                raise client_failure("mvn", subject, said, status)
            if jar := next(folder.glob("*.jar"), None):
                shutil.copy(jar, target / f"library{classifier}.jar")
            return jar

        if not (classes := copied("")):
            raise UnresolvedName(
                f"mvn finds no jar of {subject}. Check the name and the version.", name
            )
        version = classes.stem.removeprefix(f"{artifact}-")
        any(map(copied, CLASSIFIERS[:2]))
        return version

    @lazy
    def _settings(self) -> Element:
        file = Path.home() / ".m2/settings.xml"
        return read_xml(file) if isfile(file) else Element("settings")

    @lazy
    def _repository(self) -> Path:
        options = " ".join(os.environ.get(each, "") for each in ("MAVEN_ARGS", "MAVEN_OPTS"))
        given = re.search(r"-Dmaven\.repo\.local=(\S+)", options)
        stated = given[1] if given else (self._settings.findtext("localRepository") or "").strip()
        stated = stated.replace("${user.home}", "~").replace("${env.", "${")
        return Path(os.path.expandvars(stated) or "~/.m2/repository").expanduser()

    def _folders_of(self, name: str) -> list[Path]:
        group, _, artifact = name.partition(":")
        if not (_PART.fullmatch(group) and _PART.fullmatch(artifact)):
            return []
        in_maven = self._repository.joinpath(*group.split("."), artifact)
        return [in_maven, self._gradle / "caches/modules-2/files-2.1" / group / artifact]

    def _without_logins(self, scratch: Path) -> list[str]:
        """Return the options that leave a shared server's Maven only the user's mirrors."""
        if self._context.may_use_logins:
            return []
        mirrors = SubElement(settings := Element("settings"), "mirrors")
        for number, each in enumerate(self._settings.iterfind("mirrors/mirror")):
            mirror, url = SubElement(mirrors, "mirror"), (each.findtext("url") or "").strip()
            SubElement(mirror, "id").text = f"m{number}"
            SubElement(mirror, "url").text = public_url(url)
            SubElement(mirror, "mirrorOf").text = each.findtext("mirrorOf")
        (file := scratch / "settings.xml").write_bytes(tostring(settings))
        return ["-s", str(file), "-gs", str(file), f"-Dmaven.repo.local={scratch / 'repository'}"]


def jdk_files() -> list[Path]:
    """Return the JDK's sources, or else the class files of its modules."""
    for home in _jdk_homes():
        sources = [file for each in ("lib/src.zip", "src.zip") if isfile(file := home / each)]
        if found := sources or sorted(home.glob("jmods/java.*.jmod")):
            return found
    return []


def jdk_version() -> str:
    """Return the version of the JDK that Maven runs on, or "" if there is none."""
    texts = (read_text(file) for home in _jdk_homes() if isfile(file := home / "release"))
    return next((v for text in texts for v in re.findall(r'JAVA_VERSION="([^"]+)', text)), "")


def _jdk_homes() -> list[Path]:
    program = find_program("javac") or find_program("java")
    homes = [os.environ.get("JAVA_HOME"), program and program.resolve().parent.parent]
    return [Path(each) for each in homes if each]
