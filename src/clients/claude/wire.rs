//! Claude Code's payloads and replies.
//!
//! A failed command arrives as `PostToolUseFailure`, with its status inside a string. `PostToolUse` also covers
//! commands that are still running and failures that the client excuses, so it does not by itself mean success.

use anyhow::Result;
use serde_json::{Value, json};

use super::{CLIENT, session};
use crate::check::Decision;
use crate::clients::command_hook::{self, call};
use crate::clients::fields::{Fields, leading_number};
use crate::clients::logs::output_tail;
use crate::clients::tools::{ToolInput, replacement};
use crate::model::{Action, Call, Event, FileEdit, Kind, Outcome, Replacing, Status};
use crate::shell::Dialect;

/// What the agent may write in the user's folder: its plans and memory, and the instructions that users have it edit.
const NOTES: &[&str] =
    &["plans", "projects", "agent-memory", "CLAUDE.md", "rules", "skills", "agents", "commands", "output-styles"];

const EDIT_KEYS: [&str; 3] = ["old_string", "new_string", "replace_all"];

pub fn read(mut payload: Fields) -> Result<Event> {
    if payload.peek("hook_event_name").is_none_or(str::is_empty) {
        payload.0.insert("hook_event_name".to_owned(), implied_name(&payload).into());
    }
    let mut event = command_hook::event(&CLIENT, &mut payload)?;
    let cwd = &event.cwd;
    event.kind = match event.name.as_str() {
        "UserPromptSubmit" => {
            prompt(payload.text("prompt").or_else(|| payload.text("user_prompt")).unwrap_or_default())
        }
        "PreToolUse" | "PreSkillShellCommand" => Kind::BeforeTool(call(&mut payload, cwd, action)),
        name @ ("PostToolUse" | "PostToolUseFailure") => {
            let call = call(&mut payload, cwd, action);
            event.result = shown(&call, &payload);
            Kind::AfterTool(call, if name == "PostToolUse" { result(&mut payload) } else { failure(&mut payload) })
        }
        // Compaction runs as a subagent with no type, which has no work to finish.
        "SubagentStop" if payload.peek("agent_type") == Some("") => Kind::Other,
        name => command_hook::usual_kind(name, &mut payload),
    };
    if matches!(event.call().map(|call| &call.action), Some(Action::PowerShell { .. })) {
        // It is judged as the bash that would do the same, whatever the user's shell.
        event.shell = Dialect::Bash;
    }
    // The client ignores a rewrite of a skill's command.
    event.abilities.rewrite = event.name == "PreToolUse";
    event.abilities.replace_result = replacing(&event);
    let user_dir = CLIENT.user_dir.path();
    event.client_dirs = NOTES.iter().map(|name| user_dir.join(name)).collect();
    event.read_setup = session::read;
    event.keeps_permissions = super::permissions::in_mode(payload.peek("permission_mode"));
    Ok(event)
}

/// Only `PostToolUse` can replace a result. What a monitor or a skill's command prints never comes to a hook at all.
fn replacing(event: &Event) -> Replacing {
    match (event.name.as_str(), event.call()) {
        ("PreToolUse", Some(call)) if call.tool != "Monitor" => match call.action {
            // Its output goes to a file, and reading that succeeds however the command ends.
            Action::Shell { background: true, .. } => Replacing::Always,
            _ => Replacing::OnSuccess,
        },
        ("PostToolUse", _) => Replacing::Always,
        _ => Replacing::Never,
    }
}

/// The response to an edit holds the whole file, of which the model is shown nothing.
fn shown(call: &Call, payload: &Fields) -> Option<Value> {
    let response = payload.0.get("tool_response").or_else(|| payload.0.get("error"));
    response.filter(|_| !matches!(call.action, Action::Edit(_))).cloned()
}

/// The older shape that terraphim's scripts pipe in has no event name.
fn implied_name(payload: &Fields) -> Option<&'static str> {
    let implied = [("tool_result", "PostToolUse"), ("tool_response", "PostToolUse"), ("tool_name", "PreToolUse")];
    implied.into_iter().find(|(field, _)| payload.has(field)).map(|(_, name)| name)
}

fn action(tool: &str, input: &mut ToolInput<'_>) -> Option<Action> {
    match tool {
        "Bash" => input.shell(None, input.fields.flag("run_in_background")),
        "Monitor" => input.shell(None, true),
        "PowerShell" => Some(Action::PowerShell { command: input.fields.text("command")? }),
        "Write" => input.write("file_path", "content"),
        "Edit" => input.replace("file_path", EDIT_KEYS),
        "NotebookEdit" => input.replace("notebook_path", ["old_string", "new_source", "replace_all"]),
        "MultiEdit" => {
            let path = input.path("file_path")?;
            let edit = |edit| FileEdit { path: path.clone(), change: replacement(&mut Fields::of(edit), EDIT_KEYS) };
            Some(Action::Edit(input.fields.list("edits").into_iter().map(edit).collect()))
        }
        "Read" => input.read("file_path"),
        "Grep" | "Glob" => {
            let dir = input.path("path");
            let globs = input.fields.peek("glob").map(split_at_commas);
            input.fields.0.extend(globs.map(|globs| ("glob".to_owned(), globs.into())));
            input.search(dir, "glob", input.fields.peek("output_mode") == Some("content"))
        }
        "ExitWorktree" if input.fields.peek("action") == Some("remove") => {
            let force = input.fields.flag("discard_changes");
            Some(Action::RemoveWorktree { branch_prefix: "worktree-", force })
        }
        _ => None,
    }
}

/// Puts a space for each comma that separates two globs, as in `*.{js,ts},.env`.
fn split_at_commas(globs: &str) -> String {
    let mut depth = 0;
    let spaced = |char| {
        depth += i32::from(char == '{') - i32::from(char == '}');
        if char == ',' && depth <= 0 { ' ' } else { char }
    };
    globs.chars().map(spaced).collect()
}

fn result(payload: &mut Fields) -> Outcome {
    let key = if payload.has("tool_response") { "tool_response" } else { "tool_result" };
    let mut response = payload.object(key);
    let status = match response.take("exit_code").as_i64() {
        Some(code) => Status::Exit(code as i32),
        None if response.has("backgroundTaskId") || response.has("taskId") => Status::Background,
        None if response.flag("interrupted") => Status::Interrupted,
        None if response.has("returnCodeInterpretation") => Status::Benign,
        None => Status::Exit(0),
    };
    // `stdout` stops at 30,000 characters, and a test run's verdict is at the end.
    let ending = response.word("persistedOutputPath").and_then(|file| output_tail(&file));
    let streams = [response.word("stdout"), ending, response.word("stderr")];
    Outcome { status, output: streams.into_iter().flatten().reduce(|all, next| all + "\n" + &next).unwrap_or_default() }
}

fn failure(payload: &mut Fields) -> Outcome {
    let error = payload.text("error").unwrap_or_default();
    let (first, rest) = error.split_once('\n').unwrap_or((&error, ""));
    let code = first.strip_prefix("Exit code ").or_else(|| Some(first.split_once("status code ")?.1));
    let (status, output) = match code.and_then(leading_number) {
        Some(_) if rest.starts_with("Command timed out") => (Status::Interrupted, rest),
        Some(code) => (Status::Exit(code), rest),
        None => (Status::ToolError, error.as_str()),
    };
    Outcome {
        status: if payload.flag("is_interrupt") { Status::Interrupted } else { status },
        output: output.to_owned(),
    }
}

/// The end of a background command arrives as a prompt.
fn prompt(prompt: String) -> Kind {
    if !prompt.starts_with("<task-notification>") {
        return Kind::Prompt(prompt);
    }
    let tag = |name: &str| Some(prompt.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0);
    let Some(call_id) = tag("tool-use-id") else { return Kind::Other };
    let code = tag("summary").and_then(|summary| leading_number(summary.rsplit_once("exit code ")?.1));
    let status = match (tag("status"), code) {
        (Some("killed" | "stopped"), _) => Status::Interrupted,
        (_, Some(code)) => Status::Exit(code),
        _ => Status::Unknown,
    };
    let output = tag("output-file").and_then(output_tail).unwrap_or_default();
    Kind::BackgroundDone { call_id: call_id.to_owned(), outcome: Outcome { status, output } }
}

/// `allow` is never sent: it would skip the user's permission prompt, and a rewrite works without it.
pub fn reply(event: &Event, decision: &Decision) -> Value {
    let Kind::BeforeTool(call) = &event.kind else {
        let mut reply = command_hook::usual_reply(event, decision, "block");
        if let Some(result) = decision.result.as_deref() {
            reply["hookSpecificOutput"]["hookEventName"] = event.name.as_str().into();
            reply["hookSpecificOutput"]["updatedToolOutput"] = result.clone();
        }
        return reply;
    };
    let fields = [
        ("permissionDecision", json!(decision.verdict.stops().then(|| decision.verdict.name()))),
        ("permissionDecisionReason", json!(decision.reason)),
        ("updatedInput", command_hook::rewritten_input(call, decision)),
        command_hook::context(decision),
    ];
    command_hook::event_reply(event, decision, fields)
}
