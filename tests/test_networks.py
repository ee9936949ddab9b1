"""Proxies, certificates, logins and the pace of hosts, as ordinary machines have them."""

import contextlib
import os
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
import time

import pytest
import trustme

from docpeek.operations.runtime import CallerContext, Runtime, on_behalf_of
from helpers import cli_json, codes, failure, names, query, trust_loopback, write


@pytest.fixture
def socks(tiny):
    """A SOCKS 5 proxy that leads to the tiny site alone. `asked` has the hosts that were wanted."""

    def relay(source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            client = self.request
            client.recv(16)
            client.sendall(server.greeting)
            server.asked.add(client.recv(300)[5:-2].decode())
            with socket.create_connection(("127.0.0.1", int(tiny.url.rpartition(":")[2]))) as site:
                client.sendall(b"\5\0\0\1" + bytes(6))
                back = threading.Thread(target=relay, args=(site, client), daemon=True)
                back.start()
                relay(client, site)
                back.join()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads, server.handle_error = True, lambda *_: None
        server.asked, server.greeting = set(), b"\5\0"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def ask_through(socks, scheme, status=0):
    """In a process of its own: in this one, every library's threads would use the proxy too."""
    environment = os.environ | {"ALL_PROXY": f"{scheme}://127.0.0.1:{socks.server_address[1]}"}
    return cli_json("search", "http://docs.invalid/", "ebb", env=environment, status=status)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy(socks, scheme):
    assert ask_through(socks, scheme)["documents"][0]["name"] == "tiny.ebb"
    assert socks.asked == {"docs.invalid"}


@pytest.mark.parametrize(
    ("scheme", "code"), [("socks5", "unreachable"), ("socks4", "bad-settings")]
)
def test_a_proxy_that_is_not_socks_5(socks, scheme, code):
    socks.greeting = b"HTTP/1.1 400 Bad Request\r\n\r\n"
    error = ask_through(socks, scheme, status=1)["error"]
    assert error["code"] == code and "proxy" in error["message"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the store is no folder")
def test_an_authority_in_the_systems_store(serve, tiny_folder, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    store = write(tmp_path / "store", {"ours.pem": authority.cert_pem.bytes()})
    subprocess.run(["openssl", "rehash", store], check=True)
    for variable in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(variable, raising=False)
    assert failure(query, serve(tiny_folder, context).url, "ebb").code == "bad-certificate"
    monkeypatch.setenv("SSL_CERT_DIR", str(store))  # where OpenSSL takes the system's store to be
    assert names(query(serve(tiny_folder, context).url, "ebb"))[0] == "tiny.ebb"


def test_a_netrc_that_cannot_be_parsed_costs_a_warning(tiny, tmp_path):
    write(tmp_path, {"netrc": "machine mail.invalid login me password s3cret port 587\n"})
    result = query(tiny.url, "ebb")
    assert (names(result)[0], codes(result)) == ("tiny.ebb", ["ignored-setting"])
    assert "s3cret" not in result.warnings[0].message


def test_read_the_docs_is_known_by_its_headers_even_to_the_next_process(tiny):
    def keeps_the_interval(**options):
        """A slow machine can only make this more true."""
        tiny.forget()
        began = time.monotonic()
        with on_behalf_of(CallerContext(runtime=Runtime())):
            query(tiny.url, "tiny.ebb", **options)
        return 3 <= len(tiny.paths) <= 1 + (time.monotonic() - began) / 0.3

    def as_read_the_docs(handler):
        finish = handler.end_headers
        handler.end_headers = lambda: (handler.send_header("X-RTD-Project", "tiny"), finish())
        handler.serve_file()
        del handler.end_headers

    trust_loopback()
    tiny.routes["*"] = as_read_the_docs
    assert keeps_the_interval()
    tiny.routes.clear()
    assert keeps_the_interval(refresh=True)
