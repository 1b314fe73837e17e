//! Gemini CLI's payloads and replies.
//!
//! Calls have no ids, and a command's status is only a line of text.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::CLIENT;
use crate::check::Decision;
use crate::clients::command_hook::{self, call};
use crate::clients::fields::Fields;
use crate::clients::tools::ToolInput;
use crate::model::{Action, Call, Event, Kind, Outcome, Said, Status};
use crate::sys::dirs::absolute_var;

pub fn read(mut payload: Fields) -> Result<Event> {
    let mut event = command_hook::event(&CLIENT, &mut payload)?;
    event.kind = match event.name.as_str() {
        "SessionStart" => command_hook::session_start(&mut payload),
        "BeforeAgent" => prompt(&payload.text("prompt").unwrap_or_default()),
        "BeforeTool" => Kind::BeforeTool(call(&mut payload, &event.cwd, action)),
        "AfterTool" => {
            let call = call(&mut payload, &event.cwd, action);
            let response = payload.object("tool_response");
            event.result = response.0.get("llmContent").map(|content| command_hook::text_of(content).into());
            let outcome = outcome(&call, response);
            Kind::AfterTool(call, outcome)
        }
        "AfterAgent" => {
            event.said = Said::WholeTurn;
            let message = payload.text("prompt_response").unwrap_or_default();
            Kind::Stop { subagent: false, background_work: false, message }
        }
        // The trigger `auto` comes before every model request, whether or not anything is compressed.
        "PreCompress" if payload.peek("trigger") == Some("manual") => Kind::BeforeCompact { trigger: "manual".into() },
        "SessionEnd" => Kind::SessionEnd,
        "Notification" => command_hook::notification(&mut payload),
        _ => Kind::Other,
    };
    event.unique = payload.has("timestamp");
    // The transcript is `chats/NAME` in the project's private folder, which also holds plans and memory.
    let chats = event.transcript.as_deref().and_then(Path::parent).filter(|dir| dir.ends_with("chats"));
    let private_dir = chats.and_then(Path::parent).map(Path::to_owned);
    event.client_dirs = private_dir.into_iter().chain(absolute_var("GEMINI_PLANS_DIR")).collect();
    Ok(event)
}

/// The user's part of a prompt. The client puts our briefing in front of the first prompt.
fn prompt(text: &str) -> Kind {
    let after_brief = text.strip_prefix("<hook_context>").and_then(|rest| rest.split_once("</hook_context>"));
    command_hook::typed_prompt(after_brief.map_or(text, |(_, typed)| typed.trim_start()).to_owned())
}

fn action(tool: &str, input: &mut ToolInput<'_>) -> Option<Action> {
    // This stays among the other fields, because a rewrite replaces the whole input.
    let dir = input.fields.peek("dir_path").map(|dir| input.cwd.join(dir));
    match tool {
        "run_shell_command" => input.shell(dir, input.fields.flag("is_background")),
        "write_file" => input.write("file_path", "content"),
        "replace" => input.replace("file_path", ["old_string", "new_string", "allow_multiple"]),
        "read_file" => input.read("file_path"),
        "grep_search" => input.search(dir, "include_pattern", !input.fields.flag("names_only")),
        "glob" | "list_directory" => input.search(dir, "include_pattern", false),
        "read_many_files" => {
            let include = input.fields.list("include");
            let globs: Vec<&str> = include.iter().filter_map(Value::as_str).collect();
            let glob = Some(if let [only] = globs[..] { only.to_owned() } else { format!("{{{}}}", globs.join(",")) });
            let (path, more_paths) = (input.cwd.to_owned(), Vec::new());
            Some(Action::Search { pattern: String::new(), path, more_paths, glob, shows_content: true })
        }
        _ => None,
    }
}

fn outcome(call: &Call, mut response: Fields) -> Outcome {
    if let Some(output) = response.object("error").text("message") {
        return Outcome { status: Status::ToolError, output };
    }
    let Action::Shell { .. } = call.action else { return Outcome { status: Status::Exit(0), output: String::new() } };
    let [report, display] = ["llmContent", "returnDisplay"].map(|key| response.text(key).unwrap_or_default());
    let (status, output) = shell_report(&report, &display);
    Outcome { status, output: output.to_owned() }
}

/// Splits `Output: ...` from the labelled lines after it. The output can end in the same words, so `display`, which
/// is usually the output alone, says where it stops.
fn shell_report<'a>(report: &'a str, display: &str) -> (Status, &'a str) {
    let report = report.strip_prefix("<untrusted_context>\n").unwrap_or(report);
    let report = report.strip_suffix("\n</untrusted_context>").unwrap_or(report);
    let Some(mut output) = report.strip_prefix("Output: ") else {
        let status = match report.split(' ').take(3).collect::<Vec<_>>()[..] {
            ["Command", "moved", "to"] | ["Command", "is", "running"] => Status::Background,
            ["Command", "was", "cancelled" | "automatically"] => Status::Interrupted,
            _ => Status::Unknown,
        };
        return (status, report);
    };
    let known = if output.starts_with(display) { display.len() } else { 0 };
    let mut take = |label: &str| {
        let (before, line) = output.rsplit_once('\n').filter(|(before, _)| before.len() >= known)?;
        let value = line.strip_prefix(label)?;
        output = before;
        Some(value)
    };
    let [_, _, signal, code] = ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "].map(&mut take);
    let status = match (signal, code) {
        (_, Some(code)) => code.parse().map_or(Status::Unknown, Status::Exit),
        (Some(signal), None) => {
            signal.parse::<u8>().map_or(Status::Interrupted, |number| Status::Exit(128 + i32::from(number)))
        }
        (None, None) => Status::Exit(0),
    };
    (status, if output == "(empty)" { "" } else { output })
}

pub fn reply(event: &Event, decision: &Decision) -> Value {
    if let Some(text) = decision.result.as_deref().and_then(Value::as_str) {
        return command_hook::refuse_result(decision, "deny", text);
    }
    match &event.kind {
        Kind::BeforeTool(_) if decision.verdict.stops() => command_hook::refuse(decision, "deny"),
        Kind::BeforeTool(call) => {
            command_hook::event_reply(event, decision, [("tool_input", command_hook::rewritten_input(call, decision))])
        }
        _ => command_hook::usual_reply(event, decision, "deny"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_status_is_not_taken_from_the_output() {
        let cases = [
            ("Output: a\nExit Code: 3\nProcess Group PGID: 9", "a", Status::Exit(3), "a"),
            ("Output: a\nExit Code: 3\nProcess Group PGID: 9", "a\nExit Code: 3", Status::Exit(0), "a\nExit Code: 3"),
            ("Output: Exit Code: 4\nProcess Group PGID: 9", "", Status::Exit(0), "Exit Code: 4"),
            ("Output: a\nExit Code: 4\nExit Code: 5", "", Status::Exit(5), "a\nExit Code: 4"),
            (
                "Output: (empty)\nExit Code: 2\nBackground PIDs: 8\nProcess Group PGID: 9",
                "Command exited",
                Status::Exit(2),
                "",
            ),
            ("Output: (empty)\nSignal: 9\nProcess Group PGID: 9", "Command terminated", Status::Exit(137), ""),
        ];
        for (report, display, status, output) in cases {
            assert_eq!(shell_report(report, display), (status, output), "{report}");
        }
    }

    #[test]
    fn a_command_that_did_not_end_is_not_a_success() {
        let cases = [
            ("Command moved to background (PID: 8). Output hidden.", Status::Background),
            ("Command was cancelled by user before it could complete.", Status::Interrupted),
            ("Command was automatically cancelled because it exceeded the timeout", Status::Interrupted),
            ("Some new wording", Status::Unknown),
        ];
        for (report, status) in cases {
            assert_eq!(shell_report(report, "").0, status, "{report}");
        }
    }
}
