# shellcheck shell=bash
# For bash and zsh. Inside a memvault mount, a grep without flags searches by meaning.

_memvault_is_mounted() {
  local folder=$1
  [ -e "$folder" ] || return 1
  [ -d "$folder" ] || folder=$(dirname -- "$folder")
  folder=$(CDPATH='' builtin cd -P -- "$folder" >/dev/null 2>&1 && pwd -P) || return 1
  while [ -n "$folder" ]; do
    [ -e "$folder/.memvault-mount" ] && return 0
    folder=${folder%/*}
  done
  return 1
}

_memvault_wants_meaning() {
  local argument
  [ $# -gt 0 ] && [ -n "$1" ] || return 1
  for argument; do
    case $argument in -*) return 1 ;; esac
  done
  shift
  if [ $# -eq 0 ]; then
    [ -p /dev/stdin ] || [ -f /dev/stdin ] && return 1
    set -- .
  fi
  for argument; do
    _memvault_is_mounted "$argument" || return 1
  done
}

# Written with `function`, since grep is often an alias that adds --color=auto.
function grep {
  local found skipped=0
  case ${1-} in --color=auto | --colour=auto) skipped=1 ;; esac
  # In a pipe or a substitution, this runs in a subshell.
  if [ "${BASH_SUBSHELL:-${ZSH_SUBSHELL:-0}}" -ne 0 ] || ! _memvault_wants_meaning "${@:$((skipped + 1))}"; then
    command grep "$@"
    return
  fi
  found=$(memvault grep -- "${@:$((skipped + 1))}") || return 2
  [ -n "$found" ] && printf '%s\n' "$found"
}
