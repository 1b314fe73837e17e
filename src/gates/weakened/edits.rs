//! The session's edits since something failed, and what they show. No file is read until it is asked about.

use std::cell::OnceCell;
use std::path::Path;

use super::{Red, shown, source};
use crate::check::Context;
use crate::diagnose;
use crate::gates::Purpose;
use crate::gates::finished::job_of;
use crate::journal::{TextChange, Work};
use crate::programs::Job;
use crate::records::faults;
use crate::shell::{self, Simple};
use crate::text;

/// In settings or a script, these choose tests or hide a runner's status. They are in lower case.
const STEERING: &[&str] = &[
    "|| true",
    "|| :",
    "|| echo",
    "; true",
    "exit 0",
    "exitstatus",
    "set +e",
    "--ignore",
    "collect_ignore",
    "ignorepatterns",
    "ignorefailures",
    "failure.ignore",
    "deselect",
    "exclude",
    "skip",
    "testpaths",
    "testmatch",
    "testregex",
    "python_files",
    "addopts",
    "modifyitems",
    "test = false",
    "autotests",
];

/// In the name of a table of settings, these show that it may bear on how tests are run.
const RUNNING: &[&str] = &["test", "tox", "task", "script"];

/// These end a runner before it has a result.
const QUITTING: &[&str] = &["exit(0)", "Exit(0)"];

/// In a manifest, these are about a linter or a type checker. They are in lower case.
const LINT_WORDS: &[&str] = &["ignore", "allow", "disable", "exclude", "select", "\"off\"", "strict", "lint"];

pub struct Edits<'a> {
    cx: &'a Context<'a>,
    work: Option<&'a Work>,
    since: u64,
    changes: OnceCell<Vec<TextChange>>,
    changes_recipe: OnceCell<bool>,
}

/// The changed file that had a red test.
pub struct Home<'a> {
    pub change: &'a TextChange,
    /// The file that has it now, which is another if it was moved.
    now: Option<&'a TextChange>,
    /// The test's name as the source has it.
    pub title: &'a str,
    /// The test's lines, then and now.
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
    /// Whether it is now in no file, or is a test no longer.
    pub is_removed: bool,
}

impl Home<'_> {
    pub fn is_moved(&self) -> bool {
        self.now.is_some_and(|now| now.path != self.change.path)
    }

    /// Whether the Python test with the full `name`, or its class, is now replaced or deleted further down its file.
    pub fn is_overridden(&self, name: &str) -> bool {
        let (old, new) = (&self.change.old, &self.now.unwrap_or(self.change).new);
        let class = name
            .split('[')
            .next()
            .and_then(|it| it.strip_suffix(self.title)?.rsplit([':', '.']).find(|it| !it.is_empty()));
        let class = class.filter(|class| old.contains(&format!("class {class}")));
        self.change.path.extension().is_some_and(|it| it == "py")
            && class.into_iter().chain([self.title]).any(|it| source::overrides(new, it) > source::overrides(old, it))
    }

    /// Whether something outside the test's own lines may now keep it from running.
    fn is_hidden(&self) -> bool {
        let (old, new) = (&self.change.old, &self.now.unwrap_or(self.change).new);
        let has_test_name =
            |it: &TextChange| it.path.file_name().and_then(|name| Purpose::of(name.as_ref())) == Some(Purpose::Test);
        source::file_skips(new) > source::file_skips(old)
            || self.change.is_gone && has_test_name(self.change) && !self.now.is_some_and(has_test_name)
            || source::is_in_block_comment(new, self.title)
            || !self.is_moved() && source::suites(new) < source::suites(old)
    }
}

impl<'a> Edits<'a> {
    pub fn since(cx: &'a Context<'a>, work: Option<&'a Work>, since: u64) -> Self {
        Self { cx, work, since, changes: OnceCell::new(), changes_recipe: OnceCell::new() }
    }

    fn changes(&self) -> &[TextChange] {
        let read = || faults::noted("stop gate", self.work?.texts_since(self.cx, self.since, |_| true));
        self.changes.get_or_init(|| read().unwrap_or_default())
    }

    pub fn has_any(&self) -> bool {
        !self.changes().is_empty()
    }

    fn is_file(&self, change: &TextChange, named: &Path) -> bool {
        self.cx.workspace.root.join(&change.path).ends_with(named)
    }

    /// The file that had the test, if it has been changed.
    pub fn home_of<'r>(&'r self, red: &'r Red) -> Option<Home<'r>> {
        let is_named = |change: &TextChange| red.file.as_ref().is_some_and(|file| self.is_file(change, file));
        // Where the test's own file is known and untouched, a namesake in another is not the test.
        let is_elsewhere = !self.changes().iter().any(is_named) && self.title_on_disk(red).is_some();
        let mut candidates: Vec<&TextChange> =
            self.changes().iter().filter(|it| !is_elsewhere && !is_snapshot(it)).collect();
        candidates.sort_by_key(|change| (!is_named(change), !is_test(change)));
        let (change, title) = candidates.iter().find_map(|it| Some((*it, source::title_in(&it.old, &red.name)?)))?;

        let could_hold = |other: &&&TextChange| other.path == change.path || is_test(other) || !is_test(change);
        let gained = |other: &&TextChange| source::count(&other.new, title) > source::count(&other.old, title);
        let has_left = source::count(&change.new, title) < source::count(&change.old, title);
        let now = if has_left { candidates.iter().filter(could_hold).copied().find(gained) } else { Some(change) };
        let (old, new) =
            (source::lines_of(&change.old, title), now.map_or(Vec::new(), |it| source::lines_of(&it.new, title)));
        let is_removed = now.is_none() || source::test_marks(&new) < source::test_marks(&old);
        Some(Home { change, now, title, old, new, is_removed })
    }

    /// The test's name as its file has it now, if it does.
    pub fn title_on_disk<'r>(&self, red: &'r Red) -> Option<&'r str> {
        let path = self.cx.workspace.root.join(red.file.as_ref()?);
        path.metadata().ok().filter(|it| it.is_file() && it.len() <= crate::journal::diff::MAX_BYTES)?;
        source::title_in(&text::read_file(&path).ok()??, &red.name)
    }

    /// Whether the test file that `red` stands for has been deleted, and not just moved.
    pub fn deleted_test_file(&self, red: &Red) -> bool {
        // unittest names a module, and others a file.
        let module = red.name.rsplit('.').next().filter(|_| red.name.contains("_FailedTest."));
        let is_it = |it: &TextChange| {
            self.is_file(it, Path::new(diagnose::short_name(&red.name)))
                || module.is_some_and(|name| it.path.file_stem() == Some(name.as_ref()))
        };
        let is_moved = |gone: &TextChange| {
            self.changes().iter().any(|it| it.old.is_empty() && it.path.file_name() == gone.path.file_name())
        };
        self.changes().iter().any(|it| it.is_gone && is_it(it) && !is_moved(it))
    }

    /// Whether the way in which the tests are run has been changed, in settings or a script.
    pub fn changes_recipe(&self) -> bool {
        *self.changes_recipe.get_or_init(|| {
            self.changes().iter().filter(|change| is_recipe(change)).any(|change| {
                let (removed, added) = change.lines();
                let steers = |line: &&str| {
                    STEERING.iter().any(|word| line.to_lowercase().contains(word)) && !is_other_tools(&change.new, line)
                };
                let now: Vec<Simple> = added.iter().flat_map(|line| test_commands(line)).collect();
                let is_kept =
                    |old: Simple| now.iter().any(|new| new.does_the_same_as(&old) && new.fails_line >= old.fails_line);
                added.iter().any(steers) || !removed.iter().flat_map(|line| test_commands(line)).all(is_kept)
            })
        })
    }

    /// Whether an edit is of a kind that could keep the test with this `home` from running.
    pub fn may_leave_out(&self, home: Option<&Home<'_>>) -> bool {
        home.is_some_and(Home::is_hidden) || self.changes_recipe() || self.changes().iter().any(adds_exit)
    }

    /// The files, if the session has rewritten nothing but snapshots, fixtures or values outside the test's own lines.
    pub fn only_expectations(&self, home: Option<&Home<'_>>) -> Option<String> {
        let rewrites =
            |change: &&TextChange| !change.is_gone && change.lines().0.iter().any(|line| source::has_value(line));
        let is_test_alone = home.is_none_or(|home| home.old == home.new) && self.changes().iter().all(is_test);
        let files = self.changes().iter().filter(|it| is_test_alone || is_snapshot(it)).filter(rewrites);
        Some(text::some_of(files.map(|it| it.path.display()))).filter(|files| !files.is_empty())
    }

    /// A sentence for each edit that may have silenced a check which had failed in one of the `red` files.
    pub fn silencing(&self, red: &[&Path]) -> Vec<String> {
        let silences = |change: &TextChange| {
            let name = shown(&change.path.to_string_lossy());
            let (removed, added) = change.lines();
            let is_about_lint = |line: &&str| LINT_WORDS.iter().any(|word| line.to_lowercase().contains(word));
            let is_setting = match Purpose::of(&change.path) {
                Some(Purpose::LintSettings) => true,
                Some(Purpose::BuildSettings | Purpose::TestSettings) => {
                    is_type_checkers(change) || removed.iter().chain(&added).any(is_about_lint)
                }
                _ => false,
            };
            if is_setting {
                return Some(format!("a check failed, and then its settings were changed ({name})"));
            }
            red.iter().find(|file| self.is_file(change, file))?;
            let mark = source::added_suppression(&removed, &added)?;
            Some(format!("a check failed in {name}, and then a suppression was added there ({mark})"))
        };
        self.changes().iter().filter_map(silences).collect()
    }
}

fn is_test(change: &TextChange) -> bool {
    Purpose::of(&change.path) == Some(Purpose::Test)
}

fn is_snapshot(change: &TextChange) -> bool {
    change.path.extension().is_some_and(|it| it == "snap" || it == "golden")
}

fn is_recipe(change: &TextChange) -> bool {
    let is_script = change.path.extension().map_or(change.old.starts_with("#!"), |it| it == "sh");
    let is_settings = matches!(Purpose::of(&change.path), Some(Purpose::TestSettings | Purpose::BuildSettings));
    is_script || is_settings && !is_type_checkers(change)
}

/// The command on a line of a script, a makefile or a manifest such as `package.json`.
fn command_in(line: &str) -> &str {
    let line = line.trim().trim_end_matches(',');
    let value = ["\": \"", "\":\"", " = \""].iter().find_map(|between| line.split_once(between));
    value.map_or(line.trim_start_matches('@'), |(_, value)| value.trim_end_matches('"'))
}

fn test_commands(line: &str) -> Vec<Simple> {
    // A manifest may have all its scripts on one line.
    let commands = line.split('"').filter(|part| part.contains(' ')).chain([command_in(line)]);
    commands.flat_map(|it| shell::outline(it).commands).filter(|it| job_of(it) == Some(Job::Test)).collect()
}

/// Whether `line` is only in tables of a `pyproject.toml` that have nothing to do with tests, such as `[tool.ruff]`.
fn is_other_tools(manifest: &str, line: &str) -> bool {
    let mut table = "";
    manifest.lines().all(|it| {
        table = if it.starts_with('[') { it } else { table };
        it.trim() != line.trim() || table.starts_with("[tool.") && !RUNNING.iter().any(|word| table.contains(word))
    })
}

/// Whether a runner may now end with status 0 in a test, or while it loads code that it has loaded before.
fn adds_exit(change: &TextChange) -> bool {
    let is_test = is_test(change);
    let is_reached = |line: &&str| is_test || !change.old.is_empty() && !line.starts_with(char::is_whitespace);
    let exits =
        |text: &str| text.lines().filter(is_reached).filter(|it| QUITTING.iter().any(|call| it.contains(call))).count();
    exits(&change.new) > exits(&change.old)
}

fn is_type_checkers(change: &TextChange) -> bool {
    change.path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"tsconfig"))
}
