#!/usr/bin/env bash
# Calls terraphim-agent the way its users' PostToolUse scripts do: twice, on one stdout, ignoring failures.
payload=$(cat)
terraphim-agent learn hook --format claude <<<"$payload" || true
terraphim-agent hook --hook-type post-tool-use --json <<<"$payload" || true
