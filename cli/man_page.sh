#!/usr/bin/env bash
# man_page.sh KILN: prints the man page, whose commands, flags and examples are those of the program's own help.
set -euo pipefail
kiln=$1

# section HEADING [COMMAND]: the rows under a heading of the help.
section() { "$kiln" "${@:2}" --help | sed -n "/^$1:/,/^\$/s/^  //p"; }
escaped() { sed 's/\\/\\e/g; s/-/\\-/g'; }
entries() { escaped | sed -E 's/^(.*[^ ])  +(.*)/.TP\n\\fB\1\\fR\n\\\&\2./'; }

commands='' flags=''
while read -r row; do
  name=$(sed -nE 's/^kiln ([-[:alpha:]]+) .*/\1/p' <<<"$row")
  own=$(section Flags ${name:+"$name"})
  flags+=$own$'\n'
  names=$(sed -E 's/^(-., )?([^ ]+).*/\2/; /^--(help|version)$/d' <<<"$own" | paste -s -d ' ' | escaped)
  commands+=$(entries <<<"$row")$'\n'"It takes ${names// /, }."$'\n'
done < <(section Usage)

cat <<PAGE
.TH KILN 1 "" "$("$kiln" --version)" "User Commands"
.nh
.ad l
.SH NAME
kiln \- run a graph of image operations on the CPU or an OpenCL device
.SH SYNOPSIS
\fBkiln\fR [\fICOMMAND\fR] [\fIFILE\fR] [\fIFLAG\fR...] [\fB\-\-\fR \fICHAIN\fR]
.SH DESCRIPTION
kiln evaluates a graph of operations over a picture or a volume, tile by tile in bounded memory.
A \fIFILE\fR that ends in .xml or .gegl is a graph in GEGL's dialect, and any other is an image.
A \fICHAIN\fR is a list of ops, each followed by its \fIPARAMETER\fR=\fIVALUE\fR words, and is applied to the
file's result.
.SH COMMANDS
$commands.SH FLAGS
$(awk 'NF && !seen[$0]++' <<<"$flags" | entries)
.SH ENVIRONMENT
.TP
.B KILN_PLUGIN_PATH
Folders, separated by colons, from which every .so file is loaded as a plugin.
.TP
.B KILN_CACHE_DIR
Where built kernels and the machine's measured speeds are kept.
The default is kiln under \$XDG_CACHE_HOME or ~/.cache.
.TP
.B TMPDIR
Where tiles wait that do not fit the memory budget.
.SH EXIT STATUS
0 when every output is whole, 2 for a wrong call, and 1 for any other failure.
\fBkiln compare\fR exits with 0 if the images are the same, 1 if they differ, and 2 for any failure.
.SH EXAMPLES
.EX
$(section Examples | escaped)
.EE
.SH SEE ALSO
\fBkiln help\fR \fIOP\fR describes an op, and \fBkiln help\fR \fIWORD\fR searches for one.
The manual is in share/doc/kiln, starting with README.md.
Its page recipes.md has common commands of ImageMagick and libvips beside kiln's.
PAGE
