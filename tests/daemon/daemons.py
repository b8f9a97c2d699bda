"""Starting daemons on free loopback ports, and talking to them."""

import os
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.support import COMMAND, PATIENCE, split, wait_until


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.replies = self.socket.makefile("rb")

    def send(self, text):
        self.socket.sendall(text.encode() if isinstance(text, str) else text)

    def reply(self):
        return self.replies.readline().decode()

    def ask(self, line):
        self.send(line + "\n")
        return self.reply()

    def exchange(self, text):
        """As `nc -N` does: send all, end the sending side, and meanwhile read to the end."""

        def send_all():
            self.send(text)
            self.socket.shutdown(socket.SHUT_WR)

        (sender := threading.Thread(target=send_all)).start()
        replies = self.replies.read().decode()
        sender.join()
        return replies

    def flood(self, text):
        """Send again and again, never reading, until the daemon takes no more. Gives the bytes."""
        self.socket.settimeout(0.5)
        sent = 0
        try:
            while sent < 1 << 28:
                sent += self.socket.send(text[sent % len(text) :])
        except TimeoutError:
            self.socket.settimeout(PATIENCE)
            return sent
        raise AssertionError("the daemon reads on without bound")

    def close(self):
        self.replies.close()
        self.socket.close()


class Daemon:
    def __init__(self, process):
        self.process = process
        self.clients = []
        wait_until(lambda: os.path.exists("port") or process.poll() is not None)
        assert process.poll() is None, self.log
        self.port = int(Path("port").read_text())

    @property
    def log(self):
        return Path("daemon.log").read_text()

    def connect(self):
        self.clients.append(Client(self.port))
        return self.clients[-1]

    def exchange(self, text):
        return self.connect().exchange(text)

    def signal_and_await(self, number, message):
        before = self.log.count(message)
        self.process.send_signal(number)
        wait_until(lambda: self.log.count(message) > before)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(PATIENCE)


@contextmanager
def serving(arguments="", **options):
    Path("port").unlink(missing_ok=True)
    command = [*COMMAND, *split(f"--daemon --foreground --port 0 --port_file port {arguments}")]
    with open("daemon.log", "w") as log:
        process = subprocess.Popen(command, stderr=log, stdin=subprocess.DEVNULL, **options)
    try:
        daemon = Daemon(process)
        yield daemon
        for client in daemon.clients:
            client.close()
        assert "Traceback" not in daemon.log
    finally:
        process.kill()
        process.wait()
