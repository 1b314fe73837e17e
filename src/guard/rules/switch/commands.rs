//! Commands that switch hookwright off: its own, a package manager's and a client's.

use std::path::Path;

use super::own_files;
use crate::clients;
use crate::guard::catalog::switch::{COMMAND, FILES, HOOKS};
use crate::guard::{Judge, ShellCall};
use crate::install::Scope;
use crate::install::command::PROGRAM;
use crate::programs::{self, Role, Syntax, Word, is_in};
use crate::shell::Invocation;
use crate::sys::process;

const OURS: Syntax = Syntax::exact(
    "--config= --format= --server-url= --scope= --adopt= --original= --corrected= --correction= --correction-type= \
     --context= --session-id=",
);

pub fn observe(judge: &mut Judge<'_>, call: ShellCall<'_>) {
    let invocation = call.invocation;
    let (program, words) = (invocation.program.as_str(), invocation.args());
    let has = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
    let names_us = || words.iter().any(|word| word.as_str().split(['@', '/', ':']).any(|part| part == PROGRAM));
    let removes = |word: &&str| is_in(word, "uninstall remove rm purge unlink disable");
    let removes_us = || names_us() && programs::canonical(&invocation.words).words.iter().any(removes);
    if let Some(subcommand) = reserved_subcommand(judge, call) {
        return judge.object(&COMMAND, format!("runs `{PROGRAM} {subcommand}`"));
    }
    if has(&["--help", "-h"]) {
        return;
    }
    if invocation.is(Role::PackageManager) && removes_us() {
        judge.object(&FILES, format!("uninstalls {PROGRAM}"));
    } else if let Some(client) = clients::named(program) {
        let value_of = |name: &str| invocation.variable(name).map(|value| value.as_str().to_owned());
        let words: Vec<&str> = words.iter().map(Word::as_str).collect();
        let switch = client.switches.in_arguments(&words, &[Scope::User]);
        if removes_us() {
            judge.object(&HOOKS, format!("removes {PROGRAM} from {program}"));
        } else if let Some(switch) = switch.or_else(|| client.switches.in_variables(value_of).map(str::to_owned)) {
            judge.object(&HOOKS, format!("turns off {program}'s hooks with `{switch}`"));
        }
    }
}

/// The subcommand, if the call runs hookwright with one that loosens protection or changes which commands run.
fn reserved_subcommand<'a>(judge: &Judge<'_>, call: ShellCall<'a>) -> Option<&'a str> {
    let invocation = call.invocation;
    let words = invocation.args();
    words.iter().find(|word| is_in(word.as_str(), "allow pause trust init uninstall rules learn"))?;
    let by_cargo = invocation.program == "cargo" && words.first().is_some_and(|word| *word == "run");
    let (before, after) =
        words.split_at(words.iter().position(|word| by_cargo && *word == "--").map_or(0, |at| at + 1));
    let args = OURS.parse(after);
    let loosens = match args.operand(0) {
        "allow" | "pause" => args.operands.len() > 1 && !args.has("--revoke"),
        "trust" | "init" | "uninstall" => !args.has_any(&["--revoke", "--dry-run"]),
        "rules" => args.has("--adopt"),
        "learn" => is_in(args.operand(1), "correction correct") && args.has("--apply"),
        _ => false,
    };
    let is_ours = || if by_cargo { builds_us(judge, invocation, before) } else { is_us(judge, call) };
    let subcommand = match (args.operand(0), args.operand(1)) {
        ("learn", "correct") => "learn correct --apply",
        ("learn", _) => "learn correction --apply",
        (other, _) => other,
    };
    (loosens && !args.has_any(&["--help", "-h"]) && is_ours()).then_some(subcommand)
}

fn builds_us(judge: &Judge<'_>, cargo: &Invocation, options: &[Word]) -> bool {
    let names_us = |manifest: String| manifest.contains(&format!("name = \"{PROGRAM}\""));
    options.iter().any(|word| *word == PROGRAM) || judge.read(cargo, &"Cargo.toml".into()).is_some_and(names_us)
}

/// Whether the program is hookwright: by its name, by where its path came from, or by being the same file.
fn is_us(judge: &Judge<'_>, call: ShellCall<'_>) -> bool {
    let invocation = call.invocation;
    let Some(named) = invocation.words.first() else { return false };
    let mentions_us = |source: &&Invocation| source.args().iter().any(|word| word.as_str().ends_with(PROGRAM));
    let is_our_file = |path: &Path| {
        let origin = judge.origin(&crate::paths::resolve(path));
        origin.ends_with(PROGRAM) || own_files::is_copy_of_binary(&origin)
    };
    if invocation.program.starts_with(PROGRAM) || call.walk.origins(named).iter().any(mentions_us) {
        return true;
    }
    if named.as_str().contains('/') {
        // A copy that the line makes from `$(which hookwright)` has no origin on the disk.
        let is_made_from_us = |earlier: &Invocation| {
            earlier
                .args()
                .last()
                .is_some_and(|to| Path::new(to.as_str()).file_name() == Path::new(named.as_str()).file_name())
                && (mentions_us(&earlier)
                    || earlier.args().iter().any(|from| call.walk.origins(from).iter().any(mentions_us)))
        };
        let mut copies = call.earlier().iter().filter(|it| matches!(it.name(), "cp" | "ln" | "install"));
        return judge.locate(invocation, named).is_some_and(|path| is_our_file(&path)) || copies.any(is_made_from_us);
    }
    invocation.program == "terraphim-agent" && process::find_program("terraphim-agent").is_none()
        || process::find_program(named.as_str()).is_some_and(|file| is_our_file(&file))
}
