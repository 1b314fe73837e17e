//! A test, lint or build that has come to a result, whether the agent ran it or hookwright did.

use std::path::Path;

use super::finished::job_of;
use super::known::{self, Ages};
use super::{stop, weakened};
use crate::check::Context;
use crate::diagnose::{self, Diagnosis};
use crate::journal::results::{Ending, Status};
use crate::records::faults;
use crate::shell::{self, Join, Nesting, Outline, Simple};
use crate::{secrets, text};

/// Between the parts of a suite's name.
const AND: &str = " && ";
const MAX_NAME: usize = 400;

/// Commands that prepare for a run. When one of them fails, no failure is named.
const PREPARING: &[&str] = &["cd", ".", "source", "export", "set", "test", "["];

pub struct Observed<'a> {
    /// What was run, by its [`suite_name`].
    pub(super) suite: String,
    /// What its output says, with no secret in it.
    pub(super) diagnosis: &'a Diagnosis,
    pub(super) passed: bool,
    pub(super) exited_zero: bool,
    /// Whether every failure that the suite has is named.
    pub(super) is_complete: bool,
    pub(super) kind: Kind,
    /// The fingerprint of the tree that it left.
    pub(super) tree: Option<u64>,
}

/// What a run can say about tests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Nothing: it is a lint or a build.
    Check,
    Tests,
    /// It is the test run by which the stop gate decides.
    DecidingTests,
}

impl<'a> Observed<'a> {
    /// A run of a configured `command`, of which hookwright has read all the output.
    pub fn own(cx: &Context<'_>, command: &str, ending: &'a Ending, passed: bool, tree: Option<u64>) -> Self {
        let (outline, diagnosis) = (shell::outline(command), &ending.diagnosis);
        let root = &cx.workspace.root;
        Self {
            suite: suite_name(command, &outline, root, root),
            exited_zero: ending.status == Status::Exit(0),
            is_complete: passed || names_all_failures(diagnosis),
            kind: Kind::Check,
            diagnosis,
            passed,
            tree,
        }
    }

    /// Keeps apart the runs of one command on different `files`.
    pub fn on_files(mut self, files: u64) -> Self {
        self.suite = format!("{files:x}: {}", self.suite.replace(AND, "; "));
        self
    }

    /// Remembers the run, and says how old each of its failures is.
    pub fn remember(&self, cx: &Context<'_>) -> Ages {
        let is_gated = stop::is_on(cx);
        let settled = is_gated.then(|| faults::noted("stop gate", weakened::settle(cx, self))).flatten();
        let ages = known::record(cx, self, &settled.unwrap_or_default());
        if is_gated && !self.passed {
            faults::noted("stop gate", weakened::note(cx, self, &ages));
        }
        ages
    }
}

/// Whether the output of a run that failed accounts for all of the failure. A file that cannot be loaded hides its tests.
pub fn names_all_failures(diagnosis: &Diagnosis) -> bool {
    diagnosis.is_whole()
        && (diagnosis.names_failure() || !diagnosis.problems.is_empty())
        && !diagnosis.tests.iter().any(|test| diagnose::is_file(&test.name))
}

/// Whether a failure in `command` may keep a later part of it from running, as in `./lint && ./check`.
pub fn may_stop_short(command: &str) -> bool {
    let works = |it: &&Simple| {
        it.nesting < Nesting::Function
            && !it.words.is_empty()
            && !stop::only_shows(it)
            && !PREPARING.contains(&it.words[0].text.as_str())
    };
    let commands = shell::outline(command).commands;
    let later = commands.iter().skip_while(|it| !works(it)).skip(1);
    later.skip_while(|it| it.before != Join::And).any(|it| works(&it))
}

/// A name for what `line` runs when it is started in `dir`, which other spellings of the same run share.
pub fn suite_name(line: &str, outline: &Outline, dir: &Path, root: &Path) -> String {
    let place = |dir: &Path| match crate::paths::normalize(dir.strip_prefix(root).unwrap_or(dir)) {
        dir if dir.as_os_str().is_empty() || dir == Path::new(".") => String::new(),
        dir => format!("{}: ", dir.display()),
    };
    // A `cd` in brackets is taken to end with them.
    let (mut outer, mut inner, mut parts) = (place(dir), None, Vec::new());
    for command in &outline.commands {
        inner = inner.filter(|_| command.nesting != Nesting::Top);
        match (command.program(), command.args()) {
            (Some("cd"), [to]) if command.nesting == Nesting::Top => outer = place(Path::new(&to.text)),
            (Some("cd"), [to]) => inner = Some(place(Path::new(&to.text))),
            _ if job_of(command).is_some() => {
                parts.push(format!("{}{}", inner.as_ref().unwrap_or(&outer), command.essence()));
            }
            _ => {}
        }
    }
    let name = if parts.is_empty() { place(dir) + line.trim() } else { parts.join(AND) };
    text::clip(&secrets::redact(&name), MAX_NAME).into_owned()
}

/// Whether the command `whole` runs everything that `part` does, as `cargo test` does for `cargo test cart`.
pub fn covers(whole: &str, part: &str) -> bool {
    let starts = |part: &str, whole| part.strip_prefix(whole).is_some_and(|it| it.is_empty() || it.starts_with(' '));
    part.split(AND).all(|part| whole.split(AND).any(|whole| starts(part, whole)))
}

/// Whether `word` is in `text`, and not as a part of a longer run of letters and digits.
pub fn mentions(text: &str, word: &str) -> bool {
    crate::text::has_whole(text, word, char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_chain_with_more_work_in_it_may_stop_short() {
        for command in ["./lint && ./check", "cd a && pytest && cd ../b && npm test", "tsc | tail && eslint ."] {
            assert!(may_stop_short(command), "{command}");
        }
        for command in ["(cd web && npm test)", ". .venv/bin/activate && pytest && echo ok", "pytest || pytest --lf"] {
            assert!(!may_stop_short(command), "{command}");
        }
    }

    #[test]
    fn a_suite_is_named_by_the_folder_that_it_runs_in() {
        let (line, root) = ("(cd api && pytest) && pytest", Path::new("/project"));
        assert_eq!(suite_name(line, &shell::outline(line), root, root), "api: pytest && pytest");
    }
}
