//! What decides whether a client runs hookwright, in terms that hold for all of them. Each client fills this in, and
//! the guard watches it without knowing which client is which.

use serde_json::Value;

use super::Site;
use super::command::PROGRAM;
use super::hooks_file::{Format, entries};

/// One client's ways of being told to skip us.
pub struct Controls {
    /// Its folder in a project. The user's is [`super::Setup::user_dir`].
    pub project_dir: &'static str,
    /// The files that matter, by their paths from either folder.
    pub files: &'static [(&'static str, Role)],
    /// What its arguments hold when it would run without its hooks, or store a setting to that end.
    pub arguments: &'static [&'static str],
    /// Patterns for one of its switches being thrown by `jq`, `sed` or an interpreter. `~` stands for the quotes and
    /// brackets between a key and its operator.
    pub assignments: &'static [&'static str],
}

/// What a file is to the client.
#[derive(Debug, Clone, Copy)]
pub enum Role {
    /// A plugin or a wrapper script that `install` wrote.
    Ours,
    /// Settings, with a reader that gives `None` for text that the client could not parse.
    Settings(fn(&str, &Site<'_>) -> Option<Standing>),
}

/// Where one settings file leaves hookwright.
#[derive(Debug, Default)]
pub struct Standing {
    /// Everything in it that our running rests on, such as handlers and approvals.
    pub supports: Vec<Value>,
    /// The settings in it that turn hooks off, ours or all.
    pub switches: Vec<String>,
    /// It has a flaw for which the client skips our hooks in it.
    pub rejected: bool,
}

impl Standing {
    /// The part that every file in the shared [`Format`] has. `flags` are JSON pointers, each with the value by which
    /// it turns hooks off.
    pub fn of(settings: &Value, format: &Format, site: &Site<'_>, flags: &[(&str, bool)]) -> Self {
        let is_ours = |handler: &Value| {
            format.is_ours(handler, site) || handler["command"].as_str().is_some_and(|line| line.contains(PROGRAM))
        };
        let supports = entries(settings)
            .filter(|entry| is_ours(entry.handler))
            .map(|entry| Value::from_iter([entry.event.into(), entry.matcher.clone(), entry.handler.clone()]));
        let thrown = flags.iter().filter(|(pointer, off)| settings.pointer(pointer).is_some_and(|value| value == off));
        let switches = thrown.map(|(pointer, _)| pointer[1..].replace('/', ".")).collect();
        Self { supports: supports.collect(), switches, rejected: false }
    }
}
