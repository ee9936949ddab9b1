"""A real web server on loopback, which logs its requests and misbehaves when told to."""

import functools
import http.server
import threading


class Web:
    def __init__(self, folder, tls=None):
        self.requests = []  # (path, headers)
        self.statuses = []
        self.routes = {}  # by path, or "*": a function that answers in place of the folder
        self.describe = reply(405)  # answers a HEAD request
        self.stopping = threading.Event()
        web = self

        class Handler(http.server.SimpleHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                if web.stopping.is_set():
                    self.close_connection = True
                    return
                web.requests.append((self.path, self.headers))
                route = web.routes.get(self.path) or web.routes.get("*")
                route(self) if route else self.serve_file()

            do_POST = do_GET

            def do_HEAD(self):
                web.requests.append((self.path, self.headers))
                web.describe(self)

            def serve_file(self):
                super().do_GET()

            def log_request(self, code="-", size="-"):
                web.statuses.append(int(code))

            def log_message(self, *_):
                pass

        class Server(http.server.ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *_):
                pass  # clients hang up on purpose here

        self._server = Server(("127.0.0.1", 0), functools.partial(Handler, directory=str(folder)))
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def forget(self):
        self.requests.clear()
        self.statuses.clear()

    def stop(self):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def stall(self, handler):
        self.stopping.wait(20)

    def drip(self, handler):
        reply(200, headers={"Content-Length": "100000"})(handler)
        while not self.stopping.wait(0.05):
            handler.wfile.write(b" ")


def reply(status=200, body=b"", headers=None):
    def answer(handler):
        data = body.encode() if isinstance(body, str) else body
        handler.send_response(status)
        for name, value in (
            {"Content-Length": len(data), "Content-Type": "text/html"} | (headers or {})
        ).items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(data)

    return answer


def redirect(target):
    return reply(302, headers={"Location": target})


def cut_short(handler):
    reply(200, b"<html><body>half", {"Content-Length": "5000"})(handler)
    handler.close_connection = True


def once(route):
    """Answers the first request, and leaves the rest to the folder."""
    waiting = [route]
    return lambda handler: waiting.pop()(handler) if waiting else handler.serve_file()
