//! Lines that lose their own `PATH`, after which every program seems to be missing.
//!
//! In zsh, `path` is `PATH` as an array, so `for path in a b` is enough.

use super::step::variable_name;
use crate::programs::is_in;
use crate::shell::{self, Dialect, Simple, Token};

/// Builtins whose operands are the names of variables that they set.
const SETTING: &str = "declare local read typeset unset";

/// The variable by which `command` overwrites its search path, if it does. `error` shows whether zsh ran it.
pub fn lost_through(command: &str, error: &str) -> Option<&'static str> {
    let is_zsh = error.split(':').next().is_some_and(|shell| shell.ends_with("zsh") || shell == "(eval)");
    let (dialect, names) = if is_zsh { (Dialect::Zsh, &["PATH", "path"][..]) } else { (Dialect::Bash, &["PATH"][..]) };
    names.iter().copied().filter(|name| command.contains(name)).find(|name| {
        let outline = shell::outline_in(dialect, command);
        outline.loop_variables.iter().any(|variable| variable == name)
            || outline.commands.iter().any(|simple| overwrites(simple, name))
    })
}

pub fn is_lost_in(command: &str, error: &str) -> bool {
    lost_through(command, error).is_some()
}

fn overwrites(simple: &Simple, name: &str) -> bool {
    let keeps_old = |word: &Token| word.text.to_lowercase().replace('{', "").contains("$path");
    let sets = |word: &Token| variable_name(&word.text) == name && !keeps_old(word);
    // `PATH=bin make` is meant, and becomes part of the step's environment.
    let is_meant = name == "PATH" && !simple.words.is_empty();
    !is_meant && simple.assignments.iter().any(sets)
        || simple.program().is_some_and(|builtin| is_in(builtin, SETTING)) && simple.args().iter().any(sets)
}
