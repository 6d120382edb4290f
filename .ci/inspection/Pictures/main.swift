// Prints a picture whose names are hard to quote: Pictures dot|mermaid. names.py has what must be drawn.

import Tidings

let names = [
  #"say "hi""#, "cards[7].title", "{a|b}", "two\nlines", #"back\slash\"#, #"\N \G \l"#,
  "<b>bold</b>",
  "&amp; &#65; #quot;", "a --> b; end", "`*code*`", "%%{init}%% $$x$$", "fa:fa-bell", "日本 🙂",
  "\"]; x [\"",
]
let sources = names.map { Var(0).named($0) }
let sum = Derived { sources.reduce(0) { $0 + $1.value } }.named("sum")
let view = Receiver().named("view")
view.observe(sum) { _ in }.isPaused = true
sources[0].bind(to: sources[1])
let graph = Inspector.graph(around: sum)
print(CommandLine.arguments[1] == "dot" ? graph.dot : graph.mermaid)
