#!/usr/bin/env python3
"""Lists the public API in a folder of symbol graphs, or checks it against an earlier listing.

    api.py GRAPHS            prints the listing
    api.py GRAPHS LISTING    fails unless code written against LISTING still compiles
"""
import json
import pathlib
import re
import sys

SOURCES = pathlib.Path(__file__).resolve().parents[2] / "Sources"
# Adding one of these to a released type breaks its users' conformances and switches.
BINDING = ("requirement", "case")
IMPLIED = ("Copyable", "Escapable", "SendableMetatype")


def text(fragments):
    """A declaration without what callers can't see: parameter names and inlining attributes."""
    spelled = "".join(f["spelling"] for f in fragments if f["kind"] != "internalParam")
    spelled = re.sub(r"([(,] ?): ", r"\1_: ", spelled)
    spelled = re.sub(r"@(inlinable|inline\(__always\)) ", "", spelled)
    # An alias of `any Actor` whose name is an error message.
    spelled = re.sub(r"isolated `?an actor: [^=`]*manual`?", "isolated any Actor", spelled)
    return re.sub(r"\s+", " ", spelled).replace(" :", ":")


def conditions(constraints):
    parts = sorted(f"{c['lhs']} {c['kind']} {c['rhs']}" for c in constraints or [])
    return f" if {', '.join(parts)}" if parts else ""


def availability(symbol):
    parts = sorted(
        f"{a['domain']} {a['introduced']['major']}.{a['introduced'].get('minor', 0)}"
        for a in symbol.get("availability", []) if "introduced" in a)
    return f" from {', '.join(parts)}" if parts else ""


def listing(folder):
    """A set of (module, path, kind, detail)."""
    graphs = [json.loads(p.read_text()) for p in sorted(pathlib.Path(folder).glob("Tidings*.json"))]
    graphs = [g for g in graphs if (SOURCES / g["module"]["name"]).is_dir()
              and not g["module"]["name"].endswith("Plugin")]
    # A module's graph repeats what the module re-exports.
    own = {(g["module"]["name"], s["identifier"]["precise"]) for g in graphs for s in g["symbols"]}
    others = {module: imported_with(module) - {module} for module in {module for module, _ in own}}
    own = {(module, name) for module, name in own if not any((o, name) in own for o in others[module])}
    paths = {s["identifier"]["precise"]: ".".join(s["pathComponents"])
             for g in graphs for s in g["symbols"]}
    links = [(g["module"]["name"], r) for g in graphs for r in g["relationships"]]
    required = {r["source"] for _, r in links if r["kind"] == "requirementOf"}
    # A default that only a refining protocol gives leaves the requirement as it was.
    required -= {r["target"] for _, r in links if r["kind"] == "defaultImplementationOf"
                 and paths.get(r["source"]) == paths.get(r["target"])}
    entries = set()
    for graph in graphs:
        for symbol in graph["symbols"]:
            name, kind = symbol["identifier"]["precise"], symbol["kind"]["identifier"]
            if "::SYNTHESIZED::" in name or kind == "swift.extension":
                continue
            if (graph["module"]["name"], name) not in own:
                continue
            kind = "requirement" if name in required else kind.split(".")[-1]
            detail = ("open " if symbol["accessLevel"] == "open" else "")
            detail += text(symbol["declarationFragments"])
            detail += conditions(symbol.get("swiftExtension", {}).get("constraints"))
            entries.add((graph["module"]["name"], paths[name], kind, detail + availability(symbol)))
    for module, link in links:
        if link["kind"] in ("conformsTo", "inheritsFrom") and link["source"] in paths:
            target = paths.get(link["target"]) or link["targetFallback"].split(".", 1)[1]
            detail = target + conditions(link.get("swiftConstraints"))
            if target not in IMPLIED:
                entries.add((module, paths[link["source"]], link["kind"], detail))
    return {e for e in entries if not any((other, *e[1:]) in entries for other in others[e[0]])}


def imported_with(module):
    """The module and all that it re-exports. A declaration may move to any of them."""
    code = "".join(p.read_text() for p in (SOURCES / module).rglob("*.swift"))
    return {module}.union(*map(imported_with, re.findall(r"@_exported (?:public )?import (\w+)", code)))


def as_designated(entries):
    """The convenience initialisers that users can't tell from designated ones, for want of subclasses."""
    open_types = {path for _, path, _, detail in entries if detail.startswith("open ")}
    return {(module, path, kind, detail.replace("convenience ", "", 1))
            for module, path, kind, detail in entries
            if kind == "init" and path.rsplit(".", 1)[0] not in open_types}


def breaks(released, current):
    current = current | as_designated(current)
    reachable = {module: imported_with(module) for module in {entry[0] for entry in released}}
    for module, *rest in sorted(released):
        if not any((other, *rest) in current for other in reachable[module]):
            yield "gone or changed: " + " | ".join([module, *rest])
    known = {entry[1:] for entry in released}
    types = {path for _, path, _, _ in released}
    for _, path, kind, detail in sorted(current):
        if kind in BINDING and (path, kind, detail) not in known and path.rsplit(".", 1)[0] in types:
            yield f"new {kind} in a released type: {path}"


def main(folder, released=None):
    current = listing(folder)
    if released is None:
        return print("\n".join(" | ".join(entry) for entry in sorted(current)))
    lines = pathlib.Path(released).read_text().splitlines()
    found = list(breaks({tuple(line.split(" | ", 3)) for line in lines}, current))
    if found:
        sys.exit("\n".join(found))
    print(f"All {len(lines)} released entries stand.")


if __name__ == "__main__":
    main(*sys.argv[1:])
