//! How a session of Claude Code was set up, from its settings and its command line.

use std::env;
use std::path::Path;

use serde_json::Value;

use super::CLIENT;
use super::health::SWITCHES;
use super::setup::FORMAT;
use crate::clients::launch::{self, CommandLine};
use crate::model::{Event, Setup};
use crate::sys::dirs;
use crate::workspace::Workspace;

/// With one of these, a session that has no terminal can still be given folders: by the program that drives it, or by
/// the session that it continues.
const OPEN_ENDED: &[&str] = &["--input-format", "--resume", "-r", "--continue", "-c"];

pub fn read(event: &Event, workspace: &Workspace) -> Setup {
    let line = command_line();
    let start = event.launch_dir.as_deref().unwrap_or(&workspace.root);
    let listed: Vec<String> = settings(&line, start, workspace).iter().flat_map(|it| SWITCHES.granted_in(it)).collect();
    let names = listed.iter().map(String::as_str).chain(line.lists(&["--add-dir"]));
    Setup {
        granted: launch::folders(names, start),
        // A person at the terminal can type `/add-dir`, which changes no file.
        may_have_more: !line.has(&["-p", "--print"]) || line.has(OPEN_ENDED),
        has_own_grep: event.command().is_some() && !has_search_tools(&line),
    }
}

/// That of the client which started this hook. It is empty if it cannot be seen.
pub fn command_line() -> CommandLine {
    let id = env::var("CLAUDE_PID").ok().and_then(|id| id.parse::<u32>().ok());
    id.and_then(|id| CommandLine::of(|process| process.id == id)).unwrap_or_default()
}

/// Whether the session has the `Grep` or `Glob` tool, in which case its shell is left with the system's `grep`.
fn has_search_tools(line: &CommandLine) -> bool {
    let lists = line.lists(&["--tools", "--allowedTools", "--allowed-tools"]);
    lists.iter().flat_map(|list| list.split([',', ' ', '('])).any(|tool| matches!(tool, "Grep" | "Glob"))
        || env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|way| way == "local-agent")
}

/// The settings that can grant a folder.
pub fn settings(line: &CommandLine, start: &Path, workspace: &Workspace) -> Vec<Value> {
    let read = |file: &Path| FORMAT.read(file).unwrap_or_default();
    let mut all = vec![read(&CLIENT.user_dir.path().join(CLIENT.file))];
    let mut shared = read(&start.join(CLIENT.project_dir).join(CLIENT.file));
    if !shared["permissions"]["additionalDirectories"].is_null() && is_trusted(start) {
        // The client lets no file that comes with a project move the memory.
        shared["autoMemoryDirectory"].take();
        all.push(shared);
    }
    let local = |folder: &Path| Some(read(&folder.join(CLIENT.project_dir).join(CLIENT.local_file?)));
    all.extend([workspace.main_root(), start].into_iter().filter_map(local));
    let given = |text: &str| FORMAT.parse(text).unwrap_or_else(|_| read(&start.join(text)));
    all.extend(line.values(&["--settings"]).into_iter().map(given));
    all.push(read(&CLIENT.managed_dir().join(CLIENT.managed.file)));
    all
}

/// Whether the user has told the client to trust this folder or one above it. Until then it ignores the folders that
/// the project's shared settings list.
pub fn is_trusted(folder: &Path) -> bool {
    let state = dirs::var_or_in_home(CLIENT.user_dir.variable, "").join(".claude.json");
    let state = FORMAT.read(&state).unwrap_or_default();
    folder.ancestors().filter_map(Path::to_str).any(|name| state["projects"][name]["hasTrustDialogAccepted"] == true)
}
