#!/bin/sh
# Written by `hookwright install`, which replaces this file. `hookwright uninstall` removes it.
#
# Hands one Claude Code event to hookwright. It always exits 0, because status 2 would block the tool.

for binary in @BINARY@ "${HOME-}/.local/share/hookwright/bin/hookwright" "$(command -v hookwright)" \
    "${HOME-}/.cargo/bin/hookwright" "${HOME-}/.local/bin/hookwright"; do
    if [ -x "$binary" ]; then
        "$binary" hook claude
        exit 0
    fi
done
