//! The failures of one run as one session is to see them, and the words for that.

use std::path::Path;

use super::Failure;
use crate::diagnose::Diagnosis;
use crate::text;

/// The bytes that a list of failures may take: of those that must be fixed, of the others, and within a summary.
const DETAIL: usize = 1_500;
const LIST: usize = 500;
const BRIEF: usize = 200;

/// In the order in which they matter to the session.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Age {
    New,
    Unknown,
    /// It came of another session's changes, while this one was at work.
    Others,
    Old,
}

impl Age {
    /// Whether the session answers for it.
    pub fn is_held(self) -> bool {
        self <= Self::Unknown
    }
}

/// The failures that a run names, each with its age.
#[derive(Default)]
pub struct Ages {
    failures: Vec<(Age, Failure)>,
    /// Such as `3 failing tests`.
    headline: String,
    /// How many more tests failed than are named.
    unnamed: usize,
    crashed: bool,
    stopped_early: bool,
    why_unsure: String,
    is_news: bool,
}

impl Ages {
    pub(super) fn new(run: &Diagnosis, mut failures: Vec<(Age, Failure)>, why_unsure: String, is_news: bool) -> Self {
        failures.sort_by_key(|(age, _)| *age);
        let (unnamed, headline) = (run.counted.saturating_sub(run.tests.len()), run.headline());
        Self {
            failures,
            headline,
            unnamed,
            crashed: run.crashed,
            stopped_early: run.stopped_early,
            why_unsure,
            is_news,
        }
    }

    pub(in crate::gates) fn iter(&self) -> impl Iterator<Item = &(Age, Failure)> {
        self.failures.iter()
    }

    fn names(&self, wanted: impl Fn(Age) -> bool) -> Vec<String> {
        self.iter().filter(|(age, _)| wanted(*age)).map(|(_, failure)| failure.name()).collect()
    }

    /// The names of the failures that the session answers for.
    pub fn held(&self) -> Vec<String> {
        self.names(Age::is_held)
    }

    /// The names of the others.
    pub fn excused(&self) -> Vec<String> {
        self.names(|age| !age.is_held())
    }

    pub fn has_excused(&self) -> bool {
        self.iter().any(|(age, _)| !age.is_held())
    }

    pub fn has_doubt(&self) -> bool {
        self.iter().any(|(age, _)| *age == Age::Unknown)
    }

    /// Whether failures that the session does not answer for account for all that went wrong.
    pub fn excuses_all(&self) -> bool {
        self.has_excused() && self.held().is_empty() && self.unnamed == 0 && !self.crashed
    }

    /// False for the first run of a session that has changed nothing, which knows well that all is old.
    pub fn is_worth_saying(&self) -> bool {
        self.is_news && !self.failures.is_empty()
    }

    /// The failures, with those that the session answers for in front.
    pub fn held_first(&self) -> Diagnosis {
        self.diagnosis(|_| true)
    }

    fn diagnosis(&self, wanted: impl Fn(Age) -> bool) -> Diagnosis {
        let mut diagnosis = Diagnosis::default();
        for (_, failure) in self.iter().filter(|(age, _)| wanted(*age)) {
            match failure {
                Failure::Test(test) => diagnosis.tests.push(test.clone()),
                Failure::Problem(problem) => diagnosis.problems.push(problem.clone()),
            }
        }
        diagnosis.counted = diagnosis.tests.len() + self.unnamed;
        diagnosis
    }

    /// Such as `2 new, 3 old.` There is none if no age is known.
    fn counts(&self) -> Option<String> {
        let words = [
            (Age::New, "new"),
            (Age::Old, "old"),
            (Age::Others, "from another session"),
            (Age::Unknown, "of unknown age"),
        ];
        let counts = words.map(|(age, word)| (self.iter().filter(|it| it.0 == age).count(), word));
        let counts: Vec<_> =
            counts.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{count} {word}")).collect();
        self.iter().any(|it| it.0 != Age::Unknown).then(|| counts.join(", ") + ".")
    }

    fn doubt(&self) -> Option<String> {
        let unknown = self.names(|age| age == Age::Unknown);
        let which = match unknown.len() {
            0 => return None,
            1 if self.failures.len() == 1 => "this".to_owned(),
            count if count == self.failures.len() => "these".to_owned(),
            _ => brief(&unknown),
        };
        Some(format!(
            "It is not known whether {which} failed before your changes: {}.",
            text::clip(&self.why_unsure, BRIEF)
        ))
    }

    /// The counts, and which failures are not the session's, on one line.
    pub fn in_brief(&self) -> String {
        let list = |age, label| {
            let names = self.names(|it| it == age);
            (!names.is_empty() && names.len() < self.failures.len()).then(|| format!("{label}: {}.", brief(&names)))
        };
        let parts = [self.counts(), list(Age::Old, "Old"), list(Age::Others, "Another session's"), self.doubt()];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// What `command` has that the session answers for. `None` if none of that is named.
    pub fn explain(&self, command: &str, root: &Path) -> Option<String> {
        self.iter().find(|(age, _)| age.is_held())?;
        let counts = self.counts().map(|counts| format!(" {counts}")).unwrap_or_default();
        let doubt = self.doubt().map(|doubt| format!("\n{doubt}")).unwrap_or_default();
        let list = self.diagnosis(Age::is_held).summary(root, DETAIL);
        Some(format!("`{command}` has {}:{counts}\n{list}{doubt}", self.headline))
    }

    /// The list of the failures that were there before.
    pub fn old_remark(&self) -> Option<String> {
        let list = self.list(Age::Old)?;
        let hidden =
            if self.stopped_early { "\nThe run stopped at a failure, so later tests may not have run." } else { "" };
        Some(format!("Already failing before these changes, and not held against them:\n{list}{hidden}"))
    }

    /// The list of those that another session has caused.
    pub fn others_remark(&self) -> Option<String> {
        let list = self.list(Age::Others)?;
        Some(format!("Broken by another session's changes in this folder, and left to that session:\n{list}"))
    }

    fn list(&self, age: Age) -> Option<String> {
        let names = self.names(|it| it == age);
        (!names.is_empty()).then(|| text::bullets(&names, names.len(), LIST))
    }
}

fn brief(names: &[String]) -> String {
    text::clip(&text::printable(&text::some_of(names)), BRIEF).into_owned()
}
