"""check.py PEER [ROUNDS]: checks the library's patches against PyPI's jsonpatch, in both directions.

PEER is the program that Tests/PatchPeer builds.
"""

import copy
import json
import random
import subprocess
import sys

import jsonpatch

peer = subprocess.Popen(
    [sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, encoding="utf-8"
)
counts = {"ours applied": 0, "its differences applied": 0, "operations agreed": 0, "both refused": 0}


def ask(line):
    peer.stdin.write(line + "\n")
    peer.stdin.flush()
    return json.loads(peer.stdout.readline())


def require(condition, *facts):
    if not condition:
        sys.exit("FAILED: " + "\n".join(json.dumps(fact) for fact in facts))


def follow(document, answer):
    """Applies the peer's patches to `document`, which must give the peer's new one."""
    for patch in answer["patches"]:
        document = jsonpatch.apply_patch(document, patch)
        counts["ours applied"] += 1
    require(document == answer["document"], "Our patches give another document.", document, answer)
    return document


def pointers(value, path=""):
    """Each pointer into `value`, with what it points at."""
    yield path, value
    if isinstance(value, (dict, list)):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from pointers(child, f"{path}/{str(key).replace('~', '~0').replace('/', '~1')}")


def random_operation(document, dice):
    """An operation on strings and tests of anything, so that the result still fits the model."""
    places = dict(pointers(document))
    texts = [path for path, value in places.items() if isinstance(value, str)]
    text = dice.choice([path for path in texts if not path.endswith("/type") and "/labels/" not in path])
    tags = [path for path in places if path.endswith("/tags")]
    targets = [f"/look/place/notes/{key}" for key in ["", "x", "~0", "~1", "~01", "-", "01"]]
    targets += [f"{path}/{offset}" for path in tags for offset in ["0", "1", "-", "9", "-1", "1e0"]]
    target, anywhere = dice.choice(targets), dice.choice(list(places))
    loose = dice.choice([path for path in places if "/tags/" in path or "/place/notes/" in path] or [target])
    return dice.choice([
        {"op": "add", "path": target, "value": "added", "unknown": 1},
        {"op": "replace", "path": text, "value": "\u00e9\U0001f642"},
        {"op": "copy", "from": text, "path": target},
        {"op": "move", "from": loose, "path": target},
        {"op": "remove", "path": loose},
        {"op": "test", "path": anywhere, "value": places[anywhere]},
        {"op": "test", "path": anywhere, "value": places[dice.choice(list(places))]},
    ])


def apply_theirs(document, patch):
    try:
        return jsonpatch.apply_patch(document, copy.deepcopy(patch))
    except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException):
        return None


for seed in range(int(sys.argv[2]) if len(sys.argv) > 2 else 40):
    dice = random.Random(seed)
    document = ask(f"new {seed}")["document"]
    history = [document]
    for _ in range(40):
        document = follow(document, ask("edit"))
        history.append(document)

    for goal in dice.sample(history, 8):
        patch = jsonpatch.make_patch(document, goal).patch
        if apply_theirs(document, patch) != goal:
            continue  # Its differences are sometimes wrong by its own account.
        answer = ask(json.dumps(patch))
        require(answer["document"] == goal, "Its patch gives another model.", document, patch, answer)
        document = follow(document, answer)
        counts["its differences applied"] += 1

    for _ in range(30):
        patch = [random_operation(document, dice) for _ in range(dice.randint(1, 3))]
        expected, answer = apply_theirs(document, patch), ask(json.dumps(patch))
        require((expected is None) == (answer["error"] is not None), "One refused.", document, patch, answer)
        require(answer["document"] == (expected or document), "They disagree.", document, patch, answer)
        document = follow(document, answer)
        counts["both refused" if expected is None else "operations agreed"] += 1

peer.stdin.close()
require(peer.wait() == 0 and all(counts.values()), "Something was never tried.", counts)
print(counts)
