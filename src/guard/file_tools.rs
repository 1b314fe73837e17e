//! The effects of the tools that write, read and search files without a shell. The rules are the same as the shell's.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Actor, Judge, Objection, catalog};
use crate::check::{Context, Report};
use crate::config::CustomRule;
use crate::model::effect::{Filter, Flow, Pattern, Placement, Selection, Source, Transfer, TransferKind, Tree};
use crate::model::{Action, Change, Effect, FileEdit, Finding, Footprint};
use crate::paths;
use crate::programs::Word;
use crate::programs::regex::Flavour;

/// The trace's name for this check.
const CHECK: &str = "pre-validate-paths";

/// Judges the file tool that is about to run. Each file is judged alone, because a finding names one path.
pub fn check(cx: &Context<'_>) -> Result<Report> {
    let (Some(call), Some(first)) = (cx.event.call(), cx.event.path()) else { return Ok(Report::default()) };
    let mut report = judge(cx, &call.action);
    if report.findings.is_empty() {
        report.findings.push(Finding::record(CHECK).field("path", first.to_string_lossy()));
    }
    Ok(report)
}

/// The objections to what a tool does to files.
pub(super) fn judge(cx: &Context<'_>, action: &Action) -> Report {
    let (mut findings, mut footprint) = (Vec::new(), Footprint::default());
    for (path, effects) in effects_by_file(action) {
        let judgement = Judge::new(cx).run_effects(Actor::FileTool, &effects);
        findings.extend(judgement.objections.iter().map(|objection| finding(objection, path)));
        footprint.absorb(judgement.footprint);
    }
    Report { findings, footprint, ..Report::default() }
}

fn finding(objection: &Objection, path: &Path) -> Finding {
    let Objection { rule, verdict, .. } = objection;
    // The trace files a credential in the text, and the user's own rules, under the shell's check.
    let is_general = rule == catalog::secrets::WRITE.id || rule.starts_with(CustomRule::PREFIX);
    let text = objection.message_for_tool();
    Finding::new(if is_general { super::CHECK } else { CHECK }, *verdict, text)
        .rule(rule)
        .field("path", path.to_string_lossy())
}

fn effects_by_file(action: &Action) -> Vec<(&Path, Vec<Effect>)> {
    match action {
        Action::Edit(edits) => {
            edits.chunk_by(|a, b| a.path == b.path).map(|edits| (&*edits[0].path, edit(edits))).collect()
        }
        Action::Read { path } => vec![(path, vec![Flow::printing([Source::File(word(path))]).into()])],
        Action::Search { pattern, path, more_paths, glob, shows_content } => {
            let flow = |path| search(path, pattern, glob.as_deref()).silent_if(!shows_content);
            [path]
                .into_iter()
                .chain(more_paths)
                .map(PathBuf::as_path)
                .map(|path| (path, vec![flow(path).into()]))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The effects of one file's edits: the changes to its text, and then its move or deletion.
fn edit(edits: &[FileEdit]) -> Vec<Effect> {
    let target = word(&edits[0].path);
    let (mut changes, mut effects) = (Vec::new(), Vec::new());
    for FileEdit { change, .. } in edits {
        match change {
            Change::Write { .. } | Change::Replace { .. } => changes.push(change.clone()),
            Change::Delete => effects.push(Effect::delete(&target, false)),
            Change::Move { to } => {
                let moved = Transfer::new(TransferKind::Move, vec![target.clone()], word(to));
                effects.push(Effect::Transfer(Transfer { placement: Placement::Exact, ..moved }));
            }
        }
    }
    if !changes.is_empty() {
        effects.insert(0, Effect::Edit { target, changes: changes.into() });
    }
    effects
}

/// The clients search with ripgrep, hidden files included. Only a glob makes it look at what git ignores.
fn search(path: &Path, pattern: &str, glob: Option<&str>) -> Flow {
    let mut tree = Tree::default().with_globs(glob.into_iter().flat_map(str::split_whitespace));
    tree.skips_ignored = tree.included.is_empty();
    let pattern = Pattern { ignore_case: true, ..Pattern::new(pattern, Flavour::Extended) };
    Flow::printing([Source::Tree(word(path), tree)]).through(Filter::Select(pattern, Selection::Lines))
}

fn word(path: &Path) -> Word {
    paths::to_text(path.as_os_str().as_encoded_bytes()).into()
}
