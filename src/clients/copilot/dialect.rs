//! Copilot's two dialects. A hook that is registered for `PreToolUse` gets keys like Claude Code's. One registered for
//! `preToolUse` gets camelCase keys and no event name, and so does any hook for a notification.

use serde_json::{Value, json};

use crate::clients::fields::Fields;
use crate::sys::clock;

/// The keys that are read, each in camelCase and in snake_case.
const KEYS: &[(&str, &str)] = &[
    ("sessionId", "session_id"),
    ("agentId", "agent_id"),
    ("parentAgentId", "parent_agent_id"),
    ("transcriptPath", "transcript_path"),
    ("toolName", "tool_name"),
    ("toolArgs", "tool_input"),
    ("toolResult", "tool_result"),
    ("response", "last_assistant_message"),
];

/// The first of these keys that a payload has names its event.
const EVENTS: &[(&[&str], &str)] = &[
    (&["notification_type"], "Notification"),
    (&["hookName"], "PermissionRequest"),
    (&["tool_result"], "PostToolUse"),
    (&["tool_name", "error"], "PostToolUseFailure"),
    (&["tool_name"], "PreToolUse"),
    (&["stopReason", "agentName"], "SubagentStop"),
    (&["stopReason"], "Stop"),
    (&["prompt"], "UserPromptSubmit"),
    (&["source"], "SessionStart"),
    (&["trigger"], "PreCompact"),
    (&["reason"], "SessionEnd"),
];

/// Every payload of Copilot's has a `timestamp`, and none of Claude Code's does. Should Claude Code gain one, its call
/// ids and permission mode will still tell it apart.
pub fn is_sender(payload: &Value) -> bool {
    let has = |key: &str| payload.get(key).is_some();
    has("timestamp") && (has("hook_event_name") || has("sessionId")) && !has("tool_use_id") && !has("permission_mode")
}

/// Gives a payload of either dialect snake_case keys, an event name, and a tool's arguments as an object.
pub fn normalize(payload: &mut Fields) {
    for (camel, snake) in KEYS {
        if let Some(value) = payload.0.shift_remove(*camel) {
            payload.0.insert((*snake).to_owned(), value);
        }
    }
    // A patch is a bare string. So were all arguments, as JSON, in older versions.
    if let Some(text) = payload.peek("tool_input") {
        let input = serde_json::from_str(text).ok().filter(Value::is_object).unwrap_or_else(|| json!({"patch": text}));
        payload.0.insert("tool_input".to_owned(), input);
    }
    if !payload.has("hook_event_name") {
        let implied = EVENTS.iter().find(|(keys, _)| keys.iter().all(|key| payload.has(key))).map(|(_, name)| *name);
        payload.0.insert("hook_event_name".to_owned(), implied.into());
    }
}

/// When the event happened, in milliseconds since the epoch. One dialect gives that number, and the other a date.
pub fn time(payload: &Fields) -> Option<u64> {
    let stamp = payload.0.get("timestamp")?;
    stamp.as_u64().or_else(|| clock::parse_ms(stamp.as_str()?))
}
