//! The protocol that Claude Code began, and that other clients follow with their own variations: a command gets one
//! JSON object with `hook_event_name`, and may answer with one that has `hookSpecificOutput`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Client;
use super::client::Probe;
use super::fields::{Fields, object};
use super::tools::{self, ToolReader};
use crate::check::Decision;
use crate::model::{Call, Event, Kind, Start, Verdict};

/// The probe for a client that keeps Claude Code's names.
pub const PROBE: Probe = Probe {
    payload: |command, cwd| probe_payload("PreToolUse", "Bash", command, cwd),
    reason: "/hookSpecificOutput/permissionDecisionReason",
};

/// A payload for the `event` before the shell `tool` runs `command`.
pub fn probe_payload(event: &str, tool: &str, command: &str, cwd: &Path) -> Value {
    json!({
        "hook_event_name": event, "session_id": "self-test", "cwd": cwd.to_string_lossy(),
        "tool_name": tool, "tool_input": {"command": command},
    })
}

/// An event with the fields that every payload has. Its kind is left for the caller to set.
pub fn event(client: &Client, payload: &mut Fields) -> Result<Event> {
    let name = payload.word("hook_event_name").context("the payload names no event")?;
    let mut event = client.event(&name, payload.cwd(), Kind::Other);
    event.session_id = payload.word("session_id").unwrap_or(event.session_id);
    event.agent_id = payload.word("agent_id");
    event.duration = payload.0.get("duration_ms").and_then(Value::as_u64).map(Duration::from_millis);
    event.transcript = payload.path("transcript_path", &event.cwd);
    Ok(event)
}

/// The kind of an event that is not about a tool, by Claude Code's name for it.
pub fn usual_kind(name: &str, payload: &mut Fields) -> Kind {
    match name {
        "SessionStart" => session_start(payload),
        "UserPromptSubmit" => Kind::Prompt(payload.text("prompt").unwrap_or_default()),
        "Stop" | "SubagentStop" => {
            let is_agent = |task: &Value| task["type"] == "subagent" || task["type"] == "workflow";
            let background_work = payload.list("background_tasks").iter().any(is_agent);
            let message = payload.text("last_assistant_message").unwrap_or_default();
            Kind::Stop { subagent: name != "Stop", background_work, message }
        }
        "PreCompact" => Kind::BeforeCompact { trigger: payload.word("trigger").unwrap_or_else(|| "auto".to_owned()) },
        "SessionEnd" => Kind::SessionEnd,
        "Notification" => notification(payload),
        "PermissionRequest" => {
            let tool = payload.word("tool_name").unwrap_or_else(|| "a tool".to_owned());
            Kind::permission_prompt(format!("The agent needs your permission to use {tool}"))
        }
        _ => Kind::Other,
    }
}

/// A prompt, for a client that also sends the stop gate's reason back as one. Only its label gives that away. Taken for
/// the user's words, it would become a correction and restart the stop gate's count.
pub fn typed_prompt(text: String) -> Kind {
    if text.starts_with(Decision::BLOCKED) { Kind::Other } else { Kind::Prompt(text) }
}

/// A client's own notification. Some only say that something has gone well.
pub fn notification(payload: &mut Fields) -> Kind {
    let message = payload.word("message").unwrap_or_else(|| "The agent is waiting for you".to_owned());
    match payload.word("notification_type") {
        Some(why) if why == "idle_prompt" || why.ends_with("_dialog") || why.ends_with("_input") => {
            Kind::Waiting { why, message }
        }
        Some(why) if !why.to_lowercase().contains("permission") => Kind::Other,
        _ => Kind::permission_prompt(message),
    }
}

/// Every client has the same words for why a session starts.
pub fn session_start(payload: &mut Fields) -> Kind {
    Kind::SessionStart(match payload.text("source").as_deref() {
        Some("resume" | "fork") => Start::Resume,
        Some("compact") => Start::Compact,
        _ => Start::Fresh,
    })
}

/// The tool call that a payload is about.
pub fn call(payload: &mut Fields, cwd: &Path, reader: ToolReader) -> Call {
    tools::call(payload.word("tool_use_id"), payload.text("tool_name"), payload.object("tool_input"), cwd, reader)
}

/// The reply where nothing about a tool call is refused or changed. `refusal` is the client's word for "go on
/// working" in answer to a stop.
pub fn usual_reply(event: &Event, decision: &Decision, refusal: &str) -> Value {
    match event.kind {
        Kind::Stop { .. } | Kind::Prompt(_) if decision.verdict == Verdict::Deny => refuse(decision, refusal),
        // Context would also make the agent go on, so a stop carries none.
        Kind::Stop { .. } | Kind::BeforeCompact { .. } | Kind::SessionEnd | Kind::Waiting { .. } | Kind::Other => {
            object([notice(decision)])
        }
        _ => event_reply(event, decision, [context(decision)]),
    }
}

/// A refusal at the top level of the reply.
pub fn refuse(decision: &Decision, refusal: &str) -> Value {
    object([("decision", json!(refusal)), ("reason", json!(decision.reason)), notice(decision)])
}

/// The reply to a client that lets a hook replace a result only by refusing it, with the new `text` as the reason.
/// Hints beside a refusal may be dropped, so they go in front of the text.
pub fn refuse_result(decision: &Decision, refusal: &str, text: &str) -> Value {
    let parts = [decision.reason.as_str(), &decision.context, text].into_iter().filter(|part| !part.is_empty());
    let reason = parts.collect::<Vec<&str>>().join("\n\n");
    object([("decision", json!(refusal)), ("reason", reason.into()), notice(decision)])
}

/// The text of a result: the string itself, or else that of its parts, which have it under `text`.
pub fn text_of(result: &Value) -> String {
    match result {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        part => part.get("text").map(text_of).unwrap_or_default(),
    }
}

/// A reply with `fields` in the part that belongs to one event. That part must name the event, unless it is empty.
pub fn event_reply<const N: usize>(event: &Event, decision: &Decision, fields: [(&str, Value); N]) -> Value {
    let mut fields = object(fields);
    if fields != json!({}) {
        fields["hookEventName"] = event.name.as_str().into();
    }
    object([("hookSpecificOutput", fields), notice(decision)])
}

/// The field that holds hints for the model.
pub fn context(decision: &Decision) -> (&'static str, Value) {
    ("additionalContext", json!(decision.context))
}

fn notice(decision: &Decision) -> (&'static str, Value) {
    ("systemMessage", json!(decision.notice))
}

/// The call's input with the rewritten command, or `null` if there is no rewrite. A client replaces the whole input
/// with this, so it must hold the other fields too.
pub fn rewritten_input(call: &Call, decision: &Decision) -> Value {
    let Some(command) = &decision.command else { return Value::Null };
    let mut input = call.other_input.clone();
    input.shift_insert(0, "command".to_owned(), command.as_str().into());
    input.into()
}
