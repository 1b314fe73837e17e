//! What can switch hookwright off in a client, in terms that hold for all of them. Each client fills this in, and
//! the guard watches it without knowing which client is which.

use serde_json::Value;

use super::command::{self, PROGRAM};
use super::hooks_file::HooksFormat;
use super::{Scope, Site};

/// One client's ways of being told to skip us.
pub struct Switches {
    /// The files that matter, by their paths from the client's folder, the user's or the project's.
    pub files: &'static [(&'static str, FileKind)],
    /// What its arguments hold when it would run without its hooks, or store a setting to that end.
    pub arguments: &'static [&'static str],
    /// The variables that have the same effect.
    pub variables: &'static [&'static str],
    /// The option that lists the scopes whose settings it loads, if it has one.
    pub scopes_option: Option<&'static str>,
    /// The settings that [grant a folder](crate::model::Setup::granted), as JSON pointers.
    pub grants: &'static [&'static str],
    /// Patterns that match `jq`, `sed` or an interpreter setting one of its switches to off. `~` stands for the quotes
    /// and brackets between a key and its operator.
    pub assignments: &'static [&'static str],
}

impl Switches {
    /// What in the client's arguments makes it skip hooks that are registered at `scopes`.
    pub fn in_arguments(&self, words: &[&str], scopes: &[Scope]) -> Option<String> {
        // A prompt is data, whatever it says about hooks.
        let is_option = |word: &&str| !word.contains(' ') || word.starts_with('{');
        let options = words.iter().copied().filter(is_option).collect::<Vec<_>>().join(" ");
        if let Some(switch) = self.arguments.iter().find(|switch| options.contains(*switch)) {
            return Some((*switch).to_owned());
        }
        let option = self.scopes_option?;
        let list = words.iter().enumerate().rev().find_map(|(at, word)| match word.strip_prefix(option)? {
            "" => words.get(at + 1).copied(),
            rest => rest.strip_prefix('='),
        })?;
        let loads_us = list.split(',').any(|name| scopes.iter().any(|scope| scope.name() == name.trim()));
        (!loads_us).then(|| format!("{option} {list}").trim_end().to_owned())
    }

    /// The folders that one layer of settings grants, as they are written.
    pub fn granted_in(&self, settings: &Value) -> Vec<String> {
        let values = self.grants.iter().filter_map(|pointer| settings.pointer(pointer));
        let items = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        items.filter_map(Value::as_str).map(str::to_owned).collect()
    }

    /// The variable that turns hooks off, if `value_of` gives one a value that does.
    pub fn in_variables(&self, value_of: impl Fn(&str) -> Option<String>) -> Option<&'static str> {
        let is_on = |value: String| ["1", "true", "yes", "on"].iter().any(|on| value.trim().eq_ignore_ascii_case(on));
        self.variables.iter().copied().find(|name| value_of(name).is_some_and(is_on))
    }

    /// The lines of a shell's start-up file, by number, that make each start of `program` skip its hooks: an alias or a
    /// one-line function of that name, or an exported variable. The file may be fish's, so it is only split into words.
    pub fn in_shell_file(&self, program: &str, text: &str, scopes: &[Scope]) -> Vec<(usize, String)> {
        let switch = |line: &str| {
            let words = line.split([' ', '\t', '\'', '"', '=', ';']).filter(|word| !word.is_empty());
            let words: Vec<&str> = words.take_while(|word| !word.starts_with('#')).collect();
            let value_of = |name: &str| Some(words.windows(2).find(|pair| pair[0] == name)?[1].to_owned());
            let variable = || self.in_variables(value_of).map(str::to_owned);
            match words[..] {
                ["alias", name, ..] if name == program => self.in_arguments(&words, scopes).or_else(variable),
                ["function", name, ..] | [name, ..] if name.trim_end_matches("()") == program && line.contains('{') => {
                    self.in_arguments(&words, scopes).or_else(variable)
                }
                ["export" | "declare" | "typeset" | "set", ..] => variable(),
                _ => None,
            }
        };
        text.lines().enumerate().filter_map(|(at, line)| Some((at + 1, switch(line)?))).collect()
    }
}

/// What a file is to the client.
#[derive(Debug, Clone, Copy)]
pub enum FileKind {
    /// A plugin or a wrapper script that `install` wrote.
    Ours,
    /// Settings, with a reader that gives `None` for text that the client could not parse.
    Settings(fn(&str, &Site<'_>) -> Option<HookState>),
}

/// What one settings file says about whether hookwright runs.
#[derive(Debug, Default)]
pub struct HookState {
    /// Everything in it that hookwright needs in order to run, such as handlers and approvals.
    pub supports: Vec<Value>,
    /// The settings in it that turn hooks off, ours or all.
    pub switches: Vec<String>,
    /// It has a flaw for which the client skips our hooks in it.
    pub rejected: bool,
    /// The folders that it grants, as they are written.
    pub granted: Vec<String>,
}

impl HookState {
    /// The part that every file in the shared [`HooksFormat`] has. `flags` are JSON pointers, each with the value by
    /// which it turns hooks off.
    pub fn of(settings: &Value, format: &HooksFormat, site: &Site<'_>, flags: &[(&str, bool)]) -> Self {
        let is_ours = |handler: &Value| {
            format.is_ours(handler, site) || command::line(handler).is_some_and(|line| line.contains(PROGRAM))
        };
        let supports = format
            .hooks(settings)
            .filter(|hook| is_ours(hook.handler))
            .map(|hook| Value::from_iter([hook.event.into(), hook.matcher.clone(), hook.handler.clone()]));
        let off = flags.iter().filter(|(pointer, off)| settings.pointer(pointer).is_some_and(|value| value == off));
        let switches = off.map(|(pointer, _)| pointer[1..].replace('/', ".")).collect();
        Self { supports: supports.collect(), switches, ..Self::default() }
    }
}
