//! The command line that a client runs: how to write it, and how to recognise it in a settings file.

use std::path::Path;

use serde_json::Value;

use super::Site;
use super::binary::KEPT_IN;
use crate::shell::quote;

/// Our name on `PATH`.
pub const PROGRAM: &str = "hookwright";

/// Where installers put programs, under the home folder. A client started from a desktop has neither on its `PATH`.
pub const USER_BINS: [&str; 2] = [".cargo/bin", ".local/bin"];

/// The shell command that runs `program` as the hook for `client`. Our bare name is first looked for where `install`
/// keeps a copy, because what npm puts on `PATH` is a launcher that is twenty times slower.
pub fn spell(program: &str, client: &str) -> String {
    if program == PROGRAM {
        let extra = USER_BINS.map(|folder| format!(":$HOME/{folder}")).concat();
        format!("PATH=\"$HOME/{KEPT_IN}:$PATH{extra}\" {PROGRAM} hook {client}")
    } else {
        format!("{} hook {client}", quote(program))
    }
}

/// What follows the command for a client that takes the shell's "not found", status 127, for a refusal. Without it, a
/// missing binary would block every tool.
pub const FAIL_OPEN: &str = " || true";

/// A handler's command. Some clients have it under the name of the shell.
pub fn line(handler: &Value) -> Option<&str> {
    handler["command"].as_str().or(handler["bash"].as_str())
}

/// The words of a handler's command, after any assignments, with the home folder spelled out in the first.
pub fn words(handler: &Value, site: &Site<'_>) -> Option<Vec<String>> {
    let command = line(handler)?;
    let mut words: Vec<String> = match handler["args"].as_array() {
        Some(args) => [command].into_iter().chain(args.iter().filter_map(Value::as_str)).map(str::to_owned).collect(),
        None => shlex::split(command)?.into_iter().skip_while(|word| is_assignment(word)).collect(),
    };
    let program = words.first_mut()?;
    if let Some(rest) = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| program.strip_prefix(home)) {
        *program = site.home.join(rest).to_str()?.to_owned();
    }
    Some(words)
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// The program in `words`, if they run hookwright as the hook for `client` and do nothing else. A line that does more
/// is the user's own.
pub fn hook_program<'w>(words: &'w [String], client: &str, site: &Site<'_>) -> Option<&'w str> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let ([program, "hook", named] | [program, "hook", named, "||", "true"]) = words[..] else { return None };
    let file_name = Path::new(program).file_name()?.to_str()?;
    let ours = file_name.starts_with(PROGRAM) || file_name == "terraphim-agent" || program == site.binary;
    (ours && named == client).then_some(program)
}
