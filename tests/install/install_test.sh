#!/usr/bin/env bash
# install_test.sh BUILD: installs a finished build into a temporary prefix, moves that, and tries it.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cmake --install "$1" --prefix "$folder/first" >/dev/null
mv "$folder/first" "$folder/moved"
"$here/try_prefix.sh" "$folder/moved"

echo "== Without its modules, kiln lacks only what they hold, and names their packages"
find "$folder/moved" -name 'libkiln-*.so.*' -delete
scene=$here/../../examples/tutorials/scene.xml
"$folder/moved/bin/kiln" "$scene" -o "$folder/scene.png"
[[ $("$folder/moved/bin/kiln" "$scene" -o "$folder/scene.exr" 2>&1) == *libopenexr-dev* ]]
[[ $("$folder/moved/bin/kiln" formats) == *"needs libopenexr-dev"* ]]
printf 'FUJIFILMCCD-RAW ' >"$folder/photo.raf"
[[ $("$folder/moved/bin/kiln" "$folder/photo.raf" -o "$folder/photo.png" 2>&1) == *libraw-dev* ]]
[[ $("$folder/moved/bin/kiln" "$scene" -o "$folder/scene.avif" 2>&1) == *libavif-dev* ]]
[[ $("$folder/moved/bin/kiln" "$scene" -o "$folder/scene.gif" 2>&1) == *libgif-dev* ]]
[[ $("$folder/moved/bin/kiln" "$scene" -o "$folder/scene.jxl" 2>&1) == *libjxl-dev* ]]
printf '\0\0\0\030ftypheic\0\0\0\0mif1heic' >"$folder/photo.heic"
[[ $("$folder/moved/bin/kiln" "$folder/photo.heic" -o "$folder/photo.png" 2>&1) == *libheif-dev* ]]
echo '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="5"/></svg>' >"$folder/dot.svg"
"$folder/moved/bin/kiln" "$folder/dot.svg" -o "$folder/dot.png"
sed 's|<circle r="5"/>|<text y="8">A</text>|' "$folder/dot.svg" >"$folder/letter.svg"
[[ $("$folder/moved/bin/kiln" "$folder/letter.svg" -o "$folder/letter.png" 2>&1) == *librsvg2-dev* ]]
[[ $("$folder/moved/bin/kiln" -o "$folder/text.png" -- text 2>&1) == *libpango1.0-dev* ]]

# Building it would take as long as building kiln did.
echo "== A project that fetches kiln is configured"
cmake -S "$here/fetch" -B "$folder/fetch" -DKILN_URL=unused -DKILN_TAG=unused \
  -DFETCHCONTENT_SOURCE_DIR_KILN="$here/../.." >/dev/null
