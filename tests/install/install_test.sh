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
[[ $("$folder/moved/bin/kiln" -o "$folder/text.png" -- text 2>&1) == *libpango1.0-dev* ]]

# Building it would take as long as building kiln did.
echo "== A project that fetches kiln is configured"
cmake -S "$here/fetch" -B "$folder/fetch" -DKILN_URL=unused -DKILN_TAG=unused \
  -DFETCHCONTENT_SOURCE_DIR_KILN="$here/../.." >/dev/null
