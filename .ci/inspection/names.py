"""Reads `dot -Tsvg` of Pictures, and fails unless Graphviz drew each name as it was given."""
import sys
from xml.etree import ElementTree

NAMES = [
    'say "hi"', "cards[7].title", "{a|b}", r"two\nlines", "back\\slash\\", r"\N \G \l", "<b>bold</b>",
    "&amp; &#65; #quot;", "a --> b; end", "`*code*`", "%%{init}%% $$x$$", "fa:fa-bell", "日本 🙂", '"]; x ["',
]
groups = list(ElementTree.parse(sys.stdin.buffer).iterfind(".//{*}g"))
drawn = [text.text for g in groups if g.get("class") == "node" for text in g.iterfind("{*}text")]
edges = sum(g.get("class") == "edge" for g in groups)
if sorted(drawn) != sorted(NAMES + ["sum", "view"]) or edges != len(NAMES) + 2:
    sys.exit(f"Graphviz drew {drawn}, with {edges} edges.")
print(f"Graphviz drew all {len(drawn)} names as text.")
