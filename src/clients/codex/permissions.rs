//! Whether Codex would ask the same about a line once quotes are added to it.
//!
//! It applies its rules, and its list of safe commands, only to a line that it can split into plain words. Quotes around
//! a wildcard can make a line into one, so they change nothing only where neither has a say.

use super::{CLIENT, transcript};
use crate::model::{Event, Requoting};
use crate::programs::Change;
use crate::sys::files;
use crate::workspace::Workspace;
use crate::{shell, text};

pub fn are_kept(event: &Event, workspace: &Workspace, lines: Requoting<'_>) -> bool {
    // Under this policy, all but the safe commands are asked about.
    let policy = event.transcript.as_deref().and_then(transcript::approval_policy);
    if policy.is_none_or(|policy| policy.is_null() || policy == "untrusted") {
        return false;
    }
    let projects = event.cwd.ancestors().chain([workspace.main_root()]).map(|dir| dir.join(CLIENT.project_dir));
    let folders = projects.chain([CLIENT.user_dir.path(), CLIENT.managed_dir()]);
    let files = folders.flat_map(|it| files::entries(&it.join("rules")).chain([it.join("requirements.toml")]));
    let rules: String = files.filter_map(|file| text::read_file(&file).ok()?).collect();
    let outline = shell::outline_in(event.shell, lines.new);
    let mut programs = outline.commands.iter().flat_map(|it| it.commands(Change::User)).filter_map(<[_]>::first);
    // A rule names its program between quotes, or has the whole line as one word after the shell's name.
    let is_named = |name: &str| ['"', '\''].iter().any(|quote| rules.contains(&format!("{name}{quote}")));
    !rules.contains(lines.old) && !programs.any(|program| is_named(&program.text))
}
