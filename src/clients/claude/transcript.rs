//! Claude Code's transcripts, read as the events that its hooks would have been sent.
//!
//! A call is on an `assistant` line and its result on a later `user` line, joined by id. The pair is put in the shape
//! of a hook payload and read like one, so history and live calls cannot be read differently.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::CLIENT;
use crate::clients::{Transcript, TranscriptReader};
use crate::model::{Kind, Past};

pub const READER: TranscriptReader =
    TranscriptReader { folder: || CLIENT.user_dir.path().join("projects"), start_time, read };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    message: Value,
    cwd: Option<PathBuf>,
    timestamp: Option<String>,
    session_id: Option<String>,
    #[serde(default)]
    tool_use_result: Value,
    /// Set if another hook changed the command, which the transcript then does not have.
    executed_input: Option<Value>,
    /// Set on text that the client wrote in the user's name, as are the next two.
    is_meta: Option<bool>,
    is_sidechain: Option<bool>,
    is_compact_summary: Option<bool>,
}

impl Line {
    fn time(&self) -> Option<u64> {
        crate::sys::clock::parse_ms(self.timestamp.as_ref()?)
    }
}

fn start_time(file: &Path) -> Option<u64> {
    lines(file).ok()?.take(100).find_map(|line| line.ok()??.time())
}

/// Reads a transcript's prompts and finished tool calls.
fn read(file: &Path) -> io::Result<Transcript> {
    let mut transcript = Transcript::default();
    let mut calls: HashMap<String, Value> = HashMap::new();
    let mut launch_dir = None;
    for line in lines(file)? {
        let Some(mut line) = line? else {
            transcript.bad_lines += 1;
            continue;
        };
        if !matches!(&*line.kind, "user" | "assistant") {
            continue;
        }
        let (Some(at), Some(cwd), Some(content)) =
            (line.time(), line.cwd.take(), line.message.get_mut("content").map(Value::take))
        else {
            transcript.bad_lines += 1;
            continue;
        };
        let launch_dir = launch_dir.get_or_insert_with(|| cwd.clone());
        let blocks =
            if let Value::Array(blocks) = content { blocks } else { vec![json!({"type": "text", "text": content})] };
        for block in blocks {
            let payload = match (&*line.kind, block["type"].as_str()) {
                ("assistant", Some("tool_use")) => {
                    let call = json!({"cwd": cwd, "tool_use_id": block["id"], "tool_name": block["name"], "tool_input": block["input"]});
                    calls.extend(block["id"].as_str().map(|id| (id.to_owned(), call)));
                    continue;
                }
                ("user", Some("tool_result")) => block["tool_use_id"]
                    .as_str()
                    .and_then(|id| calls.remove(id))
                    .and_then(|call| ended(call, &block, &mut line)),
                ("user", Some("text"))
                    if [line.is_meta, line.is_sidechain, line.is_compact_summary]
                        .iter()
                        .all(|flag| *flag != Some(true)) =>
                {
                    Some(json!({"hook_event_name": "UserPromptSubmit", "cwd": cwd, "prompt": block["text"]}))
                }
                _ => continue,
            };
            let Some(mut event) = payload.and_then(|payload| CLIENT.read(payload).ok()) else { continue };
            event.launch_dir = Some(launch_dir.clone());
            event.session_id = line.session_id.clone().unwrap_or_else(|| file.display().to_string());
            if matches!(event.kind, Kind::Prompt(_) | Kind::AfterTool(..)) {
                transcript.events.push(Past { at, event });
            }
        }
    }
    Ok(transcript)
}

/// The payload for the end of `call`. `None` if it is not known what ran.
fn ended(mut call: Value, result: &Value, line: &mut Line) -> Option<Value> {
    if line.executed_input.is_some() {
        return None;
    }
    let text = match &result["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n"),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    if result["is_error"] == true {
        (call["hook_event_name"], call["error"]) = ("PostToolUseFailure".into(), text.into());
    } else {
        // A subagent's transcript has only the text.
        let mut response =
            Some(line.tool_use_result.take()).filter(Value::is_object).unwrap_or_else(|| json!({"stdout": text}));
        // The file at that path may be anything by now, so it must not be read as this call's output.
        response.as_object_mut()?.remove("persistedOutputPath");
        (call["hook_event_name"], call["tool_response"]) = ("PostToolUse".into(), response);
    }
    Some(call)
}

/// Each line that is not blank: parsed, or `None` if it cannot be.
fn lines(file: &Path) -> io::Result<impl Iterator<Item = io::Result<Option<Line>>>> {
    let parse = |bytes: Vec<u8>| serde_json::from_str(&crate::text::decode(&bytes)).ok();
    let lines = BufReader::new(File::open(file)?).split(b'\n');
    Ok(lines
        .filter(|line| !line.as_ref().is_ok_and(|bytes| bytes.trim_ascii().is_empty()))
        .map(move |line| line.map(parse)))
}
