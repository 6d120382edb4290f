# Compiles and links with swiftc against what SwiftPM has built, so that nothing is built twice. Linux only.
#
# A tree is a folder under $work/trees. It has the modules, the macro plugin, a folder of objects for each
# module, and the flags for compiling more of its kind. `debug` is what `swift test` builds, and `release` is
# what a user's package gets. A sanitizer's tree is a copy of one, with some modules compiled again.

trees=$work/trees

# adopt TREE SWIFTPM_FOLDER FLAG...: makes a tree of SwiftPM's build.
adopt() {
  local tree=$trees/$1 built=$2 module suffix
  shift 2
  mkdir -p "$tree/modules" "$tree/objects/CTidings"
  for module in $(libraries) TidingsMacroPlugin TestSupport SampleModel $(test_modules); do
    # What depends on the plugin, as the tests do, is built as a tool.
    for suffix in "" -tool; do
      [ -f "$built/Modules$suffix/$module.swiftmodule" ] || continue
      ln -s "$built/Modules$suffix/$module".swift* "$tree/modules"
      mkdir "$tree/objects/$module"
      # Going by the sources leaves out the objects of deleted files.
      ln -s $(sources "$module" | sed "s|.*/|$built/$module$suffix.build/|; s|\$|.o|") "$tree/objects/$module"
      break
    done
  done
  ln -s "$built"/CTidings.build/*.c.o "$tree/objects/CTidings"
  sed -nE 's/.*"-module-name","Tidings",.*"-package-name","([^"]*)".*/\1/p' "$built.yaml" | uniq >"$tree/package"
  printf '%s\n' "$@" -swift-version 6 -wmo -gline-tables-only -warnings-as-errors \
    -Xcc "-fmodule-map-file=$built/CTidings.build/module.modulemap" \
    -load-plugin-executable "$built/TidingsMacroPlugin-tool#TidingsMacroPlugin" >"$tree/flags"
}

# in_tree TREE ARGUMENT...: runs swiftc as a user of the tree's modules.
in_tree() {
  local tree=$trees/$1
  shift
  swiftc "@$tree/flags" -I "$tree/modules" "$@"
}

# compile TREE MODULE [FILE...]: adds a module of this package to the tree, or replaces it.
compile() {
  local name=$1 tree=$trees/$1 module=$2 flags=()
  shift 2
  [ $# -gt 0 ] || set -- $(sources "$module")
  [ "$module" != TidingsMacroPlugin ] ||
    flags=(-enable-testing -Xfrontend -entry-point-function-name -Xfrontend plugin_main)
  [[ $module == *Tests ]] || flags+=(-emit-module-path "$tree/modules/$module.swiftmodule")
  rm -rf "$tree/objects/$module" "$tree/modules/$module".swift*
  mkdir "$tree/objects/$module"
  in_tree "$name" "${flags[@]}" -package-name "$(cat "$tree/package")" -parse-as-library \
    -module-name "$module" -c -o "$tree/objects/$module/$module.o" "$@"
}

# copy_tree TREE COPY
copy_tree() { cp -a "$trees/$1" "$trees/$2"; }

# sanitize TREE COPY SANITIZER MODULE...: the C code and the named modules are instrumented in the copy.
sanitize() {
  local name=$2 tree=$trees/$2 sanitizer=$3 file module
  copy_tree "$1" "$name"
  shift 3
  echo "-sanitize=$sanitizer" >>"$tree/flags"
  rm "$tree"/objects/CTidings/*
  for file in Sources/CTidings/*.c; do
    clang -O2 -g -fPIC -Wall -Werror "-fsanitize=$sanitizer" -I Sources/CTidings/include \
      -c "$file" -o "$tree/objects/CTidings/$(basename "$file").o"
  done
  for module in "$@"; do compile "$name" "$module"; done
}

# objects TREE MODULE...
objects() {
  local tree=$trees/$1 module
  shift
  for module in "$@"; do ls "$tree/objects/$module"/*.o; done
}

# program TREE OUTPUT ARGUMENT...: builds a user's program, as the module App.
program() {
  local name=$1 output=$2 library=$trees/$1/libTidingsProducts.so
  shift 2
  # Linking each program against a shared library is much quicker than against the objects.
  (
    flock 9
    [ -f "$library" ] || swiftc -emit-library -o "$library" $(objects "$name" CTidings $(libraries))
  ) 9>"$library.lock"
  in_tree "$name" -module-name App -o "$output" "$@" "$library"
}

# link_tests TREE MODULE...: makes the tree's test program of the test modules that are named.
link_tests() {
  local name=$1 tree=$trees/$1 others
  shift
  others=$(ls "$tree/objects" | grep -v 'Tests$')
  printf 'import Testing\nawait Testing.__swiftPMEntryPoint() as Never\n' >"$tree/main.swift"
  # The linker warns, by the thousand, about Address Sanitizer's own symbols.
  in_tree "$name" "$tree/main.swift" $(objects "$name" $others "$@") -o "$tree/tests" 2>&1 |
    sed "/Cannot export local symbol '__asan_/d"
}

# run_tests TREE [ARGUMENT...]: prints the summary, or all but the tests that passed if one didn't.
run_tests() {
  local tree=$trees/$1
  shift
  if NO_COLOR=1 timeout "${limit:-400}" "$tree/tests" "$@" >"$tree/tests.log" 2>&1; then
    grep -E 'Test run with [1-9][0-9]* tests .* passed' "$tree/tests.log" || fail "No test ran."
  else
    local status=$?
    grep -v '^[✔◇]' "$tree/tests.log" || true
    [ $status != 124 ] || tail "$tree/tests.log"
    fail "The tests ended with status $status. All their output is in $tree/tests.log."
  fi
}
