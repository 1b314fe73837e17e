//! What Copilot leaves out of its payloads: how the session was started, and what the agent said last.

use std::path::Path;
use std::time::{Duration, Instant};

use memchr::memmem;
use serde_json::Value;

use super::CLIENT;
use crate::clients::launch::{self, CommandLine};
use crate::clients::logs;
use crate::model::{Event, Setup};
use crate::sys::running::Process;
use crate::workspace::Workspace;

/// With one of these, a session that has no terminal may still have folders that the command line does not name.
const OPEN_ENDED: &[&str] = &["--resume", "-r", "--continue"];

/// The client writes its transcript a moment late. This is the longest wait for it, and how often it is looked at.
const PATIENCE: Duration = Duration::from_millis(1000);
const POLL: Duration = Duration::from_millis(10);

pub fn read(event: &Event, _: &Workspace) -> Setup {
    let is_copilot = |process: &Process| process.words.first().is_some_and(|it| Path::new(it).ends_with(CLIENT.name));
    let line = CommandLine::of(is_copilot).unwrap_or_default();
    Setup {
        granted: launch::folders(line.values(&["--add-dir"]), &event.cwd),
        // A person at the terminal can type `/add-dir`.
        may_have_more: !line.has(&["-p", "--prompt"]) || line.has(OPEN_ENDED),
        ..Setup::default()
    }
}

/// Waits until the transcript has all that came before the event at `time`, which it shows by recording that event.
pub fn await_transcript(transcript: &Path, time: u64) {
    let (mark, deadline) = (format!("\"timestamp\":{time}"), Instant::now() + PATIENCE);
    let is_current = || logs::find_last(transcript, |line| memmem::find(line, mark.as_bytes())).is_some();
    // The file comes with the first write, and its folder with the session.
    while transcript.parent().is_some_and(Path::is_dir) && !is_current() && Instant::now() < deadline {
        std::thread::sleep(POLL);
    }
}

/// The main agent's last message in this turn. The transcript's format is internal, so that may be unknown.
pub fn last_message(transcript: &Path) -> Option<String> {
    logs::find_last(transcript, |line| {
        memmem::find(line, b".message\"")?;
        let line = serde_json::from_slice::<Value>(line).ok().filter(|line| line["agentId"].is_null())?;
        match line["type"].as_str()? {
            "assistant.message" => Some(line["data"]["content"].as_str().unwrap_or_default().to_owned()),
            "user.message" => Some(String::new()),
            _ => None,
        }
    })
}
