"""Manual pages, on the manual path and as files."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import subprocess

import pytest

from helpers import (
    cli,
    cli_json,
    codes,
    compare,
    detect,
    failure,
    first,
    inventory,
    names,
    query,
    write,
)
from test_mcp import call, team_server

TIDE = r""".\" A comment, and a preamble such as generators write
.ie \n(.g .ds Aq \(aq
.el .ds Aq '
.if t \{\
Typeset only.
.\}
.de Opt
.TP
\fB\\$1\fR
..
.TH TIDE 1 "May 2026" "Tide 2\&.4\&.1" "Harbour Manual"
.SH NAME
tide \- predict the height of the water
.SH SYNOPSIS
.B tide
[\fIoptions\fR] \fIport\fR
.SH DESCRIPTION
Reads the port\*(Aqs table \(em see
.BR tiderc (5)
and
.BR tide\-gauge (1).
Any switch is undone by \fB\-\-no\-\fR before its name. TIDE_DEBUG is for developers.
.SH OPTIONS
.TP
.BR \-d ", " \-\-datum =\fILEVEL\fR
Measure heights from
.IR LEVEL .
.RS
.TP
.B mean
The average of all waters.
.RE
.IP
The default is the chart's.
.TP
.BI \-D days
Look so many days ahead.
.TP
.B \-q
.TQ
.B \-\-quiet
Print no warnings about storms.
.Opt \-\-feet
This option is deprecated. Write units in the settings.
.IP "\fB\-\-[no\-]springs\fP"
Mark the spring tides:
.nf
  tide \-\-springs dover
    | head
.fi
.PP
All options may be repeated.
.SH "EXIT STATUS"
.TS
tab(;);
l l.
Status;Meaning
_
3;T{
The port is
.B unknown
T}
.TE
"""
GAUGE = r""".TH "TIDE\-GAUGE" "1" "May 2026" "Tide 2\&.4\&.1"
.SH "NAME"
tide-gauge \- Read a float in a stilling well
.SH "SYNOPSIS"
.nf
\fItide gauge\fR [\-\-quiet]
        [<well>]
.fi
.SH "OPTIONS"
.PP
\-q, \-\-quiet
.RS 4
Do not ring the bell\&.
.RE
.PP
well\&.<name>\&.depth
.RS 4
How deep one well is\&.
.RE
"""
TIDERC = """.Dd May 1, 2026
.Dt TIDERC 5
.Os
.Sh NAME
.Nm tiderc
.Nd settings of the predictor
.Sh DESCRIPTION
.Bl -tag -width Ds
.It Cm HomePort
The harbour that
.Xr tide 1
assumes, such as
.Dq Li dover .
.El
"""
MOOR = """.Dd May 1, 2026
.Dt MOOR 8
.Os
.Sh NAME
.Nm moor
.Nd tie a boat up
.Sh SYNOPSIS
.Nm
.Op Fl v
.Ar boat
.Sh DESCRIPTION
.Bl -tag -width Ds
.It Fl L Xo
.Sm off
.Oo Ar quay : Oc
.Ar berth
.Sm on
.Xc
Take this berth.
.Bl -enum
.It
Throw a line.
.El
.Pp
Then wait.
.It Fl Fl fenders Ns = Ns Ar count
Hang out fenders
.Pq two by default .
.El
"""
PAGES = {
    "man1/tide.1.gz": gzip.compress(TIDE.encode()),
    "man1/tide-gauge.1.bz2": bz2.compress(GAUGE.encode()),
    "man5/tiderc.5.xz": lzma.compress(TIDERC.encode()),
    "man5/tidemark.5": TIDERC.replace("HomePort", "Stain"),
    "man8/moor.8": MOOR,
}


@pytest.fixture
def manual(tmp_path, monkeypatch):
    monkeypatch.setenv("MANPATH", str(tmp_path / "man"))
    return write(tmp_path / "man", PAGES)


def named(location, name, **options):
    return query(location, content_id=name, **options).documents[0]


def verdicts(location, *terms):
    return [check.exists for check in inventory(location, terms, match_mode="exact").checks]


def test_an_option_comes_alone(manual):
    result = query("man:tide", "--datum")
    assert (result.sites[0].location, result.sites[0].version) == ("man:tide@2.4.1", "2.4.1")
    option = query(content_id=result.documents[0].content_id).documents[0]
    assert (option.name, option.role) == ("tide --datum", "option")
    assert option.signature == "-d, --datum=LEVEL"
    assert option.content.split("\n\n") == [
        "Measure heights from *LEVEL*.",
        "- `mean`: The average of all waters.",
        "The default is the chart's.",
    ]


@pytest.mark.parametrize(
    ("location", "term", "name"),
    [
        ("man:tide", "-d", "tide --datum"),
        ("man:tide", "-D", "tide -D"),
        ("man:tide", "--datum=mean", "tide --datum"),
        ("man:tide", "--no-springs", "tide --springs"),
        ("man:tide", "--feet", "tide --feet"),
        ("man:tide", "tide --quiet", "tide --quiet"),
        ("man:tide", "tide gauge --quiet", "tide gauge --quiet"),
        ("man:tide", "gauge -q", "tide gauge --quiet"),
        ("man:tide", "tide gauge", "tide-gauge"),
        ("man:tide", "well.north.depth", "tide gauge well.<name>.depth"),
        ("man:tide", "HomePort", "tiderc HomePort"),
        ("man:", "moor -L", "moor -L"),
        ("man:", "--fenders", "moor --fenders"),
        ("man:", "moor", "moor"),
        ("man:", "storm warnings", "tide --quiet"),
        ("man:", "read the float", "tide-gauge"),
    ],
)
def test_the_first_result_and_its_id(manual, location, term, name):
    assert first(location, term).name == name


def test_an_option_of_two_commands_is_shown_for_both_and_extracted_for_neither(manual):
    assert set(names(query("man:tide", "--quiet"))[:2]) == {"tide --quiet", "tide gauge --quiet"}
    assert "tide gauge --quiet" in str(failure(named, "man:tide", "--quiet"))


def test_a_page_has_its_synopsis_its_text_and_its_options_as_parts(manual):
    page = query("man:tide").documents[0]
    assert page.signature == "tide [options] port"
    assert "Reads the port's table — see [`tiderc`(5)](man:tide@2.4.1/man5/" in page.content
    assert "| Status | Meaning |\n| --- | --- |\n| 3 | The port is `unknown` |" in page.content
    assert "Typeset" not in page.content
    assert named("man:tide", "tide", part="--springs").content == (
        "## `--[no-]springs`\n\nMark the spring tides:\n\n```\ntide --springs dover\n  | head\n```"
    )
    assert named("man:tide", "tide-gauge").signature == "tide gauge [--quiet] [<well>]"


def test_mdoc(manual):
    assert query("man:moor").documents[0].signature == "moor [-v] boat"
    berth, fenders = named("man:moor", "-L"), named("man:moor", "--fenders")
    assert berth.signature == "-L [quay:]berth"
    assert berth.content == "Take this berth.\n\n1. Throw a line.\n\nThen wait."
    assert fenders.signature == "--fenders=count"
    assert fenders.content == "Hang out fenders (two by default)."
    assert named("man:tiderc", "HomePort").content.endswith("assumes, such as “`dover`”.")


def test_a_result_s_url_is_a_location(manual):
    for location in ("man:tide", "man:"):
        assert query(named(location, "--datum").url).documents[0].name == "tide --datum"


def test_where_an_option_is_defined_and_its_source(manual):
    line = TIDE.split("\n").index(r".BI \-D days")
    assert named("man:tide", "-D").defined_at == f"man1/tide.1.gz:{line}"
    source = named("man:tide", "-D", part="source").content
    assert source == "```roff\n.TP\n.BI \\-D days\nLook so many days ahead.\n```"


def test_deprecation(manual):
    assert named("man:tide", "--feet").deprecated == "This option is deprecated."
    assert named("man:tide", "--datum").deprecated is None


def test_a_family_has_the_files_that_its_page_cites(manual):
    pages = {each.name for each in inventory("man:tide", role="manual").objects}
    assert pages == {"tiderc"}


def test_only_what_no_page_mentions_is_denied(manual):
    assert verdicts("man:tide", "--datum", "tide -q", "--datum=mean", "homeport") == [True] * 4
    assert verdicts("man:tide", "--no-quiet", "-qd", "--dat", "TIDE_DEBUG") == [None] * 4
    assert verdicts("man:tide", "--moon", "-z", "tide --moon", "tide-moon") == [False] * 4


def test_a_changed_page_is_read_again(manual):
    assert verdicts("man:moor", "--anchor") == [False]
    assert "moor --anchor" not in names(query("man:moor", "let the hook fall"))
    write(manual, {"man8/moor.8": MOOR + ".Bl -tag\n.It Fl -anchor\nLet the hook fall.\n.El\n"})
    assert verdicts("man:moor", "--anchor") == [True]
    assert names(query("man:moor", "let the hook fall"))[0] == "moor --anchor"


def test_links_lead_to_their_page_which_is_found_once(manual, tmp_path):
    write(manual, {"man8/berth.8": ".so man8/moor.8\n"})
    (manual / "man8/dock.8").symlink_to("moor.8")
    cellar = write(tmp_path / "cellar", {"raft.1": MOOR.replace("fenders", "poles")})
    (manual / "man1/raft.1").symlink_to(cellar / "raft.1")
    for name in ("berth", "dock"):
        assert first(f"man:{name}", "--fenders").name == f"{name} --fenders"
        assert first("man:", f"{name} --fenders").name == "moor --fenders"
    assert [n for n in names(query("man:", "hang out fenders")) if "fenders" in n] == [
        "moor --fenders"
    ]
    assert first("man:raft", "--poles").name == "raft --poles"


def test_no_request_or_link_reaches_another_file(manual, tmp_path):
    secret = write(tmp_path, {"secret": ".SH X\nswordfish\n", "secret.1": ".SH X\nswordfish\n"})
    requests = f".so {secret}/secret.1\n.so ../secret.1\n.sy touch {tmp_path}/ran\n"
    write(manual, {"man1/leak.1": f".TH LEAK 1\n.SH NAME\nleak\n{requests}.so man5/tidemark.5\n"})
    write(manual, {"man1/only.1": ".so ../secret.1\n"})
    (manual / "man1/link.1").symlink_to(secret / "secret")
    result = query("man:leak")
    assert "swordfish" not in result.documents[0].content
    assert "Stain" in result.documents[0].content
    assert codes(result) == ["unread-declarations"]
    assert "no page of its manual" in str(failure(query, "man:only"))
    assert failure(query, "man:link").code == "missing-page"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("tide-log.1.gz", PAGES["man1/tide.1.gz"][:-20], "cannot be unpacked"),
        ("tide-log.1.xz", b"no archive", "cannot be unpacked"),
        ("tide-log.1", "Only some words.\n", "neither the man nor the mdoc macros"),
        ("tide-log.1", ".so man1/tide-log.1\n", "in a circle"),
        ("tide-log.1.gz", gzip.compress(b" " * 25 * 2**20), "page size limit"),
        ("tide-log.1", ".TH L 1\n.de X\n.X\n..\n.X\n", "nesting limit"),
    ],
    ids=["cut", "garbled", "no roff", "circle", "huge", "endless"],
)
def test_a_damaged_page_is_named_and_the_others_stand(manual, file, content, cause):
    write(manual, {f"man1/{file}": content})
    assert cause in str(failure(query, "man:tide-log"))
    if "nesting" not in cause:  # that shows only once it is parsed, and is then a warning
        assert cause in str(failure(query, "man:tide", "tide log --quiet"))
    result = query("man:tide", "storm warnings")
    assert names(result)[0] == "tide --quiet"
    assert "tide-log.1" in result.warnings[0].message
    assert verdicts("man:tide", "--datum", "--moon") == [True, None]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_a_page_as_people_save_it(manual, encoding):
    text = MOOR.replace("Take this berth.", "Prenez cette place, près du café.")
    write(manual, {"man8/moor.8": text.replace("\n", "\r\n").encode(encoding)})
    assert named("man:moor", "-L").content.startswith("Prenez cette place, près du café.\n\n1.")


def test_sections_and_perl_s_names(manual):
    function = (
        ".TH MOOR 3\n.SH NAME\nmoor \\- tie up\n.SH SYNOPSIS\n.nf\nint moor(int boat,\n  int quay);"
    )
    write(manual, {"man3/moor.3": function})
    assert named("man:moor", "moor").role == "command"
    assert first("man:moor", "moor.3").signature == "int moor(int boat, int quay);"
    if os.name != "nt":
        write(manual, {"man3/Sea::Chart.3pm": TIDERC})
        assert first("man:Sea::Chart", "HomePort").name == "Sea::Chart HomePort"


def test_the_first_folder_of_the_path_wins(manual, tmp_path, monkeypatch):
    newer = write(tmp_path / "local", {"man1/tide.1": TIDE.replace(r"2\&.4\&.1", "3.0")})
    monkeypatch.setenv("MANPATH", f"{newer}{os.pathsep}{manual}")
    assert query("man:tide", "--datum").sites[0].version == "3.0"
    assert "is of version 3.0" in str(failure(query, "man:tide@2.0", "--datum"))


def test_without_manpath_pages_are_beside_the_programs(tmp_path, monkeypatch):
    write(tmp_path / "opt", {"bin/moor": "", "share/man/man8/moor.8": MOOR})
    monkeypatch.delenv("MANPATH", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "opt/bin"))
    assert first("man:moor", "-L").name == "moor -L"


def test_a_missing_page(manual):
    message = str(failure(query, "man:reef", "--depth"))
    assert "No manual page is called reef" in message
    assert str(manual) in message


def test_two_versions_are_compared(manual, tmp_path):
    text = TIDE.replace(".BI \\-D days", ".B \\-\\-ahead").replace("Print no", "Obsolete. Print no")
    text = text.replace("=\\fILEVEL", "[=\\fILEVEL]")
    newer = write(tmp_path / "new", {"tide.1": text})
    for old, new in [(manual / "man1/tide.1.gz", newer / "tide.1"), (manual / "man1", newer)]:
        result = compare(old, new)
        assert [each.name for each in result.added] == ["tide --ahead"]
        assert "tide -D" in [each.name for each in result.removed]
        assert [each.new.name for each in result.changed] == ["tide --quiet", "tide --datum"]
    assert "+Obsolete. Print" in compare("man:tide", newer, "tide --quiet").difference.text_diff


def test_a_folder_of_markdown_stays_one(tmp_path):
    folder = write(tmp_path / "docs", {"tide.1": TIDE, "guide.md": "# Guide\n\nSome words.\n"})
    assert detect(folder).processor == "markdown"
    assert detect(folder / "tide.1").processor == "man"


def test_a_page_without_a_version_is_shown_as_it_is_typed(manual):
    asked = ("search", "man:moor", "--also", "man:tide", "--verbosity", "verbose", "--", "-L")
    printed = [
        cli(*asked).stdout,
        cli("search", "man:moor", "zzzz").stdout,
        cli("detect", "man:moor").stdout,
        cli("index", "man:moor").stdout,
        cli("query-content", "man:moor", "--content-id", "zz.zz", status=1).stderr,
    ]
    assert [re.findall(r"man:moor@(?!/)", each) for each in printed] == [[]] * 5
    assert "**Site:** man:moor\n" in printed[0] and "man:tide@2.4.1" in printed[0]
    assert query("man:moor", "-L").documents == query("man:moor@", "-L").documents


def test_a_bare_name_has_the_weakest_claim(manual, tmp_path, monkeypatch):
    result = query("moor", "-L", offline=True)
    assert (result.sites[0].location, codes(result)) == ("man:moor@", [])
    assert "pypi:tiderc" in str(failure(query, "tiderc", "HomePort", offline=True))
    write(tmp_path / "project", {"go.mod": "module example.org/quay\n"})
    (warning,) = query("moor", "-L", offline=True).warnings
    assert "write man:moor or go:moor" in warning.message
    write(tmp_path / "project", {"requirements.txt": "moor==1.0\n"})
    assert "pypi:moor" in str(failure(query, "moor", "-L", offline=True))


def test_a_package_s_script_keeps_its_bare_name(manual, tmp_path, monkeypatch):
    write(tmp_path, {"bin/moor": "#!/usr/bin/python3\n"}).joinpath("bin/moor").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert "pypi:moor" in str(failure(query, "moor", "-L", offline=True))


def test_a_negated_option_is_found_without_its_command(manual):
    assert names(query("man:", "--no-springs"))[0] == "tide --springs"


def test_a_question_about_a_command_needs_no_project(manual):
    assert names(query("", "tide gauge --quiet"))[0] == "tide gauge --quiet"
    assert names(query("", "hang out fenders with moor"))[0] == "moor --fenders"
    assert "No dependencies" in str(failure(query, "", "moor the boat"))


def test_the_command_line_takes_an_option_as_typed(manual):
    for arguments in (["query-content", "man:tide"], ["search", "man:"], ["ask", "tide"]):
        answer = cli_json(*arguments, "--datum", "--results-max", 1)
        assert [each["name"] for each in answer["documents"]] == ["tide --datum"]
    assert "No such option" in cli("ask", "tide", "--ofline", status=2).stderr
    assert '"term": "--output"' in cli("search", "man:tide", "--format=json", "--output").stdout


def test_a_team_server_shows_pages_only_if_it_may_read_what_is_installed(manual):
    with team_server("--allow-fetch") as url:
        for location in ("man:tide", "man:reef", "man:"):
            refusal = call({"location": location, "term": "--datum"}, server=url).content[0].text
            assert "--allow-installed" in refusal
            assert str(manual) not in refusal
    with team_server("--allow-installed") as url:
        result = call({"location": "man:tide", "term": "--datum"}, server=url)
    assert result.structured_content["documents"][0]["name"] == "tide --datum"


def test_a_stored_index_answers_alike(manual):
    cli("index", "man:tide")
    assert first("man:tide", "--datum=mean").name == "tide --datum"
    assert first("man:tide", "storm warnings").name == "tide --quiet"
    assert verdicts("man:tide", "-d", "--no-quiet", "--moon") == [True, None, None]
    assert "Look so many" in named("man:tide", "-D", part="source").content


@pytest.mark.skipif(not shutil.which("man"), reason="man is not installed")
@pytest.mark.parametrize("name", ["tide", "moor"])
def test_a_page_has_the_words_that_man_prints(manual, name):
    environment = {**os.environ, "MANWIDTH": "2000", "MANPAGER": "cat", "LC_ALL": "C.UTF-8"}
    printed = subprocess.run(["man", name], env=environment, capture_output=True, text=True).stdout
    if "NAME" not in (printed := re.sub(".\b", "", printed)):
        pytest.skip("this man formats no pages")
    body = printed.partition("NAME")[2].strip().rpartition("\n")[0]
    ours = re.sub(r"\]\(man:[^)]*\)|[`*]", "", query(f"man:{name}").documents[0].content)
    assert re.findall(r"\w+", ours) == re.findall(r"\w+", body)


@pytest.mark.skipif(not shutil.which("man"), reason="man is not installed")
def test_the_usual_manual_path_has_what_man_finds(monkeypatch):
    monkeypatch.delenv("MANPATH", raising=False)
    monkeypatch.setenv("LC_ALL", "C")
    file = subprocess.run(["man", "-w", "ls"], capture_output=True, text=True).stdout.strip()
    if not os.path.isfile(file):
        pytest.skip("the page of ls is not installed")
    assert detect("man:ls").evidence == f"it is in {os.path.realpath(file)}"
    assert first("man:ls", "-l").name == "ls -l"


def test_spaces_at_the_end_of_a_line_change_no_table(tmp_path):
    roff = ".TH A 1\n.SH FILES\n.TS\ntab(;);\nl l.\nebb;T{\ngoes out\nT}\nflow;comes in\n.TE\n"
    write(tmp_path, {"a.1": roff.replace("\n", "  \n")})
    table = "| ebb | goes out |\n| --- | --- |\n| flow | comes in |"
    assert named(tmp_path / "a.1", "a").content.endswith(table)
