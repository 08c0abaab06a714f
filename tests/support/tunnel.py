"""A proxy on loopback that speaks HTTP CONNECT and SOCKS5. Whatever host is asked for, it connects to loopback."""

import base64
import contextlib
import re
import select
import socket
import socketserver
import threading


class Tunnel(socketserver.ThreadingTCPServer):
    """A context manager. `asked` holds the address and the login of each connection."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port, self.asked = self.server_address[1], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        address, login, accepted = self._socks() if self.rfile.peek(1)[:1] == b"\x05" else self._connect()
        self.server.asked.append((address, login))
        with socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))) as upstream:
            self.wfile.write(accepted)
            other = {upstream: self.connection, self.connection: upstream}
            with contextlib.suppress(ConnectionError):
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    def _connect(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n")).decode()
        login = re.search(r"(?i)proxy-authorization: basic (\S+)", head)
        return head.split()[1], login and base64.b64decode(login[1]).decode(), b"HTTP/1.1 200 OK\r\n\r\n"

    def _socks(self):
        read = self.rfile.read
        read(read(2)[1])
        self.wfile.write(b"\x05\x00")
        host = read(read(1)[0]).decode() if read(4)[3] == 3 else socket.inet_ntoa(read(4))
        return f"{host}:{int.from_bytes(read(2), 'big')}", None, b"\x05\x00\x00\x01" + bytes(6)
