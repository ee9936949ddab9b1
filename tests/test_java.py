"""Java libraries, read from sources, Javadoc or class files, in the version of the project."""

import os
import re
import shutil
from pathlib import Path

import pytest

import docpeek
from helpers import (
    codes,
    compare,
    configure,
    exists,
    extract,
    failure,
    label,
    names,
    needs,
    query,
    tool,
    write,
    zipped,
)
from servers import reply

TIDE = "maven:org.harbour:tide"
GAUGE = """package org.harbour.tide;

import java.io.IOException;
import java.util.*;
import org.harbour.moon.Phase;

/**
 * Reads the height of the water, as a {@link Sensor} does.
 *
 * <pre>{@code
 * @Override
 * List<Gauge> all = new ArrayList<>() {{ }};
 * }</pre>
 *
 * @author the harbour
 * @since 1.1
 */
public class Gauge<T extends Number> extends Station implements Sensor<T>, Phase {
    static { if (true) throw new Error("docpeek ran a library"); }

    /** The greatest depth. */
    public static final int DEPTH_MAX = 40;
    private int secret;

    /** Lowers a gauge into the water. */
    public Gauge(final int depth, String... tags) {}

    @Override
    public T read(String unit) throws IOException {
        return null;
    }

    /** {@inheritDoc} It takes a minute. */
    @Override
    public void rinse() {}

    /**
     * Returns the level above chart datum.
     * @param at the hour
     */
    public double height(long at, Map<String, ? extends T[]> corrections) { return 0; }

    /** @deprecated Give the hour. */
    @Deprecated
    public double height() { return 0; }

    /** Measures the depth. */
    @Deprecated
    protected void sound() {}

    void calibrate() {}

    /** What the water is doing. */
    public enum State { /** It is falling. */ EBB, FLOOD }

    /** One reading. */
    public record Reading(double height, List<String> notes) {}
}
"""
SENSOR = """package org.harbour.tide;

/** Anything that gives readings. */
public interface Sensor<V> {
    /**
     * Takes the next reading.
     * @param scale the unit of measure
     * @return the value, or {@code null}
     * @throws java.io.IOException if the cable is cut
     */
    V read(String scale) throws java.io.IOException;

    /** Washes the salt off. */
    void rinse();

    default boolean isWet() { return true; }

    /** Washes it several times. */
    default void rinse(int times) {}
}
"""
SOURCES = {
    "org/harbour/tide/Gauge.java": GAUGE,
    "org/harbour/tide/Sensor.java": SENSOR,
    "org/harbour/tide/Station.java": "package org.harbour.tide;\nabstract class Station {\n"
    "/** Says where it is moored. */ public String locate() { return null; } }",
    "org/harbour/tide/package-info.java": "/** Measures the sea. */\npackage org.harbour.tide;",
}
LATER = SOURCES | {
    "org/harbour/tide/Gauge.java": GAUGE.replace("sound", "plumb").replace(
        "int depth", "int depth, int at"
    )
}
MOON = {
    "org/harbour/moon/Phase.java": "package org.harbour.moon;\n"
    "public interface Phase { default boolean isFull() { return true; } }"
}
pytestmark = needs("javac", "javadoc", "javap")


def pom(name, version="1", body="", parent=""):
    group, artifact = name.split(":")
    return (
        f'<project xmlns="http://maven.apache.org/POM/4.0.0"><modelVersion>4.0.0</modelVersion>{parent}'
        f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"
        f"{body}</project>"
    )


def coordinates(name, version=""):
    said = "<groupId>{}</groupId><artifactId>{}</artifactId>".format(*name.split(":"))
    return said + f"<version>{version}</version>" * bool(version)


def uses(name, version="", more=""):
    return (
        f"<dependencies><dependency>{coordinates(name, version)}{more}</dependency></dependencies>"
    )


def manages(*arguments):
    return f"<dependencyManagement>{uses(*arguments)}</dependencyManagement>"


def jar_of(folder, pattern):
    return zipped({f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob(pattern)})


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    """A repository's files, as the JDK's own programs have made them."""
    files = {}
    for name, version, sources in [
        ("moon", "2.0", MOON),
        ("tide", "1.2", SOURCES),
        ("tide", "1.3", LATER),
    ]:
        work = write(tmp_path_factory.mktemp(name), MOON | sources)
        tool("javac", "-g", "-d", "classes", *sources, cwd=work)
        tool("javadoc", "-quiet", "-Xdoclint:none", "-d", "docs", *sources, cwd=work)
        shutil.rmtree(
            work / "classes/org/harbour" / "moon", ignore_errors=True
        ) if name == "tide" else None
        start = f"org/harbour/{name}/{version}/{name}-{version}"
        files[f"{start}.jar"] = jar_of(work / "classes", "*.class")
        files[f"{start}-sources.jar"] = zipped(sources)
        files[f"{start}-javadoc.jar"] = jar_of(work / "docs", "*.html")
        body = uses("org.harbour:moon", "2.0") * (name == "tide")
        files[f"{start}.pom"] = pom(f"org.harbour:{name}", version, body)
    return files


@pytest.fixture
def local(releases, tmp_path):
    """The user's repository, in a project that takes one version from it."""
    write(Path.cwd(), {"pom.xml": pom("org.example:app", "1", uses("org.harbour:tide", "1.2"))})
    return write(tmp_path / "maven", releases)


def keep_only(local, kind):
    """Remove the jars that would be read before those of one kind."""
    for better in ("sources", "javadoc")[: ["sources", "javadoc", "classes"].index(kind)]:
        for jar in local.rglob(f"*-{better}.jar"):
            jar.unlink()


def member(name, **options):
    return extract(TIDE, f"org.harbour.tide.{name}", **options)


def test_a_name_has_its_signatures_its_text_and_its_place(local):
    for location in (TIDE, "tide", "maven:tide", "org.harbour:tide"):
        assert label(query(location, "Gauge.height")) == (f"{TIDE}@1.2", "1.2", "1.2", "exact")
    height = member("Gauge.height")
    assert (height.defined_at, height.deprecated) == ("org/harbour/tide/Gauge.java:41", None)
    assert "Only signature 2 is deprecated. Give the hour." in height.content
    assert "the hour" in member("Gauge.height", part="at").content
    assert "        return null;" in member("Gauge.read", part="source").content
    assert "isWet" not in member("Sensor.rinse", part="source").content
    gauge = member("Gauge")
    assert gauge.added_in == "1.1" and "the harbour" not in gauge.content
    assert (
        "as a `Sensor` does.\n\n```\n@Override\nList<Gauge> all = new ArrayList<>() {{ }};\n```"
        in gauge.content
    )
    assert extract(TIDE, "org.harbour.tide").content.startswith("Measures the sea.")


@pytest.mark.parametrize("kind", ["sources", "javadoc"])
def test_javadoc_is_inherited(local, kind):
    keep_only(local, kind)
    read, rinse = member("Gauge.read").content, member("Gauge.rinse").content
    assert "Takes the next reading." in read and "- `unit`: the unit of measure" in read
    assert "**Returns:** the value, or `null`" in read and "if the cable is cut" in read
    assert "Washes the salt off. It takes a minute." in rinse
    assert "more overloads: `Sensor.rinse`" in rinse
    assert member("Gauge.State.EBB").content == "It is falling."


@pytest.mark.parametrize("kind", ["sources", "javadoc", "classes"])
def test_each_kind_of_jar_gives_the_same_signatures_and_all_that_javap_lists(local, kind):
    keep_only(local, kind)
    assert member("Gauge.height").signature.split("\n") == [
        "public double height(long at, Map<String, ? extends T[]> corrections)",
        "public double height()",
    ]
    assert member("Gauge.Gauge").signature == "public Gauge(int depth, String... tags)"
    assert member("Gauge.read").signature == "public T read(String unit) throws IOException"
    assert member("Gauge.sound").deprecated == "Deprecated"
    assert ("no-comments" in codes(query(TIDE, "Gauge.read"))) == (kind == "classes")
    real = ["Gauge.locate", "Gauge.isFull"]
    for each in ("Gauge", "Gauge.State", "Gauge.Reading", "Sensor"):
        jar = local / "org/harbour/tide/1.2/tide-1.2.jar"
        listed = tool("javap", "-protected", "-cp", jar, f"org.harbour.tide.{each}")
        real += (f"{each}.{name}" for name in re.findall(r"(?m)^  [^(]*?(\w+)[(;]", listed))
    found = dict(zip(real, exists(TIDE, *(f"org.harbour.tide.{e}" for e in real)), strict=True))
    assert len(found) >= 20 and all(found.values()), found
    unreal = ("Gauge.secret", "Gauge.calibrate", "Gauge.State.SLACK", "Buoy")
    assert exists(TIDE, *(f"org.harbour.tide.{each}" for each in unreal)) == [False] * 4
    assert exists(TIDE, "Gauge.dive", "Gauge$State") == [False, True]


def test_a_type_whose_supertype_is_missing_denies_nothing(local):
    shutil.rmtree(local / "org/harbour/moon")
    assert exists(TIDE, "Gauge.locate", "Gauge.isFull") == [True, None]


def test_a_question_without_a_location_goes_to_the_libraries(local):
    for term in ("level above chart datum", "Gauge#height", "org.harbour.tide.Gauge.height"):
        assert names(query(term=term))[0] == "org.harbour.tide.Gauge.height"
    assert label(query("moon", "Phase.isFull"))[1] == "2.0"  # which another library brings


@pytest.mark.parametrize("kind", ["sources", "classes"])
def test_two_versions_are_compared(local, kind):
    keep_only(local / "org/harbour/tide/1.3", kind)
    result = compare(TIDE, f"{TIDE}@1.3")
    short = [[e.name.rpartition(".")[2] for e in part] for part in (result.added, result.removed)]
    assert short == [["plumb"], ["sound"]]
    assert result.changed[0].new.name == "org.harbour.tide.Gauge.Gauge"
    assert len(result.changed) == 1 + (kind == "classes")  # whose deprecation has no text


PARENT = f"<parent>{coordinates('org.example:parent', '1')}</parent>"
UNVERSIONED = uses("org.harbour:tide")
IMPORT = manages("org.example:bom", "1", "<type>pom</type><scope>import</scope>")
USER = pom("org.example:user", "1", uses("org.harbour:tide", "1.3"))
CATALOG = """
[versions]
sea = "1.3"
[libraries]
harbour-tide = { module = "org.harbour:tide", version.ref = "sea" }
"""


@pytest.mark.parametrize(
    "files",
    [
        {
            "pom.xml": pom(
                "a:app",
                "1",
                "<properties><v>${w}</v><w>1.3</w></properties>" + uses("org.harbour:tide", "${v}"),
            )
        },
        {"pom.xml": "\ufeff" + pom("a:app", "1.3", uses("org.harbour:tide", "${project.version}"))},
        {"pom.xml": pom("a:app", "1", uses("org.harbour:tide", "[1.0,2)"))},
        {"pom.xml": pom("a:app", "1", "<properties><v>1.3</v></properties>" + UNVERSIONED, PARENT)},
        {"pom.xml": pom("a:app", "1", IMPORT + UNVERSIONED)},
        {
            "pom.xml": pom(
                "a:all",
                "1",
                "<modules><module>app</module></modules>" + manages("org.harbour:tide", "1.3"),
            ),
            "app/pom.xml": pom(
                "a:app", "1", UNVERSIONED, f"<parent>{coordinates('a:all', '1')}</parent>"
            ),
        },
        {"build.gradle": "// api 'org.harbour:tide:1.2'\napi 'org.harbour:tide:1.3'"},
        {"build.gradle": 'implementation "org.harbour:tide:$sea"', "gradle.properties": "sea=1.3"},
        {
            "build.gradle": "api 'org.harbour:tide:1.2'",
            "gradle.lockfile": "org.harbour:tide:1.3=compileClasspath",
        },
        {"build.gradle": "def v = '1.3' // new\n// v = '1.2'\napi(\n\"org.harbour:tide:$v!!\")"},
        {"build.gradle": "compile 'org.harbour:tide:1.3'//api 'org.harbour:tide:1.4'"},
        {"build.gradle": "ext { v = '3'; w = '2' }\napi 'org.harbour:tide:1.' + v"},
        {"build.gradle.kts": 'val v: String = "1.3"\napi("org.harbour:tide:$v")'},
        {
            "build.gradle": 'api "org.harbour:tide:$sea"',
            "gradle.properties": "sea : 1.3\n!sea=1.2\nother.sea=1.2",
        },
        {
            "pom.xml": pom("a:app", "1", f"<name>é</name>{uses('org.harbour:tide', '1.3')}").encode(
                "cp1252"
            )
        },
        {"build.gradle": "testApi 'org.harbour:tide:1.4'\napi 'a:b:1', 'org.harbour:tide:1.3'"},
        {"build.gradle": "api 'org.harbour:tide:1.2'\napi 'org.example:user:1'"},
        {"build.gradle": "api 'org.harbour:tide:1.4'\nforce 'org.harbour:tide:1.3'"},
        {"build.gradle.kts": 'api(platform("org.example:bom:1"))\napi("org.harbour:tide")'},
        {
            "settings.gradle.kts": 'include(":app")',
            "app/build.gradle.kts": "dependencies { implementation(libs.harbour.tide) }",
            "gradle/libs.versions.toml": CATALOG,
        },
    ],
)
def test_the_version_is_the_one_that_the_build_takes(local, files):
    Path("pom.xml").unlink()
    write(Path.cwd(), files)
    parent = "<properties><v>1.2</v></properties>" + manages("org.harbour:tide", "${v}")
    write(local, {"org/example/parent/1/parent-1.pom": pom("org.example:parent", "1", parent)})
    write(
        local,
        {
            "org/example/bom/1/bom-1.pom": pom(
                "org.example:bom", "1", manages("org.harbour:tide", "1.3")
            )
        },
    )
    write(local, {"org/example/user/1/user-1.pom": USER})
    assert label(query("tide", "Gauge.plumb", offline=True))[2] == "1.3"


PROFILES = [
    ("<jdk>[9,)</jdk>", "", "1.3"),
    ("<jdk>1.8</jdk>", "", "1.2"),
    ("<jdk>!1.8</jdk>", "", "1.3"),
    ("<os><family>!os/2</family></os>", "", "1.3"),
    ("<jdk>[9,)</jdk><os><name>plan9</name></os>", "", "1.2"),
    ("<file><exists>${basedir}/pom.xml</exists></file>", "", "1.3"),
    ("<file><missing>pom.xml</missing></file>", "", "1.2"),
    ("<property><name>!old</name></property>", "", "1.3"),
    ("<property><name>!old</name></property>", "-Dold", "1.2"),
    ("<property><name>sea</name><value>high</value></property>", "-Dsea=high", "1.3"),
    ("", "-Pnew", "1.3"),
    ("<jdk>[9,)</jdk>", "-P!new", "1.2"),
]


@pytest.mark.parametrize(("activation", "options", "version"), PROFILES)
def test_the_profiles_that_maven_activates_count(local, activation, options, version):
    profile = "<id>{}</id><activation>{}</activation><properties><v>{}</v></properties>"
    profile = f"<profile>{profile}</profile>"
    profiles = profile.format("new", activation, "1.3")
    profiles += profile.format("usual", "<activeByDefault>true</activeByDefault>", "1.2")
    body = f"<profiles>{profiles}</profiles>{uses('org.harbour:tide', '${v}')}"
    write(Path.cwd(), {"pom.xml": pom("a:app", "1", body), ".mvn/maven.config": options})
    assert label(query("tide", "Gauge", offline=True))[2] == version


def test_a_version_that_a_script_chooses_is_not_guessed(local):
    Path("pom.xml").unlink()
    script = "def v = '1.2'\nif (late) v = '1.3'\napi \"org.harbour:tide:$v\""
    write(Path.cwd(), {"build.gradle": script})
    assert "cannot be told" in str(failure(query, "tide", "Gauge"))


def test_a_module_has_its_own_version_and_not_its_siblings(local, monkeypatch):
    write(local, {"org/example/user/1/user-1.pom": USER})
    modules = "<modules><module>a</module><module>b</module></modules>"
    write(Path.cwd(), {"pom.xml": pom("x:all", "1", modules)})
    write(Path("a"), {"pom.xml": pom("x:a", "1", uses("org.harbour:tide", "1.2"))})
    monkeypatch.chdir(write(Path("b"), {"pom.xml": pom("x:b", "1", uses("org.example:user", "1"))}))
    assert label(query("tide", "Gauge", offline=True))[2] == "1.3"


def test_gradles_cache_is_read(local):
    cache = Path(os.environ["GRADLE_USER_HOME"], "caches/modules-2/files-2.1/org.harbour/tide/1.2")
    for number, file in enumerate((local / "org/harbour/tide/1.2").iterdir()):
        write(cache, {f"{number}abc/{file.name}": file.read_bytes()})
    shutil.rmtree(local)
    assert member("Gauge.read", offline=True).defined_at


def test_a_module_of_the_project_is_read_from_its_folder(local):
    modules = "<modules><module>tide</module></modules>"
    write(
        Path.cwd(),
        {"pom.xml": pom("a:all", "1", modules), "tide/pom.xml": pom("org.harbour:tide", "1.2")},
    )
    write(Path("tide/src/main/java"), {"own/Fork.java": "package own; public class Fork {}"})
    assert exists(TIDE, "own.Fork", "own.Gauge") == [True, False]


@pytest.mark.parametrize("version", ["", "${unset}"])
def test_an_unknown_version_is_not_guessed(local, version):
    write(Path.cwd(), {"pom.xml": pom("a:app", "1", uses("org.harbour:tide", version), PARENT)})
    message = str(failure(query, "tide", "Gauge"))
    assert "cannot be told" in message and "On this machine: 1.3, 1.2." in message


def test_damaged_files_are_named(local):
    broken = {"org/harbour/tide/Sensor.java": SENSOR.replace("void rinse();", "void rinse( {")}
    write(local, {"org/harbour/tide/1.2/tide-1.2-sources.jar": zipped(SOURCES | broken)})
    assert exists(TIDE, "Sensor.read", "Sensor.invented") == [True, None]
    assert "Sensor.java" in query(TIDE, "take a reading").warnings[0].message
    write(local, {"org/harbour/tide/1.2/tide-1.2-sources.jar": zipped(SOURCES)[:300]})
    assert "tide-1.2-sources.jar is damaged" in str(failure(query, TIDE, "Gauge"))
    write(Path.cwd(), {"pom.xml": "<project><dependencies>"})
    assert "pom.xml cannot be used" in str(failure(query, TIDE, "Gauge"))


def test_without_maven_a_fetch_says_what_is_missing(local, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "Install Maven" in str(failure(query, f"{TIDE}@1.4", "Gauge"))


PLUGINS = Path("/usr/share/maven-repo")  # where Debian keeps them


@needs("mvn")
@pytest.mark.skipif(
    not (PLUGINS / "org/apache/maven/plugins/maven-dependency-plugin").exists(),
    reason="Maven's dependency plugin is not installed",
)
def test_another_version_is_fetched_by_maven(releases, serve, tmp_path, monkeypatch):
    web, folder = serve(PLUGINS), "org/apache/maven/plugins"
    version = max(each.name for each in (PLUGINS / folder / "maven-dependency-plugin").iterdir())
    plugin = "<prefix>dependency</prefix><artifactId>maven-dependency-plugin</artifactId>"
    plugins = f"<plugins><plugin>{plugin}</plugin></plugins>"
    listing = "<release>{0}</release><versions><version>{0}</version></versions>"
    listing = f"<metadata><versioning>{listing}</versioning></metadata>"
    served = {name: body for name, body in releases.items() if "1.3-sources" not in name} | {
        f"{folder}/maven-metadata.xml": f"<metadata>{plugins}</metadata>",
        f"{folder}/maven-dependency-plugin/maven-metadata.xml": listing.format(version),
        "org/harbour/tide/maven-metadata.xml": listing.format("1.3"),
    }
    web.routes |= {f"/{name}": reply(200, body) for name, body in served.items()}
    mirror = f"<mirror><id>m</id><url>{web.url}</url><mirrorOf>*</mirrorOf></mirror>"
    write(tmp_path, {"user/.m2/settings.xml": f"<settings><mirrors>{mirror}</mirrors></settings>"})
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("MAVEN_OPTS", f"-Duser.home={tmp_path / 'user'}")
    configure("deadline-seconds = 120")
    result = query(TIDE, "Gauge.plumb")
    assert (label(result)[2], result.documents[0].content[:19]) == ("1.3", "Measures the depth.")
    assert isinstance(failure(query, f"{TIDE}@1.9", "Gauge"), docpeek.UnresolvedName)
