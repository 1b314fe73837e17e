//! The commands that have really tested, linted, type-checked and built a project, for the brief.
//!
//! The journal's results know a command only by its hash, and a lesson only knows failures, so these have a small record
//! of their own. All worktrees of a project share it.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::learn::CommandResult;
use super::lesson::Lesson;
use super::step::{self, Step};
use super::workdir::Workdir;
use super::{check, disk, imports, scripts};
use crate::check::Context;
use crate::diagnose::{self, Diagnosis};
use crate::model::Status;
use crate::programs::intent::Words;
use crate::programs::{Job, Role};
use crate::records::{State, StateFolder};
use crate::sys::dirs::Dirs;
use crate::{programs, secrets, shell};

const MOST_OF_EACH: usize = 5;
const LONGEST_COMMAND: usize = 160;

/// The evidence of one run whose status shows that it passed, and so also what a command needs to be given. A run behind
/// a pipe, whose output shows no failure, counts half.
const PROOF: u32 = 2;

/// More evidence than this does not count, so that a new habit can overtake an old one.
const MOST_EVIDENCE: u32 = 10 * PROOF;

/// With one of these words, a command changes files, never ends, or does not do its job.
const OTHER_WORK: &str = "fix write format fmt update u watch version help init clean install";

/// Operands that leave a command about the whole project.
const WHOLE: &str = ". ./ ./... run check test";

/// Parts of a flag whose value picks some of the tests: `--testPathPattern=cart`.
const PICKING: &str = "pattern patterns filter grep run name";

/// Flags whose value is a lint, and no part of the project: `cargo clippy -- -D warnings`.
const LINT_LEVELS: &str = "-A -D -W";

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Purpose {
    Tests,
    Lint,
    Types,
    Build,
    /// A script called `check`, which may do any of the others.
    Checks,
}

const LABELS: [(Purpose, &str); 5] = [
    (Purpose::Tests, "Tests"),
    (Purpose::Lint, "Lint"),
    (Purpose::Types, "Types"),
    (Purpose::Build, "Build"),
    (Purpose::Checks, "Checks"),
];

#[derive(Default, Serialize, Deserialize)]
struct Working(Vec<Command>);

impl State for Working {
    const NAME: &'static str = "working-commands";
}

#[derive(Serialize, Deserialize)]
struct Command {
    purpose: Purpose,
    /// As it is typed at the project's root. It is redacted.
    line: String,
    /// Whether it names no file, package or test.
    is_whole: bool,
    evidence: u32,
    /// When it last passed, in milliseconds since the epoch.
    at: u64,
}

impl Command {
    fn rank(&self) -> (bool, bool, u32, u64) {
        (self.evidence >= PROOF, self.is_whole, self.evidence, self.at)
    }
}

/// What one finished line shows.
pub struct Runs {
    project: String,
    passed: Vec<Command>,
    /// The line of a command that failed for a reason other than the code.
    broken: Option<String>,
}

impl Runs {
    /// `None` if the line has no command of interest. `failed` is the lesson of its failure.
    pub fn of(result: CommandResult, failed: Option<&Lesson>, workdir: &Workdir, at: u64) -> Option<Self> {
        let is_mistake = |lesson: &&Lesson| lesson.cause.is_mistake();
        let broken = failed.filter(is_mistake).filter(|it| purpose(&it.step).is_some()).and_then(|it| line(&it.step));
        let looks_clean =
            || diagnose::find_errors(result.output).is_empty() && !Diagnosis::of(result.output).shows_failure();
        let command = |step: &Step| {
            let (purpose, line) = (purpose(step)?, line(step)?);
            let is_seen = || step.wiring.shows_errors && !step.wiring.is_optional && looks_clean();
            let evidence = if step.wiring.proven_by_success { PROOF } else { is_seen().then_some(PROOF / 2)? };
            Some(Command { purpose, line, is_whole: is_whole(step), evidence, at })
        };
        let has_passed = result.status == Status::Exit(0) && failed.is_none();
        let passed: Vec<_> = result.steps.iter().filter(|_| has_passed).filter_map(command).collect();
        (broken.is_some() || !passed.is_empty()).then(|| Self { project: workdir.project.clone(), passed, broken })
    }

    pub fn store(self, dirs: &Dirs) -> Result<()> {
        StateFolder::of_worktree(dirs, &self.project).update(|Working(all): &mut Working| {
            all.retain(|known| Some(&known.line) != self.broken.as_ref());
            for mut new in self.passed {
                // History that is imported twice counts once.
                if all.iter().any(|known| known.line == new.line && known.at >= new.at) {
                    continue;
                }
                if let Some(old) = all.extract_if(.., |known| known.line == new.line).last() {
                    new.evidence = (old.evidence + new.evidence).min(MOST_EVIDENCE);
                }
                // A command that has been overtaken by a later one fades.
                let rivals = all.iter_mut().filter(|it| it.purpose == new.purpose && it.is_whole == new.is_whole);
                rivals.filter(|it| it.evidence > PROOF && it.at <= new.at).for_each(|it| it.evidence -= 1);
                all.sort_by_key(|known| Reverse(known.rank()));
                let mut kept = 0;
                all.retain(|known| {
                    kept += usize::from(known.purpose == new.purpose);
                    known.purpose != new.purpose || kept < MOST_OF_EACH
                });
                all.push(new);
            }
        })
    }
}

/// A line for each purpose that a command has served here.
pub fn working_commands(cx: &Context) -> Vec<String> {
    if !cx.settings.memory.enabled {
        return Vec::new();
    }
    let Working(mut all) = StateFolder::of_worktree(cx.dirs, &cx.workspace.key()).read();
    all.sort_by_key(|command| Reverse(command.rank()));
    let at_root = Workdir { cwd: cx.workspace.root.clone(), ..Workdir::of(cx.workspace) };
    let holds = |command: &&Command| {
        command.evidence >= PROOF && is_still_there(command, &at_root) && check::is_safe(cx, &command.line)
    };
    let best = |(purpose, label): &(Purpose, &str)| {
        let command = all.iter().filter(|command| command.purpose == *purpose).find(holds)?;
        Some(format!("{label}: `{}`", command.line))
    };
    LABELS.iter().filter_map(best).collect()
}

fn purpose(step: &Step) -> Option<Purpose> {
    let job = Job::of(&step.words)?;
    let flags = step.args().iter().filter(|word| word.is_flag()).map(|word| &*word.text);
    let head = step.head();
    let named = Words::of(head.split(' ').map(step::file_name));
    let verbs = step.operands().map(|word| &*word.text).filter(|word| !word.contains(['/', '.']));
    if named.has(OTHER_WORK) || Words::of(flags.chain(verbs)).has(OTHER_WORK) || named.ships() {
        return None;
    }
    match job {
        Job::Test => Some(Purpose::Tests),
        _ if named.has("type types typecheck tsc mypy pyright") || head == "cargo check" => Some(Purpose::Types),
        Job::Lint => Some(Purpose::Lint),
        _ if named.has("check") => Some(Purpose::Checks),
        // To the table, any other target of `make` builds too, and so does a compiler that is given one file.
        _ => (named.has("build compile") || head == step.program() && step.operands().next().is_none())
            .then_some(Purpose::Build),
    }
}

/// Whether the step names no file, package or test.
fn is_whole(step: &Step) -> bool {
    // In `./runtests.py cart`, what looks like a subcommand names some tests.
    let has_subcommands =
        Job::of(&[step.program()]).is_none() || step.is(Role::ProjectRunner) || step.is(Role::Dispatcher);
    let head = if has_subcommands { step.head_positions() } else { Vec::new() };
    let narrows = |at: usize| {
        let word = step.words[at].text.as_str();
        if step.words[at].is_flag() {
            return word.split_once('=').is_some_and(|(flag, _)| Words::of([flag]).has(PICKING));
        }
        let names_job = !word.contains('/') && Job::of(&[word]).is_some();
        !names_job && !programs::is_in(word, WHOLE) && !programs::is_in(&step.words[at - 1].text, LINT_LEVELS)
    };
    step.package_words().is_none() && !(1..step.words.len()).filter(|at| !head.contains(at)).any(narrows)
}

/// The step as it is typed at the project's root, unless it would mean something else in another session.
fn line(step: &Step) -> Option<String> {
    let entry = (!step.dir.is_empty()).then(|| format!("cd {}", shell::quote(&step.dir)));
    let line =
        entry.into_iter().chain(step.setup.iter().cloned()).chain([step.text()]).collect::<Vec<_>>().join(" && ");
    let is_fixed = !line.contains(['$', '`', '\n']) && !line.contains(secrets::REDACTED);
    let leaves_project = step.dir.starts_with('/') || step.args().iter().any(|word| word.text.starts_with('/'));
    (is_fixed && !leaves_project && line.len() <= LONGEST_COMMAND).then_some(line)
}

/// Whether the folder, the files and the script that a command names are in this worktree.
fn is_still_there(command: &Command, workdir: &Workdir) -> bool {
    step::steps(&command.line, workdir).iter().all(|step| {
        let dir = workdir.absolute(&step.dir);
        let paths = step.words.iter().filter(|word| !word.is_flag() && !word.text.contains(['*', '@', '=']));
        let paths = paths.filter_map(|word| word.text.split("::").next());
        let mut paths = paths.filter(|path| path.contains('/') || imports::is_script(path));
        dir.is_dir()
            && paths.all(|path| dir.join(path.trim_end_matches("...")).exists())
            && !has_lost_its_script(step, command.at, &dir)
    })
}

fn has_lost_its_script(step: &Step, since: u64, dir: &Path) -> bool {
    let Some(runner) = programs::find(step.program()).filter(|known| known.is(Role::ProjectRunner)) else {
        return false;
    };
    let head = step.head();
    let script = head.rsplit(' ').next().filter(|last| head.contains(' ') && runner.verb(last).is_none());
    let has_changed = scripts::files(runner).iter().any(|file| disk::changed_since(&dir.join(file), since));
    script.filter(|_| has_changed && step.package_words().is_none()).is_some_and(|script| {
        let names = scripts::names(runner, dir);
        // `pnpm vitest` names a program, not a script.
        !names.is_empty() && !names.iter().any(|name| name == script) && programs::find(script).is_none()
    })
}
