#!/usr/bin/env bash
# Calls terraphim-agent the way its users' PreToolUse scripts do, hazards included: it stops at the first failure,
# pastes the guard's reason into JSON unescaped, leaves the project, and grants permission to whatever was replaced.
set -euo pipefail

payload=$(cat)
command -v terraphim-agent >/dev/null || exit 0
[ "$(jq -r .tool_name <<<"$payload")" = Bash ] || exit 0
line=$(jq -r .tool_input.command <<<"$payload")

verdict=$(terraphim-agent guard --json <<<"$line")
if [ "$(jq -r .decision <<<"$verdict")" = block ]; then
    printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"%s"}}\n' \
        "$(jq -r .reason <<<"$verdict")"
    exit 0
fi

cd ~/.config/terraphim 2>/dev/null || exit 0
terraphim-agent graph --role "Terraphim Engineer" >/dev/null 2>&1 || true

replaced=$(printf %s "$line" | terraphim-agent replace --role "Terraphim Engineer" --json)
if [ "$(jq .changed <<<"$replaced")" = true ]; then
    jq '{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput: {command: .result}}}' \
        <<<"$replaced"
else
    terraphim-agent hook --hook-type pre-tool-use --json <<<"$payload"
fi
