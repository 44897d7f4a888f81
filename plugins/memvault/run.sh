#!/bin/sh
# Starts the installed memvault as a hook (`codex` or `claude`) or as the MCP server (`mcp`).
home=${MEMVAULT_HOME:-$HOME/.memvault}

# An agent started from a desktop has no shell's PATH, so set-up notes where the programs are.
PATH=$PATH:$HOME/.local/bin
if [ -r "$home/programs" ] && IFS= read -r programs <"$home/programs"; then
    PATH=$programs:$PATH
fi

case $1 in
mcp) exec memvault mcp --home "$home" ;;
codex) settings=${CODEX_HOME:-$HOME/.codex}/hooks.json ;;
*) settings=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json ;;
esac

# Where set-up installed hooks of its own, these stand back, so that nothing is injected twice.
if grep -Eqs "memvault-hook'? $1 --home" "$settings" || ! command -v memvault-hook >/dev/null; then
    cat >/dev/null
    exit 0
fi
exec memvault-hook "$1" --home "$home"
