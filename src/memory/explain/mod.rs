//! Explains a failure from what is on the disk, the first time that it happens, with the command to run instead.
//!
//! Nothing here is learned or stored. An explanation needs an error that names a word of the line, and files that show
//! both why it failed and what would work. In doubt there is none.

mod dependencies;
mod folder;
mod programs;
mod scripts;

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::learn::CommandResult;
use super::workdir::Workdir;
use crate::check::Context;
use crate::diagnose::{self, Cause, ErrorMatch};
use crate::model::Status;
use crate::programs::{Known, is_in};
use crate::shell::{self, Join, Nesting, Simple, Token};
use crate::{guard, secrets, text};

/// A longer command is not offered.
const LONGEST_COMMAND: usize = 400;

/// How many of a line's commands, and of its errors, are looked at.
const MOST_SUSPECTS: usize = 16;
const MOST_ERRORS: usize = 8;

/// After one of these, the shell may find other programs and files than the hook does.
const CHANGING_THE_SHELL: &str = "source . eval export";

/// The more specific come first.
const EXPLAINERS: &[fn(&Suspect, &ErrorMatch) -> Option<Explanation>] = &[
    programs::missing_on_a_mac,
    programs::in_own_environment,
    folder::from_the_root,
    dependencies::nothing_to_activate,
    dependencies::no_vendor_folder,
    dependencies::not_installed,
    scripts::near_name,
];

/// Why a command failed, and what to run instead.
struct Explanation {
    why: String,
    /// `None` where the disk shows several things that may have been meant. `why` then lists them.
    command: Option<String>,
}

/// A command of the line that may have failed.
struct Suspect<'a> {
    cx: &'a Context<'a>,
    line: &'a str,
    /// The line's commands, and the position of this one.
    commands: &'a [Simple],
    at: usize,
    /// The folder that it ran in, which is in the project.
    dir: &'a Path,
    /// Whether the line itself went there.
    has_moved: bool,
    /// Whether any command of the line installs something.
    line_installs: bool,
}

/// What to tell the model about a command that has failed, if the disk explains it.
pub fn explain(cx: &Context<'_>, workdir: &Workdir, result: CommandResult) -> Option<String> {
    let line = result.command;
    let output = text::clip_middle(result.output, 32 << 10);
    let output = text::strip_ansi(&output);
    let errors = diagnose::find_errors(&output);
    // After a line that ends well, a client may report the folder that it went to. `..` hides where it came from.
    let is_start_unknown = result.status == Status::Exit(0)
        && result.steps.iter().any(|step| step.program() == "cd" && step.text().contains(".."));
    if errors.is_empty() || is_start_unknown || line.contains(secrets::REDACTED) {
        return None;
    }
    let commands = shell::outline_in(workdir.shell, line).commands;
    let walk = guard::walk(cx, line, &workdir.cwd);
    let line_installs = result.steps.iter().any(|step| step.installs());
    let leaves_shell = |simple: &Simple| {
        simple.program().map_or(simple.assignments.is_empty(), |name| !is_in(name, CHANGING_THE_SHELL))
    };
    let known = commands.iter().take_while(|simple| leaves_shell(simple) || simple.nesting == Nesting::Substitution);
    // The command that changes the shell may itself be the one that failed.
    let suspects: Vec<_> = (commands.iter().enumerate().take(MOST_SUSPECTS.min(known.count() + 1)))
        .filter(|(_, simple)| simple.nesting <= Nesting::Group && !simple.launched().is_empty())
        .filter_map(|(at, simple)| {
            let mut runs = walk.invocations.iter().filter(|call| call.span == simple.span && call.parent.is_none());
            let dir = runs.next()?.dir.as_deref().filter(|dir| dir.starts_with(&workdir.root) && dir.is_dir())?;
            let suspect =
                Suspect { cx, line, commands: &commands, at, dir, has_moved: dir != workdir.cwd, line_installs };
            runs.all(|run| run.dir.as_deref() == Some(dir)).then_some(suspect)
        })
        .collect();

    let Explanation { why, command } = errors.iter().take(MOST_ERRORS).find_map(|error| {
        EXPLAINERS.iter().find_map(|explain| suspects.iter().find_map(|suspect| explain(suspect, error)))
    })?;
    let why = text::printable(&why);
    let Some(command) = command else { return Some(why.into_owned()) };
    let judgement = guard::judge(cx, &command);
    let is_fit = command.len() <= LONGEST_COMMAND && text::printable(&command) == command;
    (is_fit && !judgement.verdict().stops() && judgement.losses.is_empty()).then(|| format!("{why} Run: `{command}`"))
}

impl Suspect<'_> {
    fn simple(&self) -> &Simple {
        &self.commands[self.at]
    }

    /// The program, past wrappers such as `env`.
    fn program(&self) -> &Token {
        &self.simple().launched()[0]
    }

    fn args(&self) -> &[Token] {
        &self.simple().launched()[1..]
    }

    fn known(&self) -> Option<Known> {
        crate::programs::find(&self.program().text)
    }

    /// Whether `error` says that there is no such program. A wrapper says so as it would of a file.
    fn was_not_found(&self, error: &ErrorMatch) -> bool {
        let name = self.program().text.as_str();
        let wrapper = self.simple().program().filter(|first| *first != name);
        let has_name = || error.line.split([' ', ':', '\'', '‘', '’']).any(|word| word == name);
        error.cause == Cause::Program && error.subject == Some(name)
            || error.cause == Cause::Path && wrapper.is_some() && error.reporter() == wrapper && has_name()
    }

    /// The folder of the Python environment that it activates, as it is typed.
    fn activated(&self) -> Option<&str> {
        let script = self.args().first().filter(|it| it.literal && is_in(&self.program().text, "source ."))?;
        script.text.strip_suffix("/bin/activate")
    }

    fn root(&self) -> &Path {
        &self.cx.workspace.root
    }

    /// Its folder, and each one above that up to the project's root.
    fn folders(&self) -> impl Iterator<Item = &Path> {
        self.dir.ancestors().take_while(|dir| dir.starts_with(self.root()))
    }

    /// A path in the project, as it is typed in the command's folder.
    fn typed(&self, path: &Path) -> Option<String> {
        let [from, to] = [self.dir, path].map(|path| path.strip_prefix(self.root()).ok()?.to_str());
        let way = super::workdir::relative_path(from?, to?)?;
        Some(shell::quote(&if way.contains('/') { way } else { format!("./{way}") }).into_owned())
    }

    /// A folder of the project, in words.
    fn named(&self, dir: &Path) -> String {
        if dir == self.root() {
            "the project's root".to_owned()
        } else {
            format!("`{}`", self.cx.workspace.display(dir))
        }
    }

    /// The command once more with `edits` made, to be run in `dir`. The commands that it is piped or chained to come
    /// with it, and those that ran before it do not.
    fn again(&self, dir: &Path, edits: &[(Range<usize>, String)]) -> Option<String> {
        self.again_after(None, dir, edits)
    }

    /// As [`Self::again`], after another command that must run first in the given folder.
    fn again_after(
        &self,
        first: Option<(&Path, &str)>,
        dir: &Path,
        edits: &[(Range<usize>, String)],
    ) -> Option<String> {
        let span = self.chain()?;
        let mut command = self.line.get(span.clone())?.to_owned();
        for (edit, text) in edits.iter().rev().filter(|(edit, _)| span.contains(&edit.start)) {
            command.replace_range(edit.start - span.start..edit.end - span.start, text);
        }
        let mut here: PathBuf = crate::paths::resolve(self.cx.event.command_dir());
        let mut parts = Vec::new();
        for (dir, command) in first.into_iter().chain([(dir, command.as_str())]) {
            if dir != here {
                parts.push(format!("cd {}", shell::quote(dir.to_str()?)));
                here = dir.to_owned();
            }
            parts.push(command.to_owned());
        }
        Some(parts.join(" && "))
    }

    fn chain(&self) -> Option<Range<usize>> {
        let is_own = |simple: &&Simple| simple.nesting != Nesting::Substitution;
        let (before, after) = (&self.commands[..self.at], &self.commands[self.at + 1..]);
        let mut chain: Vec<_> = before.iter().rev().filter(is_own).take_while(|it| it.after == Join::Pipe).collect();
        chain.reverse();
        chain.push(self.simple());
        chain.extend(
            after.iter().filter(is_own).take_while(|it| matches!(it.before, Join::And | Join::Or | Join::Pipe)),
        );
        if chain.iter().any(|simple| simple.nesting != Nesting::Top) {
            chain = vec![self.simple()];
        }
        let is_whole = |simple: &&Simple| !simple.negated && simple.redirects.iter().all(|it| it.body.is_none());
        chain.iter().all(is_whole).then_some(chain.first()?.span.start..chain.last()?.span.end)
    }
}
