"""The work of each job, as plain values that every library is given."""
import gzip
import json
import random

CARD_COUNT = 10_000
WORDS = "pack sea hills call plan fix buy read write book send draft check clean order paint".split()
TAGS = "home work urgent later bug idea trip money".split()


def new_title(chance):
    return "%s %s %02d" % (chance.choice(WORDS), chance.choice(WORDS), chance.randrange(100))


def new_card(chance, number):
    return {"id": number, "title": new_title(chance), "priority": chance.randrange(5),
            "isDone": chance.random() < 0.3, "tags": chance.sample(TAGS, 2)}


def board():
    chance = random.Random(1)
    return {"cards": [new_card(chance, number) for number in range(CARD_COUNT)]}


def single_edits():
    """Two edits to warm up, 200 titles and 200 moves."""
    chance = random.Random(5)
    spots = lambda: (chance.randrange(CARD_COUNT) for _ in range(200))
    return board() | {"edits": [
        [{"at": 0, "title": "warm"}, {"at": 0, "to": 1}],
        [{"at": at, "title": new_title(chance)} for at in spots()],
        [{"at": at, "to": to} for at, to in zip(spots(), spots())]]}


def offline_edits():
    """For each side, as many edits as there are cards. An edit that has only `at` is a removal."""
    def side(seed):
        chance, count = random.Random(seed), CARD_COUNT
        for step in range(CARD_COUNT):
            edit = {"at": chance.randrange(count)}
            kind, = chance.choices(["title", "priority", "isDone", "to", "card", None], [10, 4, 2, 2, 1, 1])
            if kind:
                edit[kind] = {"title": new_title(chance), "priority": chance.randrange(5),
                              "isDone": chance.random() < 0.5, "to": chance.randrange(count),
                              "card": new_card(chance, seed * 1_000_000 + step)}[kind]
            count += (kind == "card") - (kind is None)
            yield edit
    return board() | {"edits": [list(side(2)), list(side(3))]}


def typing(path):
    with gzip.open(path) as file:
        trace = json.load(file)
    keystrokes, clocks = [], []
    for entry in trace["txns"]:
        typist, clock = entry.get("agent", 0), [0, 0]
        for parent in entry.get("parents", []):
            clock = [max(pair) for pair in zip(clock, clocks[parent])]
        patches = [dict(zip(["at", "removed", "inserted"], patch)) for patch in entry["patches"]]
        if not all(patch["inserted"].isascii() for patch in patches):
            raise ValueError(f"{path} is not in ASCII, and the libraries count other text in different ways.")
        keystrokes.append({"typist": typist, "seen": clock[1 - typist], "patches": patches})
        clock[typist] += 1
        clocks.append(clock)
    return {"keystrokes": keystrokes, "text": trace["endContent"]}
