# shellcheck shell=bash
# Completes kiln's commands and flags, and after `--` its ops and their parameters. It asks the program for them.

_kiln_ops() { "$1" ops 2>/dev/null | cut -d ' ' -f 1; }

_kiln_commands() { "$1" --help | sed -n '/^Flags/q; s/^  kiln \([a-z][a-z]*\).*/\1/p'; }

# Takes the word that is being typed, the program, and the arguments so far.
_kiln_candidates() {
  local current=$1 program=${2/#\~/$HOME} word op='' in_chain=''
  shift 2
  for word; do
    [[ -n $in_chain && $word != *[]=[]* ]] && op=$word
    [[ $word == -- ]] && in_chain=yes
  done
  if [[ -n $in_chain ]]; then
    [[ -z $op ]] || "$program" ops "$op" 2>/dev/null | sed -n '/ (main input/d; s/^  \([^ ]*\) (input,.*/\1=[/p; s/^  \([^ ]*\) (.*/\1=/p'
    _kiln_ops "$program"
  elif [[ ${*: -1} == --device ]]; then
    echo auto cpu opencl
  elif [[ ${*: -1} == --type ]]; then
    echo u8 i8 u16 i16 u32 i32 f16 f32 f64
  elif [[ $current == -* ]]; then
    "$program" --help "${@:1:1}" 2>/dev/null | grep -oE '^  (-[a-z], )?--[a-z-]+' | tr , ' '
  elif (($# == 0)); then
    # A file may stand here as well, and bash offers those when no command fits.
    [[ -n $current && -n $(compgen -f -- "$current") ]] || _kiln_commands "$program"
  elif [[ $1 == help && $# == 1 ]]; then
    _kiln_commands "$program"
    _kiln_ops "$program"
  elif [[ ($1 == ops || $1 == check) && ${*: -1} != --plugin ]]; then
    _kiln_ops "$program"
  fi
}

_kiln() {
  # Bash also splits at `=` and `:`, which are parts of words here.
  local line=${COMP_LINE:0:COMP_POINT} words candidate
  local current=${line##*[[:space:]]}
  read -ra words <<<"${line%"$current"}"
  COMPREPLY=()
  while read -r candidate; do
    [[ $candidate == "$current"* ]] && COMPREPLY+=("${candidate#"${current%"${current##*[:=]}"}"}")
  done < <(_kiln_candidates "$current" "${words[@]}" | tr -s ' ' '\n')
  [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}

complete -o default -F _kiln kiln
