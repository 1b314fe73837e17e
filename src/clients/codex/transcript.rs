//! The facts that Codex keeps in its transcript and leaves out of its payloads. The file's format is internal and
//! it may not exist, so any may be unknown.

use std::io::Read;
use std::path::Path;

use memchr::memmem;
use serde::Deserialize;
use serde_json::Value;

use crate::clients::logs::find_last;
use crate::sys::files;

/// The first line names the directory before it goes on to the model's long instructions.
const HEAD_BYTES: u64 = 8 << 10;

#[derive(Deserialize)]
struct Line {
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    r#type: String,
    item: Item,
}

#[derive(Deserialize)]
struct Item {
    id: String,
    exit_code: Option<i32>,
}

/// The exit status of the command with this call id.
pub fn exit_code(transcript: &Path, call_id: &str) -> Option<i32> {
    let quoted_id = Value::from(call_id).to_string();
    let code_in = |line: &[u8]| {
        memmem::find(line, quoted_id.as_bytes())?;
        let Payload { r#type, item } = serde_json::from_slice::<Line>(line).ok()?.payload;
        item.exit_code.filter(|_| r#type == "item_completed" && item.id == call_id)
    };
    find_last(transcript, code_in)
}

/// The list of folders that the sandbox lets the latest turn write, besides the project.
pub fn writable_roots(transcript: &Path) -> Option<Value> {
    Some(latest_turn(transcript)?["sandbox_policy"]["writable_roots"].clone())
}

/// When the user is asked for approval in the latest turn.
pub fn approval_policy(transcript: &Path) -> Option<Value> {
    Some(latest_turn(transcript)?["approval_policy"].clone())
}

fn latest_turn(transcript: &Path) -> Option<Value> {
    find_last(transcript, |line| {
        memmem::find(line, b"\"turn_context\"")?;
        let line = serde_json::from_slice::<Value>(line).ok().filter(|line| line["type"] == "turn_context")?;
        Some(line["payload"].clone())
    })
}

/// Whether the session was started in `dir`.
pub fn started_in(transcript: &Path, dir: &Path) -> bool {
    let mut head = Vec::new();
    if files::open_regular(transcript).and_then(|(file, _)| file.take(HEAD_BYTES).read_to_end(&mut head)).is_err() {
        return false;
    }
    let first_line = head.split(|byte| *byte == b'\n').next().unwrap_or_default();
    memmem::find(first_line, format!("\"cwd\":{}", Value::from(dir.to_string_lossy())).as_bytes()).is_some()
}
