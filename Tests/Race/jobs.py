"""The other libraries' side of race.py, which mirrors main.swift. Usage: jobs.py LIBRARY JOB WORK.json RUNS"""
import gc
import json
import sys
from time import process_time

import libraries


def calls(device, edits):
    """Each edit as a method and its arguments, so that choosing them is not measured."""
    for edit in edits:
        (key, value), = [item for item in edit.items() if item[0] != "at"] or [(None, None)]
        if key == "to":
            yield device.move, (edit["at"], value)
        elif key == "card":
            yield device.insert, (edit["at"], [value])
        elif key:
            yield device.set, (edit["at"], key, value)
        else:
            yield device.remove, (edit["at"],)


def pair(library, saved):
    devices = [library(number, saved) for number in (2, 3)]
    # Loro reads a saved document only as it is asked for.
    for device in devices:
        device.values()
    return devices


def trivial_call(library, work, saved):
    call, start = library(1).trivial_call, process_time()
    for _ in range(100_000):
        call()
    return {"call": (process_time() - start) / 100_000}


def open_board(library, work, saved):
    start = process_time()
    device = library(2, saved)
    values = device.values()
    seconds = process_time() - start
    assert values == work["cards"]
    return {"open": seconds}


def edit_one_by_one(library, work, saved):
    (sender, receiver), seconds = pair(library, saved), []
    for edits in work["edits"]:
        due, start = list(calls(sender, edits)), process_time()
        for updates in [sender.exported(*call) for call in due]:
            receiver.merge(updates)
        seconds.append((process_time() - start) / len(edits))
    assert sender.values() == receiver.values()
    return {"title": seconds[1], "move": seconds[2]}


def edit_offline(library, work, saved):
    devices = pair(library, saved)
    version = devices[0].version()
    for device, edits in zip(devices, work["edits"]):
        for method, arguments in calls(device, edits):
            method(*arguments)
    start = process_time()
    news = [device.since(version) for device in devices]
    for device, updates in zip(devices, reversed(news)):
        device.merge(updates)
    seconds = process_time() - start
    assert devices[0].values() == devices[1].values()
    return {"offline": seconds}


def keystrokes(work):
    return [(entry["typist"], entry["seen"], [tuple(patch.values()) for patch in entry["patches"]])
            for entry in work["keystrokes"]]


def finish(library, device, work):
    saved = device.save()
    assert device.text() == library(7, saved).text() == work["text"]
    return len(saved)


def type_alone(library, work, saved):
    device, typed = library(1), [patches for _, _, patches in keystrokes(work)]
    start = process_time()
    for patches in typed:
        device.type(patches)
    return {"alone": process_time() - start, "alone size": finish(library, device, work)}


def type_together(library, work, saved):
    devices, typed, sent, merged = [library(1), library(2)], keystrokes(work), [[], []], [0, 0]

    def catch_up(typist, count):
        if count > merged[typist]:
            devices[typist].merge(sent[1 - typist][merged[typist]:count])
            merged[typist] = count

    start = process_time()
    for typist, seen, patches in typed:
        catch_up(typist, seen)
        update, = devices[typist].exported(devices[typist].type, (patches,))
        sent[typist].append(update)
    for typist in (0, 1):
        catch_up(typist, len(sent[1 - typist]))
    return {"together": process_time() - start,
            "together size": min(finish(library, device, work) for device in devices)}


JOBS = {"call": trivial_call, "open": open_board, "edit": edit_one_by_one, "offline": edit_offline,
        "alone": type_alone, "together": type_together}


def main(name, job, path, count):
    library, saved, runs = libraries.ALL[name], None, []
    with open(path) as file:
        work = json.load(file)
    if "cards" in work:
        first = library(1)
        first.insert(0, work["cards"])
        saved = first.save()
    # Python's collector is no part of any library.
    gc.disable()
    start = process_time()
    while len(runs) < int(count) and process_time() - start < 8:
        gc.collect()
        runs.append(JOBS[job](library, work, saved))
    print(json.dumps(runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
