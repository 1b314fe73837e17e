//! Rewrites: corrections, settings and knowledge graphs, applied to a command before it runs.
//!
//! A rewrite changes whole words in command position ([`position`]) and the text of commit messages ([`message`]),
//! and nothing else. The engine has the guard judge the command both before and after. A line that zsh would refuse
//! is then given the quotes that it lacks ([`mend`]).

mod apply;
mod graph;
mod input_kind;
mod mend;
mod message;
mod position;
mod prose;
mod rule;

use anyhow::Result;

pub use apply::{Rewritten, command, link, prose};
pub use graph::{Fallback, Graph, Problem, is_in_terraphims_folder, trust_items};
pub use input_kind::is_prose;
pub use prose::{Boundary, Matcher};
pub use rule::{Rule, Source};

use crate::check::{Context, Report};
use crate::memory::{self, Correction};
use crate::model::Finding;
use crate::text;

/// The trace's name for this check.
const CHECK: &str = "pre-rewrite";
/// How many replacements the model is told of, and how much of the new command.
const MOST_LISTED: usize = 5;
const MOST_SHOWN: usize = 500;

/// Puts the rewritten command in the call's place, and tells the model.
pub fn check(cx: &Context<'_>) -> Result<Report> {
    let (Some(line), Some(outline)) = (cx.event.command(), cx.event.outline()) else { return Ok(Report::default()) };
    let rules = if cx.event.abilities.rewrite { rules_for(cx, line) } else { Vec::new() };
    let Some(mut rewritten) = (!rules.is_empty()).then(|| command(cx.event.shell, line, &rules)).flatten() else {
        return Ok(mend::check(cx, line, outline));
    };
    let mut report = mend::check(cx, &rewritten.text, &crate::shell::outline_in(cx.event.shell, &rewritten.text));
    if let Some(mended) = report.findings.iter().find_map(|finding| finding.command.clone()) {
        rewritten.text = mended;
    }
    report.findings.insert(0, finding(rewritten));
    Ok(report)
}

/// The user's own rules, and the graph's if `line` may have one of its terms.
fn rules_for(cx: &Context<'_>, line: &str) -> Vec<Rule> {
    let dialect = cx.event.shell;
    let mut rules = own_rules(cx);
    if cx.settings.rewrite.names_a_graph() {
        // A rewrite may lead to a word of the graph's, so the filter sees what the other rules make of the line.
        let so_far = (!rules.is_empty())
            .then(|| command(dialect, line, &rules))
            .flatten()
            .map(|it| crate::shell::outline_in(dialect, &it.text));
        let mut outlines = cx.event.outline().into_iter().chain(&so_far);
        rules.extend(
            outlines.find_map(|outline| graph::filter::graph_for(cx, outline)).into_iter().flat_map(|it| it.rules),
        );
    }
    rules
}

/// Reads the graph afresh when a session starts, and tells the user what could not be used.
pub fn check_graph(cx: &Context<'_>) -> Result<Report> {
    if !cx.settings.rewrite.names_a_graph() {
        return Ok(Report::default());
    }
    let notices = graph::filter::refresh(cx).problems.into_iter().map(|problem| format!("hookwright: {problem}."));
    Ok(notices
        .filter(|notice| cx.session.first_time(notice))
        .map(|notice| Finding::record(CHECK).notice(notice))
        .collect())
}

/// The rules from corrections and then from settings. For one term, they win over a graph's.
pub fn own_rules(cx: &Context<'_>) -> Vec<Rule> {
    let rule = |it: &Correction| {
        // One of no known type may be about anything, but shell syntax has no place in a message.
        let is_wording = it.is_about_files() || it.is_of_other_type() && position::is_plain(&it.corrected);
        let scope = if is_wording { rule::Scope::Both } else { rule::Scope::Commands };
        Rule::new(&it.original, &it.corrected, scope, Source::Correction(it.id.to_string()))
    };
    memory::applied_corrections(cx).filter_map(rule).chain(cx.settings.rewrite.rules()).collect()
}

fn finding(rewritten: Rewritten) -> Finding {
    let mut listed = Vec::new();
    for rule in &rewritten.applied {
        let item = format!("`{}` became `{}` ({})", rule.from, rule.to, rule.source);
        if listed.len() < MOST_LISTED && !listed.contains(&item) {
            listed.push(item);
        }
    }
    let is_learned = rewritten.applied.iter().any(|rule| matches!(rule.source, Source::Correction(_)));
    let text = format!(
        "Your command was rewritten, as the user has set up: {}. Write it that way from now on. It ran as:\n{}",
        listed.join("; "),
        text::clip(&crate::secrets::redact(&rewritten.text), MOST_SHOWN),
    );
    let finding = Finding::rewrite(CHECK, rewritten.text, text);
    if is_learned { finding.learned() } else { finding }
}
