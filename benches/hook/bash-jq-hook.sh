#!/bin/bash
# The usual hand-made hook, for comparison: jq to read the payload, patterns to judge it, jq to answer.
command=$(jq -r '.tool_input.command // empty')
for pattern in 'rm +-[a-z]*r[a-z]*f' 'git +reset +--hard' 'git +push.*--force' 'git +clean +-[a-z]*f' 'DROP +TABLE'; do
    if [[ $command =~ $pattern ]]; then
        exec jq -cn --arg reason "BLOCKED: $pattern" \
            '{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: $reason}}'
    fi
done
