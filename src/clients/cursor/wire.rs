//! Cursor's payloads and replies.
//!
//! A reply that is off its event's schema blocks the call, so each has only the documented fields. The documentation
//! does not name the arguments of the file tools, so every name that they are known to have had is read.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::CLIENT;
use crate::check::Decision;
use crate::clients::command_hook;
use crate::clients::fields::{Fields, leading_number, object};
use crate::clients::tools::{self, ToolInput};
use crate::model::{Action, Call, Change, Event, FileEdit, Kind, Outcome, Said, Start, Status, Verdict};
use crate::sys::dirs;

/// What the agent may write in the user's folder: its plans and notes, and the instructions that users have it edit.
const NOTES: &[&str] = &["plans", "projects", "rules", "skills", "commands", "agents"];

/// The one event that can put a question to the user. It comes only where somebody has registered it by hand.
const BEFORE_SHELL: &str = "beforeShellExecution";

pub fn probe_payload(command: &str, cwd: &Path) -> Value {
    let mut payload = command_hook::probe_payload("preToolUse", "Shell", command, cwd);
    payload["cursor_version"] = "self-test".into();
    payload
}

pub fn read(mut payload: Fields) -> Result<Event> {
    let roots: Vec<PathBuf> =
        payload.list("workspace_roots").iter().filter_map(Value::as_str).map(Into::into).collect();
    let stated = payload.peek("cwd").filter(|cwd| !cwd.is_empty()).map(PathBuf::from);
    let mut event = command_hook::event(&CLIENT, &mut payload)?;
    event.name = own_name(&event.name);
    event.session_id = payload.word("conversation_id").unwrap_or(event.session_id);
    event.duration = payload.0.get("duration").and_then(Value::as_f64).map(|ms| Duration::from_millis(ms as u64));
    // The user's hooks start in `~/.cursor`, and most payloads have no `cwd`, so the workspace says where the agent is.
    let root = roots.first().filter(|root| root.is_absolute()).or(event.launch_dir.as_ref()).unwrap_or(&event.cwd);
    let dir = stated.map_or_else(|| root.clone(), |cwd| root.join(cwd));
    let is_inside = roots.iter().chain([root]).any(|root| dir.starts_with(root));
    event.cwd = if is_inside || roots.is_empty() { dir.clone() } else { root.clone() };

    let call_mark = if payload.has("tool_use_id") { "tool_use_id" } else { "tool_input" };
    let marks = ["generation_id", call_mark, "loop_count", "command", "prompt"].map(|key| payload.0.get(key));
    event.identity = Some(xxh3_64(json!([event.name, marks]).to_string().as_bytes()));
    event.kind = match event.name.as_str() {
        "sessionStart" => Kind::SessionStart(Start::Fresh),
        "beforeSubmitPrompt" => command_hook::typed_prompt(payload.text("prompt").unwrap_or_default()),
        "preToolUse" => Kind::BeforeTool(call(&mut payload, &dir)),
        "postToolUse" => {
            let call = call(&mut payload, &dir);
            let output = decoded(payload.take("tool_output"));
            let outcome = outcome(&call, &output);
            event.result = Some(output).filter(|_| !matches!(call.action, Action::Edit(_)));
            Kind::AfterTool(call, outcome)
        }
        "postToolUseFailure" => {
            let (call, outcome) = (call(&mut payload, &dir), failure(&mut payload));
            event.result = Some(outcome.output.as_str().into());
            Kind::AfterTool(call, outcome)
        }
        BEFORE_SHELL => {
            (event.abilities.ask, event.abilities.rewrite) = (true, false);
            Kind::BeforeTool(tools::call(None, Some("Shell".into()), payload, &dir, action))
        }
        // A turn that the user has stopped, or that has failed, must not be sent back to work.
        "stop" if matches!(payload.peek("status"), Some("aborted" | "error")) => Kind::Other,
        "stop" => {
            event.said = Said::Nothing;
            command_hook::usual_kind("Stop", &mut payload)
        }
        "preCompact" => command_hook::usual_kind("PreCompact", &mut payload),
        "sessionEnd" => Kind::SessionEnd,
        _ => Kind::Other,
    };
    // The user has opened every root of the workspace for the agent to work in.
    let user_dir = CLIENT.user_dir.path();
    let other_roots = roots.into_iter().filter(|root| root.is_absolute() && !event.cwd.starts_with(root));
    let other_roots = other_roots.filter(|root| !dirs::absolute_var("HOME").is_some_and(|home| home.starts_with(root)));
    event.client_dirs = NOTES.iter().map(|name| user_dir.join(name)).chain(other_roots).collect();
    Ok(event)
}

/// Cursor's name for an event. It is not documented which name a hook that was registered with Claude Code is sent.
fn own_name(name: &str) -> String {
    match (name, name.split_at_checked(1)) {
        ("UserPromptSubmit", _) => "beforeSubmitPrompt".to_owned(),
        (_, Some((first, rest))) => first.to_lowercase() + rest,
        _ => name.to_owned(),
    }
}

/// A tool's input or output, which may be JSON inside a string.
fn decoded(value: Value) -> Value {
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).filter(Value::is_object).unwrap_or(value)
}

fn call(payload: &mut Fields, cwd: &Path) -> Call {
    // An MCP tool comes as `MCP:name`, without its server.
    let usual = |tool: String| tool.strip_prefix("MCP:").map(|name| format!("mcp__unnamed__{name}")).unwrap_or(tool);
    let (id, tool) = (payload.word("tool_use_id"), payload.text("tool_name").map(usual));
    tools::call(id, tool, Fields::of(decoded(payload.take("tool_input"))), cwd, action)
}

fn action(tool: &str, input: &mut ToolInput<'_>) -> Option<Action> {
    let either = |first: &'static str, second: &'static str| if input.fields.has(first) { first } else { second };
    let (path, content, dir) =
        (either("file_path", "path"), either("content", "contents"), either("working_directory", "cwd"));
    match tool {
        "Shell" | "Bash" => {
            // The folder stays among the other fields, because a rewrite replaces the whole input.
            let dir = input.cwd.join(input.fields.peek(dir).unwrap_or_default()).components().collect();
            input.shell(Some(dir), input.fields.flag("is_background"))
        }
        "Read" => input.read(path),
        "Write" if input.fields.has(content) => input.write(path, content),
        "Write" | "Edit" | "StrReplace" => input.replace(path, ["old_string", "new_string", "replace_all"]),
        "Delete" => Some(Action::Edit(vec![FileEdit { path: input.path(path)?, change: Change::Delete }])),
        "Grep" | "Glob" => {
            let is_plain = matches!(input.fields.peek("output_mode"), None | Some("content"));
            let under = input.path(path);
            input.search(under, "glob", tool == "Grep" && is_plain)
        }
        _ => None,
    }
}

fn outcome(call: &Call, result: &Value) -> Outcome {
    let Action::Shell { background, .. } = call.action else {
        return Outcome { status: Status::Exit(0), output: String::new() };
    };
    let texts = [result, &result["output"], &result["stdout"], &result["stderr"]].into_iter().filter_map(Value::as_str);
    let status = match result["exitCode"].as_i64() {
        Some(code) => Status::Exit(code as i32),
        None if background => Status::Background,
        None => Status::Unknown,
    };
    Outcome { status, output: texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n") }
}

/// It is not documented whether a command that exits with an error comes this way. If it does, the message may say how.
fn failure(payload: &mut Fields) -> Outcome {
    let output = payload.text("error_message").unwrap_or_default();
    let code = output.lines().next().and_then(|line| leading_number(line.to_lowercase().split_once("exit code ")?.1));
    let was_ended = payload.flag("is_interrupt") || payload.peek("failure_type") == Some("timeout");
    Outcome {
        status: if was_ended { Status::Interrupted } else { code.map_or(Status::ToolError, Status::Exit) },
        output,
    }
}

/// `allow` is never sent, because it is not documented whether that would skip the user's own approval.
pub fn reply(event: &Event, decision: &Decision) -> Value {
    let is_refused = decision.verdict == Verdict::Deny;
    let for_user = || format!("{}\n\n{}", decision.reason, decision.notice).trim().to_owned();
    match &event.kind {
        Kind::BeforeTool(_) if decision.verdict.stops() => {
            json!({"permission": decision.verdict.name(), "user_message": for_user(), "agent_message": decision.reason})
        }
        Kind::BeforeTool(call) => object([("updated_input", command_hook::rewritten_input(call, decision))]),
        // A mistake in the settings is told once, at the start, where no field reaches the user.
        Kind::SessionStart(_) if !decision.notice.is_empty() => {
            json!({"additional_context": format!("{}\n\nTell the user: {}", decision.context, decision.notice).trim()})
        }
        Kind::AfterTool(..) | Kind::SessionStart(_) => object([("additional_context", json!(decision.context))]),
        Kind::Prompt(_) if is_refused => json!({"continue": false, "user_message": for_user()}),
        Kind::Stop { .. } if is_refused => json!({"followup_message": decision.reason}),
        Kind::BeforeCompact { .. } => object([("user_message", json!(decision.notice))]),
        _ => json!({}),
    }
}
