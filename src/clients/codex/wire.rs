//! Codex's payloads and replies.
//!
//! They look like Claude Code's, but the reply's schema is strict, and a reply that it rejects lets the command run:
//! no unknown key, no `ask`, and `allow` exactly when there is a rewrite. In Codex, `allow` skips no approval.

use std::env;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{CLIENT, session, transcript};
use crate::check::Decision;
use crate::clients::command_hook::{self, call, context, event_reply};
use crate::clients::fields::Fields;
use crate::clients::tools::ToolInput;
use crate::model::{Action, Call, Event, Kind, Outcome, Replacing, Status};

/// The instructions, in the user's folder, that users have the agent edit.
const NOTES: &[&str] = &["AGENTS.md", "AGENTS.override.md", "skills", "prompts"];

pub fn read(mut payload: Fields) -> Result<Event> {
    let mut event = command_hook::event(&CLIENT, &mut payload)?;
    let transcript = event.transcript.as_deref();
    event.kind = match event.name.as_str() {
        "PreToolUse" => Kind::BeforeTool(call(&mut payload, &event.cwd, action)),
        "PostToolUse" => {
            let call = call(&mut payload, &event.cwd, action);
            let status = status(&call, transcript);
            event.result = payload.0.get("tool_response").map(|response| shown(response).into());
            Kind::AfterTool(call, Outcome { status, output: payload.text("tool_response").unwrap_or_default() })
        }
        name => command_hook::usual_kind(name, &mut payload),
    };
    // What a slow command has printed so far goes to the model with no event.
    if event.name == "PreToolUse" {
        event.abilities.replace_result = Replacing::AtEnd;
    }
    // The payload's `cwd` is the command's own, which the model may put outside the project. Codex starts its hooks
    // in the session's directory, and the transcript confirms that it was Codex that started us.
    let is_session_dir = |own: &Path| transcript.is_some_and(|file| transcript::started_in(file, own));
    let session_dir = env::current_dir().ok().filter(|own| *own != event.cwd && is_session_dir(own));
    event.cwd = session_dir.unwrap_or(event.cwd);
    let user_dir = CLIENT.user_dir.path();
    event.client_dirs = NOTES.iter().map(|name| user_dir.join(name)).collect();
    event.read_setup = session::read;
    event.keeps_permissions = super::permissions::are_kept;
    Ok(event)
}

fn action(tool: &str, input: &mut ToolInput<'_>) -> Option<Action> {
    match tool {
        "Bash" => input.shell(Some(input.cwd.to_owned()), false),
        // The patch is in the field that holds a shell's command.
        "apply_patch" => input.patch("command"),
        "view_image" => input.read("path"),
        _ => None,
    }
}

/// An MCP server's result is an object, of which the model may be shown any part.
fn shown(response: &Value) -> String {
    let parts =
        [response.get("content").map(command_hook::text_of), response.get("structuredContent").map(Value::to_string)];
    response.as_str().map_or_else(|| parts.into_iter().flatten().collect::<Vec<_>>().join("\n"), str::to_owned)
}

/// Only a command can have failed here: any other tool that fails gets no event.
fn status(call: &Call, transcript: Option<&Path>) -> Status {
    let Action::Shell { .. } = call.action else { return Status::Exit(0) };
    let code = transcript.zip(call.id.as_deref()).and_then(|(file, id)| transcript::exit_code(file, id));
    code.map_or(Status::Unknown, Status::Exit)
}

pub fn reply(event: &Event, decision: &Decision) -> Value {
    if let Some(text) = decision.result.as_deref().and_then(Value::as_str) {
        // The model sees only the reason, so the status has to be in it.
        return match event.outcome().map(|outcome| outcome.status) {
            Some(Status::Exit(code)) if event.command().is_some() => {
                command_hook::refuse_result(decision, "block", &format!("Exit code: {code}\nOutput:\n{text}"))
            }
            _ => command_hook::refuse_result(decision, "block", text),
        };
    }
    match (&event.kind, &decision.command) {
        (Kind::BeforeTool(_), _) if decision.verdict.stops() => {
            let reason = ("permissionDecisionReason", json!(decision.reason));
            event_reply(event, decision, [("permissionDecision", json!("deny")), reason, context(decision)])
        }
        (Kind::BeforeTool(_), Some(command)) => {
            let updated = ("updatedInput", json!({"command": command}));
            event_reply(event, decision, [("permissionDecision", json!("allow")), updated, context(decision)])
        }
        _ => command_hook::usual_reply(event, decision, "block"),
    }
}
