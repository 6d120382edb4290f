"""Checks ModelFile and ReplicaFolder in real processes: check.py PATH_OF_FILEPEER [KILLS]

It needs strace, and a kernel that lets a user mount a small disk in a namespace of their own.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

PEER = os.path.abspath(sys.argv[1])
KILLS = int(sys.argv[2]) if len(sys.argv) > 2 else 200
WRITES = "write,fsync,rename,renameat,renameat2,unlink,unlinkat,mkdir"


class Peer:
    """A running FilePeer. `wrapper` is a command that starts it."""

    def __init__(self, kind, path, name="a", wrapper=(), **options):
        self.process = subprocess.Popen(
            [*wrapper, options.pop("program", PEER), kind, path, name], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **options)
        greeting = self.line()
        assert greeting == "open", greeting

    def __enter__(self):
        return self

    def __exit__(self, *error):
        if error[0]:
            self.process.kill()
        self.process.communicate()

    def line(self):
        return self.process.stdout.readline().strip()

    def send(self, command):
        print(command, file=self.process.stdin, flush=True)

    def ask(self, command):
        self.send(command)
        return self.line()

    def do(self, *commands):
        for command in commands:
            answer = self.ask(command)
            assert answer == "ok", (command, answer)

    def counts(self):
        """How many edits of each name the board has. It must have each of them whole."""
        board = json.loads(self.ask("show"))
        counts = board["look"]["scores"]
        titles = [card["title"].split() for card in board["cards"]]
        assert {name: int(count) for name, count, _ in titles} == counts, board
        assert sum(counts.values()) == board["look"]["votes"] and len(titles) == len(counts), board
        return counts

    def work_until_killed(self, flushed):
        """Returns the count of the last flush that returned."""
        for line in self.process.stdout:
            flushed = int(line.split()[1]) if line.startswith("flushed") else flushed
        return flushed


def saved(kind, path):
    with Peer(kind, path, "reader") as peer:
        return peer.counts()


def until(condition):
    """Waits for something that the timer does. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)


def strace(log, calls, *options):
    return ["strace", "-f", "-qq", "-y", "-o", log, "-e", "trace=" + calls, *options]


def files_of(kind, path):
    return os.listdir(path if kind == "folder" else os.path.dirname(path))


# Crashes


def random_kills(kind, path):
    chance, flushed, interrupted = random.Random(1), 0, 0
    for _ in range(KILLS):
        with Peer(kind, path) as peer:
            assert flushed <= peer.counts().get("a", 0)
            peer.send("work 1000000")
            time.sleep(chance.uniform(0, 0.03))
            peer.process.kill()
            flushed = peer.work_until_killed(flushed)
        interrupted += os.path.exists(path) and any(n.endswith(".tmp") for n in files_of(kind, path))
    with Peer(kind, path) as peer:
        assert flushed <= peer.counts()["a"]
        peer.do("edit", "flush")
    assert interrupted > 0 and not any(name.startswith(".") for name in files_of(kind, path))
    return f"{KILLS} kills over {flushed} saves, {interrupted} of them in the middle of a write"


def kills_at_each_step(kind, path):
    """The process dies as it enters its n-th sync, rename or deletion. For a folder, those include whole folds."""
    flushed = kills = 0
    # With this much, a folder is bundled as well as rewritten.
    with Peer(kind, path) as peer:
        peer.do("grow 20000", "flush")
    for call, count in ("fsync", 12), ("renameat2", 12), ("unlink", 48 if kind == "folder" else 3):
        for number in range(1, count + 1, 1 if count < 20 else 3):
            tracer = strace(os.devnull, call, "-e", f"inject={call}:signal=KILL:when={number}")
            with Peer(kind, path, wrapper=tracer) as peer:
                assert flushed <= peer.counts().get("a", 0)
                peer.send("work 1000000")
                flushed, kills = peer.work_until_killed(flushed), kills + 1
    assert flushed <= saved(kind, path)["a"]
    return f"{kills} kills over {flushed} saves"


def order_of_calls(kind, path):
    """A kill can't show a missing sync, so this plays a disk that keeps nothing until it is synced."""
    root = os.path.dirname(path)
    path, log = root + "/new/inner/board", root + "/log"
    with Peer(kind, path, wrapper=strace(log, WRITES, "-z")) as peer:
        peer.do("grow 20000")
        peer.send("work 200")
        while peer.line() != "ok":
            pass
    unsynced, folders, counts = set(), set(), {"flushed": 0, "rename": 0, "unlink": 0}
    for line in open(log):
        call = re.match(r"\d+ +(write|fsync|rename|unlink|mkdir|)", line)[1]
        names = [name for name in re.findall(r'[<"](/[^>"]*)', line) if name.startswith(root)]
        if call == "write" and "flushed" in line:
            assert not unsynced and not folders, f"A flush returned before syncing {unsynced | folders}."
            counts["flushed"] += 1
        elif call == "write" and names:
            assert names[0].endswith(".tmp"), "A file was written in place: " + line
            unsynced.add(names[0])
        elif call == "fsync":
            unsynced -= set(names)
            folders -= set(names)
        elif call == "rename":
            assert names[0] not in unsynced, "A file got its name before it was synced: " + line
            folders.add(os.path.dirname(names[1]))
        elif call == "mkdir":
            folders.add(os.path.dirname(names[0]))
        elif call == "unlink" and not names[0].endswith(".tmp"):
            assert not folders, "A file was deleted before the one in its place was safe: " + line
        if call in counts:
            counts[call] += 1
    assert counts["flushed"] == 200 and counts["rename"] >= 200 and counts["unlink"] >= 150, counts
    return str(counts)


# The end of a process


def last_edits(kind, path):
    for total, command in (1, "hang"), (1001, "exit 1000"), (2001, "background 1000"):
        with Peer(kind, path) as peer:
            peer.send(command)
            if command == "hang":
                until(lambda: os.path.exists(path) and any(n[0] != "." for n in files_of(kind, path)))
                until(lambda: saved(kind, path).get("a"))
                peer.process.kill()
        assert saved(kind, path)["a"] == total, command
    with Peer(kind, path) as peer:
        peer.do("edit 1000")
    assert saved(kind, path)["a"] == 3001


# Failures


def fails_and_heals(peer, cause, mend):
    """The peer has one saved edit, and its next save is about to fail."""
    peer.do("edit")
    answer = peer.ask("flush")
    assert answer.startswith("failed") and cause in answer and cause in peer.ask("status"), answer
    mend()
    until(lambda: peer.ask("status") == "saved")


def full_disk(kind, path):
    disk = os.path.dirname(path)
    mount = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=256k disk "$0" && exec "$@"', disk]
    with Peer(kind, path, wrapper=mount) as peer:
        inside = f"/proc/{peer.process.pid}/root"
        peer.do("edit", "flush")
        with open(inside + disk + "/filler", "wb", buffering=0) as filler:
            filler.write(bytes(1 << 20))
            os.ftruncate(filler.fileno(), filler.tell() - 8192)
        peer.do("grow 50000")

        def mend():
            assert saved(kind, inside + path) == {"a": 1}
            os.remove(inside + disk + "/filler")

        fails_and_heals(peer, "No space left", mend)
        assert saved(kind, inside + path) == {"a": 2}
        assert not any(name.startswith(".") for name in files_of(kind, inside + path))


def read_only(kind, path):
    home, options = os.path.dirname(path), {}
    if os.getuid() == 0:
        # Root may write anywhere.
        options = {"user": 65534, "program": shutil.copy(PEER, home)}
        os.chown(home, 65534, -1)
    with Peer(kind, path, **options) as peer:
        peer.do("edit", "flush")
        for locked in [path] if kind == "folder" else [home, path]:
            mode = os.stat(locked).st_mode
            os.chmod(locked, mode & ~0o222)
            fails_and_heals(peer, "Permission denied", lambda: os.chmod(locked, mode))
        assert saved(kind, path) == peer.counts()


def failed_syncs(kind, path):
    """Whichever sync fails, the flush says so, and the process doesn't take its own file for another's."""
    for number in range(1, 4):
        tracer = strace(os.devnull, "fsync", "-e", f"inject=fsync:error=EIO:when={number}")
        with Peer(kind, path, wrapper=tracer) as peer:
            answers = []
            while not any("Input/output error" in answer for answer in answers):
                peer.do("edit")
                answers.append(peer.ask("flush"))
                assert len(answers) < 500
            peer.do("edit")
            until(lambda: peer.ask("flush") == "ok")
            assert saved(kind, path) == peer.counts()
    assert kind == "folder" or files_of(kind, path) == ["board"]


def attributes(kind, path):
    with Peer(kind, path) as peer:
        peer.do("flush")
        owner = (1234, 5678) if os.getuid() == 0 else (os.getuid(), os.getgid())
        os.chown(path, *owner)
        os.chmod(path, 0o660)
        os.setxattr(path, "user.tag", b"red")
        peer.do("edit", "flush")
    facts = os.stat(path)
    assert (facts.st_uid, facts.st_gid, facts.st_mode & 0o777) == (*owner, 0o660)
    assert os.getxattr(path, "user.tag") == b"red" and saved(kind, path) == {"a": 1}


# Other processes


def save_between_look_and_swap(kind, path):
    home = os.path.dirname(path)
    with Peer(kind, path) as peer:
        peer.do("flush")
    log = home + "/log"
    tracer = strace(log, "renameat2", "-e", "inject=renameat2:delay_enter=2s:when=1")
    with Peer(kind, path, wrapper=tracer) as peer:
        peer.do("edit")
        peer.send("flush")
        until(lambda: "renameat2" in open(log).read())
        with open(home + "/theirs", "w") as theirs:
            theirs.write('{"name":"theirs"}')
        os.rename(home + "/theirs", path)
        assert peer.line() == "ok"
    assert open(home + "/board (conflict)").read() == '{"name":"theirs"}' and saved(kind, path) == {"a": 1}


def three_processes(kind, path):
    peers = [Peer(kind, path, name) for name in "abc"]
    for peer in peers:
        peer.send("work 300")
    for peer in peers:
        while (line := peer.line()) != "ok":
            assert line.startswith("flushed"), line
    for peer in peers:
        peer.do("reload")
    assert len({peer.ask("show") for peer in peers}) == 1
    for peer in peers:
        peer.process.kill()
    assert saved(kind, path) == dict.fromkeys("abc", 300) and len(os.listdir(path)) <= 100


def read_that_blocks(kind, path):
    """One file takes an hour to fetch. Saving and merging go on without it."""

    def deliver(name):
        """Brings an edit from elsewhere. One that had seen the slow file's would rightly wait for that."""
        with Peer(kind, path + name, name) as other:
            other.do("edit", "flush")
        return [shutil.copy(file, path) for file in os.scandir(path + name)]

    os.mkdir(path)
    slow = [word for file in deliver("b") for word in ("-P", file)]
    tracer = strace(os.devnull, "read", *slow, "-e", "inject=read:delay_enter=3600s")
    with Peer(kind, path, wrapper=tracer, start_new_session=True) as peer:
        deliver("c")
        peer.do("edit", "flush", "reload")
        assert peer.counts() == {"a": 1, "c": 1}
        os.killpg(peer.process.pid, 9)
    assert saved(kind, path) == dict.fromkeys("abc", 1)


def idle(kind, path):
    with Peer(kind, path) as peer:
        peer.do("edit", "flush", "edit", "flush")
    log = os.path.dirname(path) + "/log"
    with Peer(kind, path, wrapper=strace(log, WRITES + ",read,%%stat")) as peer:
        peer.do("edit", "flush", "reload")
        peer.ask("status")

        def later():
            return [line for line in open(log).read().partition('"saved\\n"')[2].splitlines() if path in line]

        until(lambda: sum(f'"{path}"' in line for line in later()) >= 4)
    assert all("stat" in line for line in later()), later()


BOTH = [random_kills, kills_at_each_step, order_of_calls, last_edits, full_disk, read_only, failed_syncs, idle]
CHECKS = [(check, kind) for check in BOTH for kind in ("folder", "file")] + [
    (attributes, "file"), (save_between_look_and_swap, "file"),
    (three_processes, "folder"), (read_that_blocks, "folder")]


def run(check, kind):
    # Not every /tmp has extended attributes.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as home:
        result = check(kind, os.path.realpath(home) + "/board")
    print(f"{kind}: {check.__name__.replace('_', ' ')}: {result or 'ok'}", flush=True)


with ThreadPoolExecutor(3) as pool:
    for job in [pool.submit(run, *check) for check in CHECKS]:
        job.result()
