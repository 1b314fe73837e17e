//! What is worth telling a model before it has run anything: a line for each lesson or correction.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;

use super::correction::{self, Correction, contains_whole};
use super::fix::Change;
use super::lesson::{Lesson, PROVEN_AFTER};
use super::notes::Notes;
use super::store::Store;
use super::trigger::Mistake;
use super::workdir::Workdir;
use super::{advice, check, disk, fix, scripts, shared};
use crate::check::Context;
use crate::programs;

const MOST_OF_EACH: usize = 5;
const MOST_RELEVANT: usize = 3;

/// The user's corrections, and the proven lessons that are most likely to come up, for the start of a session.
pub fn brief(cx: &Context) -> Result<Vec<String>> {
    let (corrections, mut lessons) = known(cx)?;
    let project = cx.workspace.key();
    lessons.retain(|lesson| is_proven(lesson, &project) && is_likely(cx, lesson, &project));
    // A mistake that session after session has made will be made again.
    lessons.sort_by_key(|lesson| Reverse((lesson.streak, lesson.failures, lesson.last_failed)));
    let lessons = distinct(lessons.iter().filter(|lesson| may_offer(cx, lesson)), &project).take(MOST_OF_EACH);
    Ok(corrections
        .iter()
        .rev()
        .take(MOST_OF_EACH)
        .map(correction_line)
        .chain(lessons.map(|lesson| line(lesson, &project)))
        .collect())
}

/// Only the first of the lessons that lack the same thing and have the same way out. `pytest`, `python -m pytest` and
/// `python3 -m pytest` fail each with a lesson of its own, but one line about them is enough.
fn distinct<'a>(lessons: impl Iterator<Item = &'a Lesson>, project: &str) -> impl Iterator<Item = &'a Lesson> {
    let mut seen = HashSet::new();
    lessons.filter(move |lesson| {
        let Some(Mistake::Program { name } | Mistake::Module { name, .. }) = lesson.failed().mistake().cloned() else {
            return true;
        };
        let way_out = |change: &Change| match change {
            // Which Python starts the project's script is of no account.
            Change::Program { to, .. } => to.last().map_or("", |last| last.trim_start_matches("./")).to_owned(),
            other => other.describe(),
        };
        let fix = lesson.fixes_for(project).first().map(|fix| fix.changes.iter().map(way_out).collect::<Vec<_>>());
        seen.insert((name, lesson.correction.clone(), fix))
    })
}

/// Whether the remedy has worked twice, in any projects that it holds in, or once for a mistake that came back in
/// another session. A shared lesson has no failures or proof of its own, but a person has vouched for it.
fn is_proven(lesson: &Lesson, project: &str) -> bool {
    let fixes = lesson.fixes_for(project);
    let worked = fixes.first().filter(|best| !best.lapsed).map_or(0, |best| {
        fixes.iter().filter(|fix| fix.changes == best.changes && !fix.lapsed).map(|fix| fix.worked).sum()
    });
    lesson.failures == 0 || lesson.correction.is_some() || worked >= PROVEN_AFTER || worked > 0 && lesson.streak > 1
}

/// Whether this project is likely to run the lesson's program. One that works on a project's own files is of no use
/// where there are none.
fn is_likely(cx: &Context, lesson: &Lesson, project: &str) -> bool {
    let was_here = lesson.project.is_some() || lesson.fixes.iter().any(|fix| fix.project == project);
    let files = programs::find(lesson.step.program()).map(|known| [scripts::files(known), known.lock_files].concat());
    was_here
        || lesson.failures == 0
        || files.is_none_or(|files| files.is_empty() || files.iter().any(|file| cx.workspace.root.join(file).exists()))
}

/// The corrections and lessons whose command `prompt` mentions.
pub fn relevant(cx: &Context, prompt: &str) -> Result<Vec<String>> {
    let (corrections, lessons) = known(cx)?;
    let project = cx.workspace.key();
    let prompt = crate::text::head(prompt, 8 << 10).to_lowercase();
    let names = |phrase: &str| contains_whole(&prompt, &phrase.to_lowercase());
    // A prompt that names both is most likely the one that makes the correction.
    let corrections =
        corrections.iter().filter(|correction| names(&correction.original) && !names(&correction.corrected));
    let is_named = |lesson: &&Lesson| {
        lesson.trigger.as_ref().is_some_and(|trigger| trigger.names().iter().all(|name| names(name)))
    };
    let lessons = distinct(lessons.iter().filter(is_named).filter(|lesson| may_offer(cx, lesson)), &project);
    let lessons = lessons.map(|lesson| line(lesson, &project));
    Ok(corrections.map(correction_line).chain(lessons).take(MOST_RELEVANT).collect())
}

/// The mistakes that this session made and that still stand, to carry over a compaction.
pub fn session_lessons(cx: &Context) -> Result<Vec<String>> {
    let (store, project) = (Store::for_hook(cx.dirs), cx.workspace.key());
    let mut lines = Vec::new();
    for id in cx.session.read::<Notes>().met.into_iter().rev().filter(|_| cx.settings.memory.enabled) {
        let lesson = store.between(id, id)?.pop().filter(|lesson| lesson.standing().is_some() && may_offer(cx, lesson));
        lines.extend(lesson.map(|lesson| line(&lesson, &project)));
    }
    lines.truncate(MOST_OF_EACH);
    Ok(lines)
}

/// A lesson in one line.
pub fn line(lesson: &Lesson, project: &str) -> String {
    let remedy = lesson.correction.clone().or_else(|| lesson.fixes_for(project).first().map(|fix| fix.describe()));
    advice::one_line(&format!(
        "{}{}",
        advice::mistake(lesson),
        remedy.map(|remedy| format!(": {remedy}")).unwrap_or_default()
    ))
}

fn correction_line(correction: &Correction) -> String {
    advice::one_line(&format!("The user's correction: {}", correction.describe()))
}

/// The corrections in force that the guard accepts, and the standing lessons that have a remedy here.
fn known(cx: &Context) -> Result<(Vec<Correction>, Vec<Lesson>)> {
    if !cx.settings.memory.enabled {
        return Ok(Default::default());
    }
    let project = cx.workspace.key();
    let shared::Shared { lessons: shared, mut corrections } = shared::load(cx.dirs, cx.workspace, |_| true)?;
    corrections.extend(correction::in_force(cx.dirs, &project)?);
    corrections.retain(|correction| check::may_offer(cx, correction));

    let mut lessons = Store::for_hook(cx.dirs).with_remedies(&project)?;
    lessons.retain(|lesson| {
        lesson.project.as_ref().is_none_or(|own| *own == project) && lesson.remedy(&project).is_some()
    });
    let shared: Vec<_> = shared.into_iter().filter(|shared| lessons.iter().all(|own| own.id != shared.id)).collect();
    lessons.extend(shared);
    Ok((corrections, lessons))
}

/// Whether the lesson's cause is still there, and the guard would let its remedy through.
fn may_offer(cx: &Context, lesson: &Lesson) -> bool {
    let workdir = Workdir::of(cx.workspace);
    let fixed = lesson.fixes_for(&workdir.project).first().and_then(|best| fix::apply(&best.changes, &lesson.step));
    !disk::cause_is_gone(lesson, &lesson.step.dir, &workdir)
        && lesson.correction.iter().chain(&fixed).all(|line| check::is_safe(cx, line))
}
