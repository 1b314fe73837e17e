//! What `plugin.js` sends, and the replies that it carries out.
//!
//! A payload is `{hook, directory, root, input, output}`: the name and arguments of one of opencode's plugin hooks,
//! the project's directory, and the top session of a subagent. `session.start` is the plugin's own invention, and
//! so is the `output.text` of a stop, which holds what the agent said last. `replaces` says that the plugin puts
//! a reply's `result` in place of the tool's, which one that an older release installed does not.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{CLIENT, DATA_DIR};
use crate::check::Decision;
use crate::clients::command_hook::session_start;
use crate::clients::fields::{Fields, object};
use crate::clients::tools::{self, ToolInput};
use crate::model::{Action, Call, Event, Kind, Outcome, Replacing, Status};

pub fn read(mut payload: Fields) -> Result<Event> {
    let name = payload.word("hook").context("the payload names no hook")?;
    let cwd = payload.word("directory").map(PathBuf::from).filter(|dir| dir.is_absolute());
    let cwd = cwd.unwrap_or_else(|| payload.cwd());
    let (mut input, mut output) = (payload.object("input"), payload.object("output"));
    let session = input.word("sessionID");
    let root = payload.word("root").or_else(|| session.clone());
    let subagent = session.filter(|session| Some(session) != root.as_ref());
    let (mut unique, mut result) = (false, None);
    let kind = match name.as_str() {
        "session.start" => session_start(&mut input),
        // A subagent's prompt is the model's words, not the user's.
        "chat.message" if subagent.is_none() => prompt(output.list("parts")),
        "tool.execute.before" => Kind::BeforeTool(call(&mut input, output.object("args"), &cwd)),
        "tool.execute.after" => {
            let args = input.object("args");
            let call = call(&mut input, args, &cwd);
            result =
                Some(object(["output", "content"].map(|key| (key, output.0.get(key).cloned().unwrap_or_default()))));
            let outcome = outcome(&call, output);
            Kind::AfterTool(call, outcome)
        }
        "message.part.updated" => {
            unique = true;
            part(input.object("part"), output.text("text").unwrap_or_default(), subagent.is_some(), &cwd)
        }
        "experimental.session.compacting" => Kind::BeforeCompact { trigger: "auto".to_owned() },
        "permission.asked" => {
            let tool = input.word("permission").unwrap_or_else(|| "a tool".to_owned());
            Kind::permission_prompt(format!("The agent needs your permission to use {tool}"))
        }
        "question.asked" => Kind::Waiting {
            why: "elicitation_dialog".to_owned(),
            message: "The agent has a question for you".to_owned(),
        },
        "dispose" => Kind::SessionEnd,
        _ => Kind::Other,
    };
    let mut event = CLIENT.event(&name, cwd, kind);
    event.session_id = root.unwrap_or(event.session_id);
    event.agent_id = subagent;
    event.unique = unique;
    // The error of a tool that throws is on its way to the model before the plugin hears of it.
    if !payload.flag("replaces") || name == "message.part.updated" {
        event.abilities.replace_result = Replacing::Never;
    }
    event.result = result.or_else(|| Some(event.outcome()?.output.as_str().into()));
    event.client_dirs = vec![DATA_DIR.path().join("plans")];
    event.keeps_permissions = super::permissions::are_kept;
    Ok(event)
}

fn prompt(parts: Vec<Value>) -> Kind {
    let typed = parts.into_iter().map(Fields::of).filter(|part| !part.flag("synthetic"));
    let Some(text) = typed.filter_map(|mut part| part.text("text")).reduce(|all, next| all + "\n" + &next) else {
        return Kind::Other;
    };
    // `opencode run` puts double quotes around an argument that has spaces.
    let unquoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let unquoted = unquoted.filter(|inner| !inner.replace("\\\"", "").contains('"'));
    Kind::Prompt(unquoted.map(|inner| inner.replace("\\\"", "\"")).unwrap_or(text))
}

/// Reads an updated part of a message. opencode has no other event for the agent stopping, or for a tool that throws.
fn part(mut part: Fields, message: String, subagent: bool, cwd: &Path) -> Kind {
    let mut state = part.object("state");
    match (part.text("reason").as_deref(), state.text("error")) {
        (Some("stop"), _) => Kind::Stop { subagent, background_work: false, message },
        (_, Some(output)) => {
            Kind::AfterTool(call(&mut part, state.object("input"), cwd), Outcome { status: Status::ToolError, output })
        }
        _ => Kind::Other,
    }
}

fn call(input: &mut Fields, args: Fields, cwd: &Path) -> Call {
    tools::call(input.word("callID"), input.text("tool"), args, cwd, action)
}

fn action(tool: &str, input: &mut ToolInput<'_>) -> Option<Action> {
    match tool {
        "bash" => {
            let dir = input.path("workdir");
            input.shell(dir, false)
        }
        "write" => input.write("filePath", "content"),
        // With nothing to replace, the tool writes the whole file.
        "edit" if input.fields.peek("oldString").is_none_or(str::is_empty) => input.write("filePath", "newString"),
        "edit" => input.replace("filePath", ["oldString", "newString", "replaceAll"]),
        "apply_patch" => input.patch("patchText"),
        "read" => input.read("filePath"),
        "grep" | "glob" => {
            let dir = input.path("path");
            input.search(dir, "include", tool == "grep")
        }
        _ => None,
    }
}

fn outcome(call: &Call, mut result: Fields) -> Outcome {
    let Action::Shell { .. } = call.action else { return Outcome { status: Status::Exit(0), output: String::new() } };
    let output = result.text("output").filter(|output| output != "(no output)").unwrap_or_default();
    let status = match result.object("metadata").0.get("exit") {
        // After a timeout or an abort.
        Some(Value::Null) => Status::Interrupted,
        exit => exit.and_then(Value::as_i64).map_or(Status::Unknown, |code| Status::Exit(code as i32)),
    };
    Outcome { status, output }
}

pub fn reply(_: &Event, decision: &Decision) -> Value {
    object([
        ("block", json!(decision.verdict.stops().then_some(&decision.reason))),
        ("command", json!(decision.command)),
        ("result", decision.result.as_deref().cloned().unwrap_or_default()),
        ("context", json!(decision.context)),
        ("notice", json!(decision.notice)),
    ])
}

pub fn probe_payload(command: &str, cwd: &Path) -> Value {
    json!({
        "hook": "tool.execute.before", "directory": cwd.to_string_lossy(),
        "input": {"tool": "bash", "sessionID": "self-test"}, "output": {"args": {"command": command}},
    })
}
