//! Whose a failure is that has not been seen before, by who has changed which files since the suite last ran whole.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Baseline, Cause, Failure};
use crate::check::Context;
use crate::gates::finished::job_of;
use crate::gates::observed::{Observed, mentions};
use crate::gates::stop::{Progress, only_shows};
use crate::gates::weakened::source::title_in;
use crate::journal::history::Call;
use crate::journal::{Changed, Fingerprint, TextChange, Work};
use crate::model::Kind;
use crate::programs::{self, Job};
use crate::records::faults;
use crate::sys::clock;
use crate::{shell, text};

pub const NO_EARLIER_RUN: &str = "no run from before your changes is on record";

/// A file with such a name goes by its folder's.
const FOLDER_MODULES: &str = "mod lib main index __init__";
const IMPORT_WORDS: &[&str] = &["import", "from", "require", "require_relative", "use", "using", "include"];
const PROSE: &str = "md rst adoc";

/// All that the blame for one run's failures is laid by.
pub struct Suspects<'a> {
    cx: Context<'a>,
    root: &'a Path,
    pub progress: Progress,
    /// The session has certainly changed nothing, or has taken it all back.
    pub is_untouched: bool,
    /// What the session has changed since the baseline, if the journal has all of it.
    own: Option<Edits>,
    run: u64,
    first_change: Option<u64>,
    /// The same for each other run that has changed something.
    others: Vec<Edits>,
    baseline: Option<Baseline>,
    /// Whether the baseline is of the tree that the turn began on, or of a later one.
    is_baseline_fresh: bool,
    /// Whether the tree is known to differ from that of the baseline.
    has_tree_changed: bool,
    imports: RefCell<HashMap<PathBuf, String>>,
    /// What the session has done to each file of failing tests.
    texts: RefCell<HashMap<PathBuf, Option<TextChange>>>,
    work: Option<Work>,
}

struct Edits {
    run: u64,
    files: Vec<PathBuf>,
    created: Vec<PathBuf>,
}

/// How closely a failure has to do with a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    None,
    /// The failure's own file imports it.
    Imported,
    /// The failure is in it, or names it.
    Named,
}

impl<'a> Suspects<'a> {
    pub fn new(cx: &Context<'a>, baseline: Option<Baseline>, observed: &Observed<'_>) -> Self {
        // This comes first, since its walk may bring the journal up to date.
        let tree = faults::noted("known failures", Fingerprint::of(cx)).flatten();
        let (progress, work) = (cx.session.read::<Progress>(), Work::of(cx));
        let first_prompt = work.as_ref().and_then(Work::first_prompt);
        let has_missed_start = progress.began.is_none()
            && (progress.edited || first_prompt.is_none() && matches!(cx.event.kind, Kind::Stop { .. }));
        let followed = work.as_ref().filter(|_| tree.is_some_and(|it| !it.has_unfollowed) && !has_missed_start);
        let all_own = followed.map(|work| edits_since(work, 0));
        let tree = observed.tree.or(tree.map(|tree| tree.id));
        let is_untouched = match &all_own {
            Some(files) => files.is_empty(),
            None => !progress.edited && tree.is_some() && progress.since == tree,
        };
        let steps = all_own.iter().flatten().flat_map(|file| &file.steps);
        let first_change = steps.map(|(call, _)| call.at).min();

        // With no baseline, only sessions that run alongside can take the blame from this one. But one that has changed
        // nothing must not clear the session that came just before it.
        let now = clock::now_ms();
        let yesterday = now.saturating_sub(clock::DAY.as_millis() as u64);
        let start = if is_untouched { yesterday } else { first_prompt.or(first_change).unwrap_or(now) };
        let since = baseline.map_or(start, |baseline| baseline.at);
        let others = if work.is_some() { Work::of_others(cx, since) } else { Vec::new() };
        let others = others.iter().map(|work| Edits::of(work, since)).filter(|it| !it.files.is_empty()).collect();

        let turn_began = progress.began.or(work.as_ref().map(Work::turn_began)).unwrap_or(now);
        let is_fresh = |it: Baseline| it.at >= turn_began || it.tree.is_some() && it.tree == progress.began_on;
        Self {
            cx: *cx,
            root: &cx.workspace.root,
            own: followed.map(|work| Edits::of(work, baseline.map_or(0, |baseline| baseline.at))),
            run: Work::run_of(cx),
            is_baseline_fresh: baseline.is_some_and(is_fresh),
            has_tree_changed: baseline.and_then(|it| it.tree).zip(tree).is_some_and(|(then, now)| then != now),
            imports: RefCell::default(),
            texts: RefCell::default(),
            progress,
            is_untouched,
            first_change,
            others,
            baseline,
            work,
        }
    }

    /// The name that a failure had before the session moved its file, if it did.
    pub fn former_name(&self, failure: &Failure) -> Option<String> {
        let (file, name) = (failure.file()?, failure.name());
        let now = self.own.as_ref()?.file_of(failure)?;
        let former = self.work.as_ref()?.former_path(now)?;
        if name.contains(file.to_str()?) {
            // The path in a name starts at the folder that the command ran in.
            let start = now.ancestors().nth(file.components().count()).unwrap_or(Path::new(""));
            return Some(name.replacen(file.to_str()?, former.strip_prefix(start).ok()?.to_str()?, 1));
        }
        Some(name.replacen(module_name(now)?, module_name(former)?, 1))
    }

    /// When the session first changed something that still stands.
    pub fn first_change(&self) -> Option<u64> {
        self.first_change
    }

    pub fn cause(&self, failure: &Failure) -> Cause {
        let own_tie = self.own.as_ref().map_or(Tie::None, |own| self.tie(failure, own));
        let closest = self.others.iter().rev().map(|other| (self.tie(failure, other), other.run)).max_by_key(|it| it.0);
        let someone_else = closest.map_or(Cause::Nobody, |(tie, run)| Cause::Run { run, is_sure: tie > Tie::None });
        let Some(own) = self.own.as_ref().filter(|_| !self.is_untouched) else {
            let unfollowed = Cause::Run { run: self.run, is_sure: self.is_baseline_fresh && closest.is_none() };
            return if self.is_untouched { someone_else } else { unfollowed };
        };
        let is_prose =
            |file: &PathBuf| file.extension().is_some_and(|it| programs::is_in(&it.to_string_lossy(), PROSE));
        let is_exact = self.baseline.is_some_and(|baseline| baseline.is_exact);
        let has_not_edited = own.files.is_empty() && is_exact && self.has_tree_changed;
        let has_only_written = own_tie == Tie::None && closest.is_some() && own.files.iter().all(is_prose);
        if has_not_edited
            || has_only_written && (is_exact || !own.files.is_empty())
            || closest.is_some_and(|it| it.0 > own_tie)
        {
            return someone_else;
        }
        let is_in_new_file = failure.file().is_some_and(|file| own.created.iter().any(|it| it.ends_with(file)));
        let is_only_suspect = match closest {
            Some((tie, _)) => own_tie > tie,
            None => own_tie > Tie::None || self.is_baseline_fresh && !own.files.is_empty(),
        };
        let is_sure = is_in_new_file || self.baseline.is_some() && is_only_suspect || self.is_new_test(failure, own);
        Cause::Run { run: self.run, is_sure }
    }

    /// Whether the failure is of a test that the session has added to a file which was there.
    fn is_new_test(&self, failure: &Failure, own: &Edits) -> bool {
        let (Failure::Test(test), Some(file), Some(work)) = (failure, own.file_of(failure), &self.work) else {
            return false;
        };
        let read = || faults::noted("known failures", work.texts_since(&self.cx, 0, |it| it == file))?.pop();
        let mut texts = self.texts.borrow_mut();
        texts.entry(file.to_owned()).or_insert_with(read).as_ref().is_some_and(|change| {
            let defines = |text: &str| title_in(text, &test.name).is_some();
            !change.old.is_empty() && !defines(&change.old) && defines(&change.new)
        })
    }

    /// Why the age of a failure may not be known, as the end of a sentence.
    pub fn why_unsure(&self) -> String {
        let theirs = self.others.iter().flat_map(|other| &other.files);
        let theirs = text::some_of(theirs.map(|file| file.strip_prefix(self.root).unwrap_or(file).display()));
        match self.baseline {
            _ if !self.others.is_empty() => format!("another session has changed {}", text::printable(&theirs)),
            Some(_) if !self.is_baseline_fresh => "others have changed files too since it last ran".to_owned(),
            _ => NO_EARLIER_RUN.to_owned(),
        }
    }

    fn tie(&self, failure: &Failure, edits: &Edits) -> Tie {
        let (name, place) = match failure {
            Failure::Test(test) => (format!("{} {}", test.name, test.message), test.location.as_ref()),
            Failure::Problem(problem) => (problem.message.clone(), Some(&problem.location)),
        };
        let places: Vec<&Path> = failure.file().into_iter().chain(place.map(|it| Path::new(&it.file))).collect();
        let name = places.iter().filter_map(|it| it.file_name()?.to_str()).fold(name, |all, it| all + " " + it);
        let mut imports = self.imports.borrow_mut();
        let imports =
            failure.file().map(|it| &*imports.entry(it.to_owned()).or_insert_with(|| imports_of(&self.root.join(it))));
        let tie = |file: &PathBuf| match module_name(file) {
            _ if places.iter().any(|place| file.ends_with(place)) => Tie::Named,
            Some(module) if mentions(&name, module) => Tie::Named,
            Some(module) if imports.is_some_and(|imports| mentions(imports, module)) => Tie::Imported,
            _ => Tie::None,
        };
        edits.files.iter().map(tie).max().unwrap_or(Tie::None)
    }
}

impl Edits {
    /// The full path of a failure's file, if it is among these.
    fn file_of(&self, failure: &Failure) -> Option<&Path> {
        let file = failure.file()?;
        self.files.iter().map(PathBuf::as_path).find(|it| it.ends_with(file))
    }

    fn of(work: &Work, time: u64) -> Self {
        let files = edits_since(work, time);
        let created = files.iter().filter(|file| file.is_new()).map(|file| file.path.to_owned()).collect();
        Self { run: work.run, files: files.iter().map(|file| file.path.to_owned()).collect(), created }
    }
}

/// The files that a run has changed since `time`, without those that its test runs wrote, such as reports.
pub fn edits_since(work: &Work, time: u64) -> Vec<Changed<'_>> {
    let mut judged = HashMap::new();
    let mut files = work.files_since(time);
    files.retain(|file| {
        !file.steps.iter().all(|(call, _)| *judged.entry(call.position).or_insert_with(|| only_tests(call)))
    });
    files
}

fn only_tests(call: &Call) -> bool {
    let outline = shell::outline(&call.start.subject);
    let tests = |command: &shell::Simple| job_of(command) == Some(Job::Test);
    // A file tool's subject is a path, which may look like a script that runs the tests.
    let names_its_file =
        call.changes.iter().flat_map(|(_, it)| &it.files).any(|it| it.path.ends_with(&call.start.subject));
    outline.problem.is_none()
        && !names_its_file
        && outline.commands.iter().any(tests)
        && outline.commands.iter().all(|it| tests(it) || only_shows(it) || it.program() == Some("cd"))
}

/// The name by which other files import the one at `path`.
fn module_name(path: &Path) -> Option<&str> {
    let stem = path.file_stem()?.to_str()?;
    if programs::is_in(stem, FOLDER_MODULES) { path.parent()?.file_name()?.to_str() } else { Some(stem) }
}

/// The lines of a source file that bring in other files.
fn imports_of(path: &Path) -> String {
    let is_small = path.metadata().is_ok_and(|it| it.is_file() && it.len() <= crate::journal::diff::MAX_BYTES);
    let source = is_small.then(|| text::read_file(path).ok().flatten()).flatten().unwrap_or_default();
    source.split_inclusive('\n').filter(|line| IMPORT_WORDS.iter().any(|word| mentions(line, word))).collect()
}
