# What all scripts here share. They run in the project's root.

root=$PWD
# Emptied at the start of each run. Each check has a folder of its own in it.
work=$root/.build/checks

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Two checks may want apt at once.
install_package() { flock "$work/apt.lock" sh -c "apt-get update -qq && apt-get install -y -qq $1"; }

# The Swift libraries, each after those that it imports.
libraries() {
  local names module
  names=$(ls "$root/Sources" | grep -vxE 'CTidings|TidingsMacroPlugin')
  for module in $names; do
    { echo "$module"; sed -nE 's/^[@_a-zA-Z ]*import (\w+).*/\1/p' $(sources "$module"); } |
      sed "s/$/ $module/"
  done | tsort | grep -xF "$names"
}

test_modules() { (cd "$root/Tests" && ls -d *Tests); }

# sources MODULE
sources() {
  local parent=Sources
  [ -d "$root/Sources/$1" ] || parent=Tests
  find "$root/$parent/$1" -name '*.swift' | sort
}

# expect_prints PROGRAM FILE: the output must be what the "// Prints: " comments say, and nothing else.
expect_prints() {
  "$1" 2>&1 | diff -u <(sed -n 's|.*// Prints: ||p' "$2") - || fail "$2 printed something else."
}
