//! Runs one linter on one file, and puts what it found into words.
//!
//! A linter's command is split into words once, and the file's name is then put into those words. No shell is
//! involved, so no name can become code.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::changes::Written;
use crate::check::{Context, Report};
use crate::diagnose::{self, Diagnosis, MAX_OUTPUT, Problem, Severity};
use crate::model::{Finding, Verdict};
use crate::sys::process::{self, Options};
use crate::{glob, journal, paths, secrets, text, undo};

pub const CHECK: &str = "post-lint-check";

/// The most that is said about one file, in bytes.
const LIMIT: usize = 1_500;

/// Findings away from the edit were mostly there before, and come back after every edit. A few are enough.
const MAX_ELSEWHERE: usize = 5;

/// One linter, on one file named from the project's root.
pub struct Linter<'a> {
    cx: &'a Context<'a>,
    pub command: &'a str,
    pub file: &'a Path,
}

/// The linters' runs in one event. A linter that looks at a whole package runs once for all of its files.
#[derive(Default)]
pub struct Runs {
    by_words: HashMap<String, Ran>,
    /// A linter that has hung once is not waited for again.
    hung: HashSet<String>,
    /// What the user is to be told of work that they destroyed.
    pub losses: Report,
}

enum Ran {
    Done { code: i32, output: String, problems: Vec<Problem> },
    TimedOut(Duration),
    Broken(String),
}

impl Runs {
    pub fn is_empty(&self) -> bool {
        self.by_words.is_empty()
    }
}

impl<'a> Linter<'a> {
    /// The linters for `file`.
    pub fn all_for(cx: &'a Context<'a>, file: &'a Path) -> impl Iterator<Item = Self> {
        let commands = cx.settings.lint.commands.iter();
        let matching =
            commands.filter(move |(pattern, command)| !command.is_empty() && glob::matches_path(pattern, file));
        matching.map(move |(_, command)| Self { cx, command, file })
    }

    /// The findings in the file. The error is what to say instead, if there is anything new to say.
    pub fn run(&self, runs: &mut Runs) -> Result<Vec<Problem>, Option<Box<Finding>>> {
        let broken = |how: &str| self.broken(how).map(Box::new);
        let command = self.prepare().ok_or_else(|| broken("has a quote that is never closed"))?;
        if runs.hung.contains(self.command) {
            return Err(None);
        }
        let ran = runs.by_words.entry(format!("{command:?}")).or_insert_with(|| {
            let (ran, seen) = journal::as_call(self.cx, self.command, || self.start(command));
            runs.losses.absorb(undo::tell(self.cx, seen));
            ran
        });
        let (code, output, problems) = match &*ran {
            Ran::Done { code, output, problems } => (*code, output, problems),
            Ran::Broken(how) => return Err(broken(how)),
            Ran::TimedOut(after) => {
                runs.hung.insert(self.command.to_owned());
                let text =
                    format!("`{}` timed out after {after:.0?}, so {} was not linted.", self.command, self.shown());
                return Err(Some(Box::new(self.finding(text, 0, 0).meta("timed_out", true))));
            }
        };
        if code == 0 || !problems.is_empty() {
            // ESLint puts its notice that a file is ignored on line 0.
            let is_here = |problem: &&Problem| problem.location.line > 0 && self.file_is(&problem.location.file);
            return Ok(problems.iter().filter(is_here).cloned().collect());
        }
        let ending = diagnose::last_lines(output, LIMIT / 2);
        let names_file = self.file.file_name().is_some_and(|name| output.contains(&*name.to_string_lossy()));
        Err(if code == 127 || diagnose::is_tool_missing(output) {
            broken("is not installed")
        } else if code == 1 || names_file {
            Some(Box::new(self.finding(format!("`{}` failed on {}:\n{ending}", self.command, self.shown()), 1, 0)))
        } else {
            let finding = self.broken(&format!("exits with status {code}"));
            finding.map(|finding| Box::new(Finding { text: format!("{}\n{ending}", finding.text), ..finding }))
        })
    }

    fn start(&self, command: Command) -> Ran {
        let timeout = Duration::from_secs(self.cx.settings.lint.timeout).min(self.cx.time_left());
        match process::run(command, Options { merge_output: true, max_output: MAX_OUTPUT, ..Options::within(timeout) })
        {
            Ok(done) => done.code.map_or(Ran::TimedOut(timeout), |code| {
                let output = String::from_utf8_lossy(&done.stdout).into_owned();
                Ran::Done { code, problems: Diagnosis::of(&output).problems, output }
            }),
            Err(error) if error.kind() == ErrorKind::NotFound => Ran::Broken("is not installed".to_owned()),
            Err(error) => Ran::Broken(format!("could not be started ({error})")),
        }
    }

    fn prepare(&self) -> Option<Command> {
        // The leading `./` keeps a name that starts with a dash from being an option.
        let file = Path::new(".").join(self.file);
        let dir = file.parent().unwrap_or(&file);
        let mut words = shlex::split(self.command)?.into_iter();
        let program = words.next()?;
        let root = &self.cx.workspace.root;
        let program =
            if program.contains('/') { root.join(self.cx.dirs.expand_tilde(program)) } else { PathBuf::from(program) };
        let fill = |word: String| {
            let pieces = word.split("{file}").map(|piece| piece.replace("{dir}", &dir.to_string_lossy()));
            pieces.collect::<Vec<_>>().join(&file.to_string_lossy())
        };
        let mut command = Command::new(program);
        command.args(words.map(fill)).current_dir(root);
        Some(command)
    }

    /// A linter may look at a whole package, and name files from its own root.
    fn file_is(&self, named: &str) -> bool {
        paths::normalize(&self.cx.workspace.root.join(self.file)).ends_with(paths::normalize(Path::new(named)))
    }

    /// Tells the model of the findings, those on the lines that it has `written` first.
    pub fn report(&self, mut problems: Vec<Problem>, written: &Written) -> Finding {
        let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
        let warnings = problems.len() - errors;
        let is_changed = |problem: &Problem| written.has_line_of(problem);
        problems.sort_by_cached_key(|problem| (!is_changed(problem), problem.severity, problem.location.line));
        let near = problems.partition_point(is_changed);

        let counts = format!("{} and {}", text::counted(errors, "error"), text::counted(warnings, "warning"));
        let order = match near {
            0 => ", none on the lines you changed".to_owned(),
            _ if near < problems.len() => format!(", {near} on the lines you changed, listed first"),
            _ => String::new(),
        };
        let heading = format!("Lint found {counts} in {}{order}:", text::clip(&self.shown(), 300));
        let lines = problems.iter().take(near + MAX_ELSEWHERE).map(|problem| problem.describe(&self.cx.workspace.root));
        let list = text::bullets(lines, problems.len(), LIMIT - heading.len() - 1);
        self.finding(format!("{heading}\n{list}"), errors, warnings)
    }

    /// Tells the model and the user, once a session, that a linter does not work.
    fn broken(&self, how: &str) -> Option<Finding> {
        let text = format!("The linter `{}` {how}, so edits are not being linted with it.", self.command);
        let finding = self.finding(text.clone(), 0, 0).meta("broken", how);
        self.cx.session.first_time(&text).then(|| finding.notice(format!("hookwright: {}", secrets::redact(&text))))
    }

    fn finding(&self, text: String, errors: usize, warnings: usize) -> Finding {
        let finding =
            Finding::new(CHECK, Verdict::Hint, secrets::redact(&text)).meta("file", self.file.to_string_lossy());
        finding.meta("errors", errors).meta("warnings", warnings).meta("linter", self.command)
    }

    fn shown(&self) -> String {
        text::printable(&self.file.to_string_lossy()).into_owned()
    }
}
