//! Mends a line that zsh would refuse, by quoting the words that were never meant as patterns for file names.
//!
//! [`words`] finds the commands that zsh refuses, and [`meaning`] says whether a word in one has a single meaning. This
//! file decides whether the mended line runs in place of the agent's, or is only shown to the model.

mod meaning;
mod words;

use crate::check::{self, Context, Report};
use crate::guard::{self, Judgement};
use crate::model::{Finding, Requoting, Verdict};
use crate::programs::intent::{Intent, intent_of};
use crate::programs::{self, Role, Word};
use crate::shell::{Invocation, Outline};
use crate::{memory, secrets, text};
use words::Mended;

/// The trace's name for this check.
const CHECK: &str = "pre-mend";

/// A longer line is not shown whole. The model is told which words to change.
const MOST_SHOWN: usize = 500;

/// Mends `line`, whose outline is `outline`, or tells the model how to.
pub fn check(cx: &Context<'_>, line: &str, outline: &Outline) -> Report {
    let is_on = cx.event.shell.is_zsh() && cx.settings.rewrite.zsh;
    let Some(mended) = is_on.then(|| words::mend(cx, line, outline)).flatten() else { return Report::default() };
    let judgement = guard::judge(cx, &mended.line);
    if judgement.verdict().stops() {
        return Report::default();
    }
    let may_replace = cx.event.abilities.rewrite
        && check::suspended(cx).is_none()
        && !may_destroy(cx, &mended.line, &judgement)
        && (cx.event.keeps_permissions)(cx.event, cx.workspace, Requoting { old: line, new: &mended.line });
    if !may_replace {
        memory::note_quotes_shown(cx, line);
        let text =
            format!("zsh refuses a command in this line: {}. {}", why(&mended), shown(&mended, "With quotes it is"));
        return Finding::new(CHECK, Verdict::Hint, text).into();
    }
    // A subagent has not seen what the others were told.
    if !cx.session.first_time(&format!("{CHECK} {}", cx.event.agent_id.as_deref().unwrap_or_default())) {
        return Finding::rewrite(CHECK, mended.line, "").into();
    }
    let text = format!(
        "zsh would have refused a command in this line, so quotes were added: {}. Quote such words from now on. {}",
        why(&mended),
        shown(&mended, "It ran as"),
    );
    Finding::rewrite(CHECK, mended.line, text).into()
}

/// Whether the line may delete or overwrite something, even something that the guard lets go. As it was typed it would
/// have done less, so the model must send it again itself.
fn may_destroy(cx: &Context<'_>, line: &str, Judgement { losses, footprint, .. }: &Judgement) -> bool {
    let says_delete = |word: &Word| {
        let word = word.as_str().rsplit('=').next().unwrap_or_default();
        intent_of(&word.trim_start_matches("-X").trim_start_matches('-').to_ascii_lowercase()) == Some(Intent::Deletes)
    };
    // What a program does to the files that another one lists is not among the changes.
    let is_fed = |word: &Word| word.known().is_none() && !word.sources().is_empty();
    let destroys = |call: &Invocation| {
        // All that git could lose is among the losses.
        let is_destructive = call.is(Role::Destructive) && call.name() != "git";
        !programs::roles(&call.words).has(Role::ReadOnly)
            && !call.wraps
            && (is_destructive || call.args().iter().any(|word| says_delete(word) || is_fed(word)))
    };
    !losses.is_empty()
        || footprint.deletions > 0
        || !footprint.moves_away.is_empty()
        || footprint.changes.iter().any(|path| path.is_file())
        || guard::walk(cx, line, cx.event.command_dir()).invocations.iter().any(destroys)
}

fn why(mended: &Mended) -> String {
    let (equals, globs): (Vec<_>, Vec<_>) =
        mended.changes.iter().map(|(old, _)| old).partition(|word| word.starts_with('='));
    let reasons = [(globs, "a pattern for file names, and none match"), (equals, "the name of a program")];
    let given = reasons.into_iter().filter(|(words, _)| !words.is_empty());
    let reason = |(words, reading): (Vec<&String>, &str)| {
        format!("it reads {} as {reading}", text::some_of(words.into_iter().map(|word| code(word))))
    };
    given.map(reason).collect::<Vec<_>>().join("; ")
}

/// The mended line after `lead` or, if that cannot be shown as it is, the changed words.
fn shown(mended: &Mended, lead: &str) -> String {
    if mended.line.len() <= MOST_SHOWN && secrets::redact(&mended.line) == mended.line {
        return format!("{lead}:\n{}", mended.line);
    }
    format!("Write {}.", text::some_of(mended.changes.iter().map(|(_, new)| code(new))))
}

fn code(word: &str) -> String {
    format!("`{}`", text::clip(&text::printable(&secrets::redact(word)), MOST_SHOWN / 2))
}
