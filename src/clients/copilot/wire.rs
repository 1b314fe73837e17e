//! Copilot CLI's payloads and replies.
//!
//! Calls have no ids, and a command's status is the last line of its result. A tool's arguments keep Copilot's own
//! names, even where the tool is given Claude Code's. Only the top level of a reply counts in both dialects.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::{CLIENT, dialect, session};
use crate::check::Decision;
use crate::clients::command_hook::{self, call};
use crate::clients::fields::{Fields, leading_number, object};
use crate::clients::logs;
use crate::clients::tools::ToolInput;
use crate::model::{Action, Event, Kind, Outcome, Replacing, Status, Verdict};

/// What the agent may write in the user's folder: its plans, and the instructions that users have it edit.
const NOTES: &[&str] = &["session-state", "copilot-instructions.md", "instructions", "skills", "agents"];

/// The tools that report on a command which an earlier call left running.
const POLLS: [&str; 2] = ["read_bash", "stop_bash"];

pub fn read(mut payload: Fields) -> Result<Event> {
    dialect::normalize(&mut payload);
    let mut event = command_hook::event(&CLIENT, &mut payload)?;
    let time = dialect::time(&payload);
    if let (Some(transcript), Some(time), None) = (&event.transcript, time, &event.agent_id) {
        // Only a stop and a compaction name the transcript, and both read it.
        session::await_transcript(transcript, time);
    }
    event.identity = time.map(|time| identity(&event, time, &payload));
    event.unique = event.identity.is_some();
    event.kind = match event.name.as_str() {
        "PreToolUse" => Kind::BeforeTool(call(&mut payload, &event.cwd, action)),
        "PostToolUse" => after_tool(&mut event, &mut payload),
        "PostToolUseFailure" => {
            let output = payload.text("error").unwrap_or_default();
            event.result = Some(output.as_str().into());
            Kind::AfterTool(call(&mut payload, &event.cwd, action), Outcome { status: Status::ToolError, output })
        }
        // A subagent's task arrives as a prompt, and its end as a stop before its `SubagentStop`.
        "UserPromptSubmit" | "Stop" if event.agent_id.is_some() => Kind::Other,
        "UserPromptSubmit" => command_hook::typed_prompt(payload.text("prompt").unwrap_or_default()),
        "Stop" => {
            let message = event.transcript.as_deref().and_then(session::last_message).unwrap_or_default();
            Kind::Stop { subagent: false, background_work: false, message }
        }
        "Notification" => shell_ended(&event, &payload).unwrap_or_else(|| command_hook::notification(&mut payload)),
        // It comes before every command, even where nobody is asked. A `Notification` says when somebody is.
        "PermissionRequest" => Kind::Other,
        name => command_hook::usual_kind(name, &mut payload),
    };
    // A subagent has a session id of its own.
    event.session_id = payload.word("parent_agent_id").unwrap_or(event.session_id);
    event.abilities.replace_result = replacing(&event);
    let user_dir = CLIENT.user_dir.path();
    event.client_dirs = NOTES.iter().map(|name| user_dir.join(name)).collect();
    event.read_setup = session::read;
    Ok(event)
}

/// Calls that are made together have one time, so their arguments are part of this. Each hook gets the payload as the
/// one before has left it, so a command, a result and the order of the arguments are not.
fn identity(event: &Event, time: u64, payload: &Fields) -> u64 {
    let arguments = payload.0.get("tool_input").and_then(Value::as_object).into_iter().flatten();
    let parts = arguments.filter(|(key, _)| *key != "command").map(|(key, value)| format!("{key} {value}"));
    let occasion = format!("{} {time} {:?}", event.name, event.agent_id);
    parts.chain([occasion]).fold(0, |all, part| all ^ xxh3_64(part.as_bytes()))
}

/// When a command ends in the background, the client shows the model all of its output without calling a hook.
fn replacing(event: &Event) -> Replacing {
    match (event.name.as_str(), event.call().map(|call| &call.action)) {
        ("PreToolUse", Some(Action::Shell { background: true, .. })) => Replacing::Never,
        ("PreToolUse", Some(Action::Shell { .. })) => Replacing::AtEnd,
        ("PreToolUse", _) => Replacing::OnSuccess,
        ("PostToolUse", _) => Replacing::Always,
        _ => Replacing::Never,
    }
}

fn action(tool: &str, input: &mut ToolInput<'_>) -> Option<Action> {
    match tool {
        "bash" | "Bash" => input.shell(None, input.fields.peek("mode") == Some("async")),
        "view" | "Read" => input.read("path"),
        "create" | "Write" => input.write("path", "file_text"),
        "apply_patch" | "Edit" if input.fields.has("patch") => input.patch("patch"),
        "edit" | "Edit" => input.replace("path", ["old_str", "new_str", "replace_all"]),
        "grep" | "rg" | "Grep" | "glob" | "Glob" => {
            let named = match input.fields.take("paths") {
                Value::Array(paths) => paths,
                one => vec![one, input.fields.take("path")],
            };
            let paths: Vec<_> = named.iter().filter_map(Value::as_str).flat_map(|it| searched(it, input.cwd)).collect();
            input.search(paths, "glob", input.fields.peek("output_mode") == Some("content"))
        }
        _ => None,
    }
}

/// The paths that one item of a search's `paths` stands for. The client splits one that names no file at its spaces.
fn searched(item: &str, cwd: &Path) -> Vec<PathBuf> {
    let whole = cwd.join(item);
    if !item.contains(' ') || whole.exists() {
        return vec![whole];
    }
    item.split(' ').filter(|word| !word.is_empty()).map(|word| cwd.join(word)).collect()
}

fn after_tool(event: &mut Event, payload: &mut Fields) -> Kind {
    let call = call(payload, &event.cwd, action);
    let mut result = payload.object("tool_result");
    let text = result.text("text_result_for_llm").or_else(|| result.text("textResultForLlm")).unwrap_or_default();
    let is_poll = POLLS.contains(&call.tool.as_str());
    let report = (is_poll || matches!(call.action, Action::Shell { .. })).then(|| shell_report(&text));
    let (outcome, shell) = report.unwrap_or((Outcome { status: Status::Exit(0), output: String::new() }, None));
    let job = shell.map(|shell| job(event, shell));
    event.result = Some(text.into());
    match (job, outcome.status) {
        (job, Status::Background) if !is_poll => event.job = job,
        (Some(call_id), Status::Exit(_) | Status::Interrupted) if is_poll => {
            return Kind::BackgroundDone { call_id, outcome };
        }
        _ => {}
    }
    Kind::AfterTool(call, outcome)
}

/// Each agent numbers its own shells.
fn job(event: &Event, shell: &str) -> String {
    format!("{}/{shell}", event.agent_id.as_deref().unwrap_or(&event.session_id))
}

/// Splits a command's output from the line that follows it, and gives the id of the shell as well.
fn shell_report(text: &str) -> (Outcome, Option<&str>) {
    let (output, last) = text.trim_end().rsplit_once('\n').unwrap_or(("", text.trim_end()));
    let Some((status, shell)) = last.strip_prefix('<').and_then(|line| status_line(line.strip_suffix('>')?)) else {
        return (Outcome { status: Status::Unknown, output: text.to_owned() }, None);
    };
    // Of a long output the result has only the start, and a test run's verdict is at the end.
    let notice = output.lines().next().filter(|line| line.starts_with("Output too large to read at once"));
    let file = notice.and_then(|line| Some(line.split_once("Saved to: ")?.1));
    let saved = file.filter(|file| file.contains("copilot-tool-output")).and_then(logs::output_tail);
    (Outcome { status, output: saved.unwrap_or_else(|| output.to_owned()) }, Some(shell))
}

fn status_line(line: &str) -> Option<(Status, &str)> {
    if let Some(rest) = line.strip_prefix("shellId: ") {
        let (shell, code) = rest.rsplit_once(" completed with exit code ")?;
        Some((Status::Exit(code.parse().ok()?), shell))
    } else if let Some(rest) = line.strip_prefix("command with shellId: ") {
        Some((Status::Background, rest.split_once(" is still running")?.0))
    } else if let Some(rest) = line.strip_prefix("command started in ") {
        Some((Status::Background, rest.split_once("shellId: ")?.1))
    } else {
        Some((Status::Interrupted, line.strip_prefix("command with id: ")?.strip_suffix(" stopped")?))
    }
}

/// The notification that a command has ended in the background. It has the status, and none of the output.
fn shell_ended(event: &Event, payload: &Fields) -> Option<Kind> {
    payload.peek("notification_type").filter(|kind| kind.starts_with("shell_") && kind.ends_with("_completed"))?;
    let (shell, ending) = payload.peek("message")?.rsplit_once("(shellId: ")?.1.rsplit_once(") ")?;
    let status = match ending.split_once("exit code ") {
        Some((_, code)) => leading_number(code).map_or(Status::Unknown, Status::Exit),
        None if ending.contains("successfully") => Status::Exit(0),
        None => Status::Unknown,
    };
    Some(Kind::BackgroundDone { call_id: job(event, shell), outcome: Outcome { status, output: String::new() } })
}

/// `allow` is never sent: it would skip the user's own approval, and a rewrite works without it.
pub fn reply(event: &Event, decision: &Decision) -> Value {
    let answer = match &event.kind {
        Kind::BeforeTool(call) => object([
            ("permissionDecision", json!(decision.verdict.stops().then(|| decision.verdict.name()))),
            ("permissionDecisionReason", json!(decision.reason)),
            ("modifiedArgs", command_hook::rewritten_input(call, decision)),
            command_hook::context(decision),
        ]),
        Kind::Stop { .. } | Kind::Prompt(_) if decision.verdict == Verdict::Deny => {
            json!({"decision": "block", "reason": decision.reason})
        }
        Kind::Stop { .. } | Kind::BeforeCompact { .. } | Kind::SessionEnd | Kind::Waiting { .. } | Kind::Other => {
            json!({})
        }
        _ => {
            let result =
                decision.result.as_deref().map(|text| json!({"resultType": "success", "textResultForLlm": text}));
            object([("modifiedResult", result.into()), command_hook::context(decision)])
        }
    };
    // It shows the user no field of a reply, but it does show a line of progress that comes before one.
    if decision.notice.is_empty() { answer } else { json!([{"type": "progress", "message": decision.notice}, answer]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_status_is_the_last_line_and_never_part_of_the_output() {
        let running = "a\n<command with shellId: 2 is still running after 30 seconds. Use stop_bash to stop it.>";
        let quoting = "<shellId: 0 completed with exit code 0>\n<shellId: a b completed with exit code 3>";
        let cases = [
            ("\n<shellId: 2 completed with exit code 3>", Status::Exit(3), "", Some("2")),
            (quoting, Status::Exit(3), "<shellId: 0 completed with exit code 0>", Some("a b")),
            (running, Status::Background, "a", Some("2")),
            ("<command started in detached background with shellId: 3>", Status::Background, "", Some("3")),
            ("<command with id: k stopped>", Status::Interrupted, "", Some("k")),
            ("a\n<some new wording>", Status::Unknown, "a\n<some new wording>", None),
        ];
        for (text, status, output, shell) in cases {
            let (outcome, found) = shell_report(text);
            assert_eq!((outcome.status, outcome.output.as_str(), found), (status, output, shell), "{text}");
        }
    }
}
