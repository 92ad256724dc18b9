#!/usr/bin/env bash
# try_prefix.sh PREFIX: uses an installed kiln in each of the ways that the manual describes, outside the checkout.
set -euo pipefail
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR

prefix=$1
kiln=$prefix/bin/kiln
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$(dirname "$0")"/../../examples/{embed,plugin} "$work"
cd "$work"
PKG_CONFIG_PATH=$(dirname "$(find "$prefix"/lib* -name kiln.pc)")
export CXXFLAGS="${CXXFLAGS:-} -Wall -Wextra -Wshadow -Werror"
export PKG_CONFIG_PATH POCL_WORK_GROUP_SPECIALIZATION=0
libdir=$(realpath "$(pkg-config --variable libdir kiln)")

# Succeeds if the output of a command has a line that matches a pattern.
prints() {
  local output
  output=$("${@:2}")
  grep -qE -- "$1" <<<"$output"
}

echo "== The program finds the library of its own prefix, which exports only the public API"
[[ $(realpath "$(ldd "$kiln" | awk '/libkiln/ { print $3 }')") == $(realpath "$libdir/libkiln.so") ]]
[[ $("$kiln" --version) == "kiln $(pkg-config --modversion kiln)" ]]
nm --dynamic --defined-only --demangle --format just-symbols "$libdir/libkiln.so" >exports
grep -q '^kiln::Engine::render(' exports
sed -E 's/^.* for //; s/^kiln::(detail::)?([A-Za-z_0-9]+).*/\2/' exports | sort -u | while read -r name; do
  grep -rqwF -- "$name" "$prefix/include/kiln" || { echo "$name is exported, but is in no header" && false; }
done

echo "== Both examples build with find_package"
for example in embed plugin; do
  cmake -S $example -B $example/build -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
  cmake --build $example/build
done
prints 'frame 2: the same plan' embed/build/glow
prints '320x240' "$kiln" info glow.png

echo "== OpenEXR and text come from the modules of this prefix, which nothing else loads"
LD_DEBUG=files "$kiln" -o text.png -- text 2>loaded
[[ $(realpath "$(sed -n 's/.*calling init: \(.*libkiln-text.*\)/\1/p' loaded)") == "$libdir"/* ]]
LD_DEBUG=files "$kiln" glow.png -o glow.exr 2>loaded
[[ $(realpath "$(sed -n 's/.*calling init: \(.*libkiln-exr.*\)/\1/p' loaded)") == "$libdir"/* ]]
prints '320x240' "$kiln" info glow.exr
LD_DEBUG=files "$kiln" glow.png -o glow.jpg 2>loaded
[[ $(grep -ciE 'exr|pango' loaded) == 0 ]]

echo "== The plugin runs on both devices"
for device in cpu opencl; do
  KILN_PLUGIN_PATH=$work/plugin/build "$kiln" glow.png -o $device.npy --device $device --report $device.json \
    -- acme:midtones gamma=2 acme:dilate radius=2
done
grep -A 1 '"op": "acme:dilate"' cpu.json | grep -q '"device": "cpu"'
grep -A 1 '"op": "acme:dilate"' opencl.json | grep -q '"device": "opencl:'
for op in dilate divide-by-mean flood fringes grain local-range whirl; do
  prints 'opencl tuned +ok' "$kiln" check "acme:$op" --plugin plugin/build/acme.so --device opencl
done

echo "== A program builds with pkg-config"
# shellcheck disable=SC2046,SC2086 # the flags are to be split
"${CXX:-c++}" -std=c++20 $CXXFLAGS embed/glow.cpp -o glow $(pkg-config --cflags --libs kiln)
LD_LIBRARY_PATH=$libdir prints 'id="halo"' ./glow cpu.npy

echo "== The man page has every command and flag"
tr -d "\\\\" <"$prefix/share/man/man1/kiln.1" >manual
for command in '' $("$kiln" --help | sed -n '/^Flags/q; s/^  kiln \([a-z][a-z]*\).*/\1/p'); do
  for word in "kiln $command" $("$kiln" ${command:+"$command"} --help | grep -oE -- '--[a-z-]+'); do
    grep -qF -- "$word" manual || { echo "the man page lacks '$word'" && false; }
  done
done

echo "== The shell completes commands, flags, ops and parameters"
# shellcheck source=cli/completion.sh
source "$prefix/share/bash-completion/completions/kiln"
completed() {
  COMP_LINE="$kiln $1"
  COMP_POINT=${#COMP_LINE}
  _kiln
  echo "${COMPREPLY[*]}"
}
[[ $(completed 'expl') == explain ]]
[[ $(completed 'glow.png --qual') == --quality ]]
[[ $(completed 'help expl') == explain && $(completed 'help noise-hu') == noise-hurl ]]
[[ $(completed 'check noise-hu') == noise-hurl ]]
[[ $(completed 'glow.png -- noise-hurl seed=1 pct') == pct-random= ]]
[[ $(KILN_PLUGIN_PATH=plugin/build completed 'glow.png -- acme:mid') == midtones ]]
