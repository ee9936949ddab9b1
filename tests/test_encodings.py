"""Bytes become the text that their author wrote."""

import pytest

from helpers import (
    cli,
    configure,
    definition,
    extract,
    page,
    write,
)
from servers import reply


@pytest.mark.parametrize(
    ("encoding", "head", "header"),
    [
        ("utf-8", "", ""),
        ("utf-8", "", "; charset=iso-8859-1"),
        ("utf-16", "", ""),
        ("cp1252", "", ""),
        ("mac-roman", '<meta charset="macintosh">', ""),
        ("cp850", "", "; charset=cp850"),
    ],
)
def test_charsets(tiny, encoding, head, header):
    body = page(definition("tiny.ebb", "Marée à Höhe."), head).encode(encoding)
    tiny.routes["/api.html"] = reply(200, body, {"Content-Type": f"text/html{header}"})
    assert extract(tiny.url, "tiny.ebb").content == "Marée à Höhe."


@pytest.mark.parametrize("where", ["meta", "header", "nowhere"])
@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("gb2312", "gbk", "退潮以后，岩石之间留下许多小水池，镕岩上的海草非常滑。"),
        ("shift_jis", "cp932", "潮が引いたあとは、①岩の上の海藻がとても滑りやすくなります。"),
        ("euc-kr", "cp949", "물이 빠진 뒤에는 바위 위의 해초가 매우 미끄럽습니다. 똠 조심하세요."),
    ],
)
def test_a_charset_includes_its_wider_set(tiny, label, encoding, text, where):
    assert served_and_read(tiny, label, text.encode(encoding), where) == text


def served_and_read(tiny, label, text, where):
    head = f'<meta charset="{label}">' * (where == "meta")
    header = "text/html" + f"; charset={label}" * (where == "header")
    body = page(definition("tiny.ebb", "TEXT"), head).encode().replace(b"TEXT", text)
    tiny.routes["/api.html"] = reply(200, body, {"Content-Type": header})
    return extract(tiny.url, "tiny.ebb").content


@pytest.mark.parametrize("where", ["meta", "header"])
@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("ISO-8859-1", "cp1252", "Wait ½ s, if it is “late”."),
        ("iso-8859-15", "iso-8859-15", "It is 5 €."),
        ("gb2312", "gbk", "镕"),
        ("Shift_JIS", "cp932", "①"),
        ("euc-kr", "cp949", "똠"),
        ("latin-1", "cp1252", "It is “late”."),
        ("gbk", "gb18030", "㐀"),
        ("big5", "big5hkscs", "嘅"),
        ("iso-8859-9", "cp1254", "“ğ”"),
    ],
)
def test_a_label_decides_where_there_is_too_little_to_guess_from(
    tiny, label, encoding, text, where
):
    assert served_and_read(tiny, label, text.encode(encoding), where) == text


@pytest.mark.parametrize(("label", "text"), [("iso-2022-jp", "潮"), ("iso-2022-kr", "물")])
def test_a_label_decides_for_an_encoding_that_is_also_valid_utf_8(tiny, label, text):
    assert served_and_read(tiny, label, text.encode(label), "header") == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    text = "# Marée\r\n\r\nLa mer se retire – “très” loin.\r\n"
    folder = write(tmp_path / "marée", {"a.md": text.encode(encoding), "empty.md": ""})
    settings = f"[sources]\r\ncoast = '{folder}'\r\n[flags]\r\nsemantic = 'off'\r\n"
    configure(settings.encode(encoding), is_exact=True)
    done = cli("query-content", "coast", "marée", "--offline")
    assert ("La mer se retire – “très” loin." in done.stdout, done.stderr) == (True, "")


@pytest.mark.parametrize("where", ["meta", "header"])
@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r"])
def test_an_ascii_label_on_other_bytes_does_not_stop_the_guess(tiny, encoding, where):
    text = "После отлива между камнями остаётся много маленьких луж, и водоросли очень скользкие."
    assert served_and_read(tiny, "us-ascii", text.encode(encoding), where) == text


def test_a_byte_that_the_wider_set_lacks_leaves_the_label_in_force(tiny):
    assert served_and_read(tiny, "iso-8859-9", "ğüşı\x8e".encode("iso-8859-9"), "header") == "ğüşı"


@pytest.mark.parametrize("label", ["utf-8", "iso-8859-1"])
@pytest.mark.parametrize("where", ["meta", "header", "nowhere"])
@pytest.mark.parametrize("text", ["Marée", "Вода уходит", "退潮以后"])
def test_a_stray_byte_in_utf_8_spoils_only_itself(tiny, text, where, label):
    assert served_and_read(tiny, label, text.encode() + b" it\x92s", where) == f"{text} it\ufffds"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_that_is_cut_inside_its_last_character(tmp_path, encoding):
    folder = write(tmp_path / "docs", {"a.md": "# Tide\n\nLa marée monte…".encode(encoding)[:-1]})
    assert "La marée monte\ufffd" in extract(folder, "./a.md").content
