//! The memory's state for one session. Every list is short, and drops its oldest item when it is full.

use serde::{Deserialize, Serialize};

use super::fix::Change;
use super::imports::WrittenFiles;
use super::lesson::Id;
use super::rule::Failed;
use super::step::Step;
use super::trigger::Trigger;
use super::workdir::Workdir;
use crate::diagnose::Cause;
use crate::records::State;

/// The session's state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// Failures whose fix may be among the next few commands.
    pub open: Vec<OpenFailure>,
    /// Fixes that the agent has been told of and has not yet taken.
    pub offers: Vec<Offer>,
    /// Commands still running in the background.
    pub background: Vec<Background>,
    /// The lessons that failed in this session, oldest first.
    pub met: Vec<Id>,
    /// A hash of the last call that `learn hook` stored, so that the main hook does not store it again.
    pub captured: Option<Id>,
    pub files: WrittenFiles,
    /// The lessons that have failed since the session last edited a file, once it has edited one.
    since_edit: Option<Vec<Id>>,
    said: Vec<Told>,
}

impl State for Notes {
    const NAME: &'static str = "memory";
}

/// A recent failure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenFailure {
    pub id: Id,
    pub step: Step,
    pub cause: Cause,
    pub error: String,
    #[serde(default)]
    pub output: String,
    pub trigger: Option<Trigger>,
    /// The heads of the setup steps in the line that failed. Running one of them again cannot be the fix.
    pub heads: Vec<String>,
    /// How many commands have run since.
    pub age: u8,
    /// Whether a file has been edited since, which would explain any success.
    pub edited: bool,
    /// The latest step since that supplies what the error asked for, and so may be the fix.
    pub prepared: Option<String>,
}

impl OpenFailure {
    pub fn failed(&self) -> Failed<'_> {
        let Self { step, cause, trigger, error, output, .. } = self;
        Failed { step, cause: *cause, trigger: trigger.as_ref(), error, output }
    }
}

/// A fix that was offered to the agent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    pub id: Id,
    pub changes: Vec<Change>,
    /// The head that a step has when it takes the fix.
    pub head: String,
}

/// A command whose result will come later.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Background {
    pub call_id: String,
    pub command: String,
    pub cwd: std::path::PathBuf,
}

/// How much has been said about a lesson. Each level says more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Warning,
    Fix,
    Refusal,
}

/// What one agent was told of one lesson. The id is a hash of both, since a subagent has not seen its parent's hints.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Told(Id, Level);

impl Told {
    fn new(agent: &str, id: Id, level: Level) -> Self {
        Self(Id::of(&[agent, &id.to_string()]), level)
    }
}

/// Adds `item` to a list that holds at most `most`.
pub fn push_bounded<T>(list: &mut Vec<T>, item: T, most: usize) {
    list.drain(..(list.len() + 1).saturating_sub(most));
    list.push(item);
}

impl Notes {
    /// Notes that `agent` is told of the lesson `id`. Returns false if it has already been told at this level or a
    /// higher one.
    pub fn mark_told(&mut self, agent: &str, id: Id, level: Level) -> bool {
        let is_news = !self.was_told(agent, id, level);
        if is_news {
            push_bounded(&mut self.said, Told::new(agent, id, level), 100);
        }
        is_news
    }

    /// Whether `agent` has been told of the lesson `id` at this level or a higher one.
    pub fn was_told(&self, agent: &str, id: Id, level: Level) -> bool {
        let Told(about, _) = Told::new(agent, id, level);
        self.said.iter().any(|said| said.0 == about && said.1 >= level)
    }

    /// Compaction has taken the hints out of the model's context. A refusal is not repeated.
    pub fn forget_hints(&mut self) {
        self.said.retain(|said| said.1 == Level::Refusal);
    }

    /// Notes that a file tool changed the file at the stored `path`. `content` is its new text, if that is known.
    pub fn edit(&mut self, path: &str, content: Option<&str>) {
        self.note_edit();
        self.files.write(path, content);
    }

    fn note_edit(&mut self) {
        self.open.iter_mut().for_each(|open| open.edited = true);
        self.since_edit = Some(Vec::new());
    }

    /// Notes that the lesson `id` has failed.
    pub fn meet(&mut self, id: Id) {
        for list in std::iter::once(&mut self.met).chain(&mut self.since_edit) {
            list.retain(|met| *met != id);
            push_bounded(list, id, 12);
        }
    }

    /// Whether the session has edited a file since the lesson `id` last failed.
    pub fn has_edited_since(&self, id: Id) -> bool {
        self.since_edit.as_ref().is_some_and(|failed| !failed.contains(&id))
    }

    /// Notes what `step` did to files.
    pub fn follow(&mut self, step: &Step, workdir: &Workdir) {
        if step.edits() {
            self.note_edit();
        }
        self.files.follow(step, workdir);
    }
}
