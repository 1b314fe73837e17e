//! Lessons that a team shares through a file in its repository.
//!
//! The file adds text to the model's context, so it does nothing until its exact content is
//! trusted. Even then it only hints: refusing takes proof on this machine.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::blame::Failure;
use super::correction::Correction;
use super::fix::Change;
use super::lesson::{Circumstances, Fix, Lesson};
use super::rule::Failed;
use super::step::{self, Step};
use super::trigger::Trigger;
use super::workdir::Workdir;
use crate::check::Environment;
use crate::config::trust::{self, Item};
use crate::diagnose::Cause;
use crate::records;
use crate::sys::clock;
use crate::sys::dirs::Dirs;
use crate::text;
use crate::workspace::Workspace;

/// Where the file is, in the project.
pub const FILE: &str = ".hookwright/lessons.toml";

const TRUST_KIND: &str = "lessons";
const VERSION: u32 = 1;

const HEADER: &str = "\
# Lessons for coding agents, written by `hookwright learn export`. Review them as you would code.
# They take effect for each person who runs `hookwright trust`.

";

/// The contents of the file, ready for use.
#[derive(Debug, Default)]
pub struct Shared {
    pub lessons: Vec<Lesson>,
    pub corrections: Vec<Correction>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Document {
    version: u32,
    #[serde(rename = "lesson", skip_serializing_if = "Vec::is_empty")]
    lessons: Vec<SharedLesson>,
    #[serde(rename = "correction", skip_serializing_if = "Vec::is_empty")]
    corrections: Vec<SharedCorrection>,
}

#[derive(Serialize, Deserialize)]
struct SharedLesson {
    /// A command that made the mistake.
    example: String,
    cause: Cause,
    error: String,
    /// The line of output that calls for the fix, where `error` alone does not.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    evidence: String,
    correction: Option<String>,
    mistake: Trigger,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fix: Vec<Change>,
}

#[derive(Serialize, Deserialize)]
struct SharedCorrection {
    #[serde(rename = "type")]
    kind: String,
    original: String,
    corrected: String,
    context: Option<String>,
}

impl Document {
    fn parse(text: &str) -> Result<Self> {
        let document: Self = toml::from_str(text).with_context(|| format!("cannot read {FILE}"))?;
        records::check_version(document.version, VERSION).with_context(|| format!("cannot read {FILE}"))?;
        Ok(document)
    }

    fn into_shared(self, workdir: &Workdir) -> Shared {
        let correction = |shared: SharedCorrection| {
            let project = Some(workdir.project.clone());
            Correction::new(project, &shared.kind, &shared.original, &shared.corrected, shared.context.as_deref())
        };
        Shared {
            lessons: self.lessons.into_iter().filter_map(|shared| shared.into_lesson(workdir)).collect(),
            corrections: self.corrections.into_iter().map(correction).collect(),
        }
    }
}

impl SharedLesson {
    fn into_lesson(self, workdir: &Workdir) -> Option<Lesson> {
        let step: Step = step::steps(&self.example, workdir).pop()?;
        let Self { cause, error, evidence, correction, mistake, fix, example } = self;
        let failure = Failure { step: 0, cause, error, signature: String::new(), exit: 1, trigger: Some(mistake) };
        let circumstances =
            Circumstances { command: &example, output: &evidence, workdir, session: 0, at: clock::now_ms() };
        let project = workdir.project.clone();
        let fix = (!fix.is_empty()).then_some(Fix { changes: fix, project, worked: 0, lapsed: false, vouched: false });
        let lesson = Lesson {
            failures: 0,
            fixes: fix.into_iter().collect(),
            correction,
            ..Lesson::new(&failure, &step, &circumstances)
        };
        Some(lesson.reviewed()).filter(|lesson| lesson.standing().is_some())
    }
}

/// The project's shared lessons if they are trusted, and if `is_relevant` finds anything of interest in their text.
pub fn load(dirs: &Dirs, workspace: &Workspace, is_relevant: impl FnOnce(&str) -> bool) -> Result<Shared> {
    match text::read_file(&workspace.root.join(FILE))? {
        Some(text) if is_relevant(&text) && trust::is_trusted(dirs, workspace, TRUST_KIND, text.as_bytes()) => {
            Ok(Document::parse(&text)?.into_shared(&Workdir::of(workspace)))
        }
        _ => Ok(Shared::default()),
    }
}

/// The file, for `hookwright trust` to show.
pub fn trust_items(env: &Environment) -> Result<Vec<Item>> {
    let Some(text) = text::read_file(&env.workspace.root.join(FILE))? else { return Ok(Vec::new()) };
    let workdir = Workdir::of(&env.workspace);
    let Shared { lessons, corrections } = Document::parse(&text)?.into_shared(&workdir);
    let lessons = lessons.iter().map(|lesson| super::brief::line(lesson, &workdir.project));
    let permits =
        lessons.chain(corrections.iter().map(Correction::describe)).map(|line| format!("tell the model: {line}"));
    Ok(vec![Item { kind: TRUST_KIND, name: FILE.to_owned(), permits: permits.collect(), content: text.into_bytes() }])
}

/// The line of the lesson's output that a colleague's copy needs, besides the error, to accept `fix`.
fn evidence<'a>(lesson: &'a Lesson, fix: &Fix) -> Option<&'a str> {
    let mut lines = std::iter::once("").chain(lesson.output.lines().map(str::trim));
    lines.find(|output| Failed { output, ..lesson.failed() }.is_fixed_by(&fix.changes))
}

/// What [`export`] made.
pub struct Export {
    pub text: String,
    pub lessons: usize,
    pub corrections: usize,
}

/// The text of a file with all that `existing` has, the proven among `lessons`, and the project's own `corrections`.
pub fn export(existing: &str, lessons: &[Lesson], corrections: &[Correction], workdir: &Workdir) -> Result<Export> {
    let mut document = Document { version: VERSION, ..Document::parse(existing)? };
    // Paths are spelled from the project's root, so that they mean the same in a colleague's clone.
    let root = format!("{}/", workdir.root.display());
    let portable = |text: &str| text.replace(&root, "");
    for lesson in lessons {
        let fix = lesson
            .fixes
            .iter()
            .filter(|fix| fix.project == workdir.project && fix.is_proven())
            .max_by_key(|fix| fix.worked);
        let correction = lesson.correction.clone().filter(|_| lesson.project.as_ref() == Some(&workdir.project));
        let Some(mistake) = lesson.standing().filter(|_| fix.is_some() || correction.is_some()) else { continue };
        document.lessons.retain(|shared| shared.mistake != *mistake);
        document.lessons.push(SharedLesson {
            example: portable(&lesson.step.text()),
            cause: lesson.cause,
            error: portable(&lesson.error),
            evidence: portable(fix.and_then(|fix| evidence(lesson, fix)).unwrap_or_default()),
            correction,
            mistake: mistake.clone(),
            fix: fix.map(|fix| fix.changes.clone()).unwrap_or_default(),
        });
    }
    for correction in corrections.iter().filter(|correction| correction.project.is_some()) {
        let Correction { kind, original, corrected, context, .. } = correction.clone();
        document.corrections.retain(|shared| shared.original != original);
        document.corrections.push(SharedCorrection { kind, original, corrected, context });
    }
    // A fixed order keeps the file's diffs small.
    document.lessons.sort_by_cached_key(|shared| shared.mistake.topic());
    document.corrections.sort_by(|a, b| a.original.cmp(&b.original));
    let text = format!("{HEADER}{}", toml::to_string(&document)?);
    Ok(Export { text, lessons: document.lessons.len(), corrections: document.corrections.len() })
}
