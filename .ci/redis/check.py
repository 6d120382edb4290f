"""check.py PROGRAM: runs several RedisBoards against a real server of its own, and breaks things on the way."""
import json
import random
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)
SOCKET, KEY = str(folder / "redis.sock"), "tidings:board"
processes, chance = [], random.Random(1)
# Each edit that a process has said is saved.
titles, votes = [], 0


def wait_until(what, condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"It never came true that {what}."
        time.sleep(0.02)


def redis(*words, data=None):
    command = ["redis-cli", "-s", SOCKET] + (["-x"] if data else []) + list(words)
    return subprocess.run(command, input=data, capture_output=True).stdout.strip()


def start_server(*options):
    server = subprocess.Popen(["redis-server", "--port", "0", "--unixsocket", SOCKET, "--dir", folder, "--save", "",
                               *options], stdout=subprocess.DEVNULL)
    processes.append(server)
    wait_until("the server answers", lambda: redis("PING").startswith((b"PONG", b"NOAUTH")))
    return server


def kill(process):
    process.kill()
    process.wait()


class Client:
    def __init__(self, name, address=SOCKET, home=None):
        self.name, self.log = name, folder / f"{len(processes)}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen([sys.argv[1], address, folder / (home or name), name], encoding="utf-8",
                                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        processes.append(self.process)

    def ask(self, line):
        print(line, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().strip()

    def says(self, words):
        wait_until(f"{self.name} says {words!r}", lambda: words in self.log.read_text())

    def board(self):
        return json.loads(self.ask("json"))

    def edit(self, count):
        global votes
        for _ in range(count):
            kind = chance.choice(["add", "vote", "move"] if len(self.board()["cards"]) > 2 else ["add"])
            title = f"{self.name} {len(titles)} $3 *1 é 日本 \"\\r\\n\""
            assert self.ask({"add": f"add {title}", "vote": "vote", "move": "move 3 1"}[kind]) == "Saved."
            titles.extend([title] * (kind == "add"))
            votes += kind == "vote"


def expect_equal(step, *clients):
    def is_whole():
        boards = [client.board() for client in clients]
        return (all(board == boards[0] for board in boards) and boards[0]["votes"] == votes
                and sorted(card["title"] for card in boards[0]["cards"]) == sorted(titles))
    wait_until(f"all have every edit {step}", is_whole)
    print(f"{len(clients)} processes have all {len(titles)} cards and {votes} votes {step}.")


def newcomer(step, *others):
    """It has only the stream to go by."""
    client = Client(f"new{len(processes)}")
    expect_equal(step, client, *others)
    kill(client.process)


def edit_in_turns(count, *clients):
    for _ in range(count):
        chance.choice(clients).edit(1)


def check():
    ann, bob = Client("ann"), Client("bob")
    ann.says(f"Can't use a Redis server at {SOCKET}. No such file or directory.")
    edit_in_turns(10, ann, bob)
    server, cy = start_server(), Client("cy")
    expect_equal("that were made before there was a server", ann, bob, cy)

    cy.edit(3)
    kill(cy.process)
    edit_in_turns(260, ann, bob)
    wait_until("the stream is trimmed", lambda: 0 < int(redis("XLEN", KEY)) < 200)
    cy = Client("cy")
    expect_equal("after one was killed and the stream trimmed", ann, bob, cy)
    newcomer("in a late one", ann)

    redis("SAVE")
    edit_in_turns(10, ann, bob, cy)
    kill(server)
    edit_in_turns(10, ann, bob, cy)
    server = start_server()
    newcomer("after the server came back with an old stream", ann, bob, cy)

    kill(server)
    (folder / "dump.rdb").unlink()
    edit_in_turns(10, ann, bob, cy)
    bob.edit(1)
    kill(bob.process)
    server, bob = start_server(), Client("bob")
    newcomer("after the server came back with none", ann, bob, cy)

    redis("DEL", KEY)
    newcomer("after the stream was deleted under them", ann, bob, cy)
    redis("DEL", KEY)
    edit_in_turns(5, ann, bob, cy)
    expect_equal("after it was deleted as they edited", ann, bob, cy)

    redis("XADD", KEY, "*", "delta", data=b"\xf5\x54\x01\r\n\0")
    ann.says("is passed over. The data is damaged")
    twin = Client("twin", address=str(folder / "nowhere.sock"), home="ann")
    twin.edit(2)
    wait_until("the folder brings its edits", lambda: len(ann.board()["cards"]) == len(titles) and ann.board()["votes"] == votes)
    ann.edit(1)
    expect_equal("with a bad entry, and edits that came through a folder", ann, bob, cy)

    for client in [ann, bob, cy]:
        client.process.stdin.close()
        assert client.process.wait(60) == 0
    kill(server)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    start_server("--bind", "127.0.0.1", "--port", port, "--requirepass", "open sesame")
    refused = Client("refused", f"redis://:wrong@127.0.0.1:{port}")
    refused.says("WRONGPASS")
    assert "wrong@" not in refused.log.read_text()
    address = f"redis://:open%20sesame@127.0.0.1:{port}/2"
    expect_equal("over TCP with a password", Client("cy", address), Client("dee", address))


try:
    check()
except BaseException:
    for log in sorted(folder.glob("*.log")):
        print(f"-- {log.name}", *log.read_text().splitlines()[-6:], sep="\n")
    raise
finally:
    for process in processes:
        kill(process)
