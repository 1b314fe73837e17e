//! What one test run, and the session's edits, say has become of a test that had failed.

use serde::{Deserialize, Serialize};

use super::edits::{Edits, Home};
use super::{Red, shown, source};
use crate::diagnose::{self, Diagnosis};
use crate::gates::observed::{Kind, Observed, covers, mentions};

/// Words in a command that leave tests out.
const EXCLUDING: &[&str] = &["not", "skip", "deselect", "ignore", "exclude", "invert"];

pub enum Fate {
    /// It still fails, or this run does not say.
    Open,
    /// With what the user should know of how.
    Passed(Option<String>),
    Weakened(How),
}

/// How a test was got rid of.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum How {
    Skipped,
    Removed,
    Overridden,
    LeftOut,
    Forced,
}

impl How {
    /// The end of a sentence about the test.
    pub fn words(self) -> &'static str {
        match self {
            Self::Skipped => "was skipped",
            Self::Removed => "was deleted or renamed",
            Self::Overridden => "was overridden further down its file, so that it no longer runs",
            Self::LeftOut => "was not seen to pass: the run may be leaving it out",
            Self::Forced => "the test command was made to succeed regardless",
        }
    }
}

/// `is_configured` says that the run is of the user's own test command, so that what it leaves out is not the agent's choice.
pub fn of(red: &Red, run: &Observed<'_>, is_configured: bool, edits: &Edits<'_>) -> Fate {
    let (output, short) = (run.diagnosis, diagnose::short_name(&red.name));
    let decides = run.kind == Kind::DecidingTests;
    // One runner spells a name in several ways, by where it was started and by what is left of its output.
    if output.tests.iter().any(|test| test.name.ends_with(&red.name) || red.name.ends_with(&test.name)) {
        let is_forced = decides && run.exited_zero && red.had_status && edits.changes_recipe();
        return if is_forced { Fate::Weakened(How::Forced) } else { Fate::Open };
    }
    let includes_it =
        run.is_complete && (run.passed || output.has_red_tests()) && (decides || covers(&run.suite, &red.suite));
    if diagnose::is_file(&red.name) {
        return match () {
            () if edits.deleted_test_file(red) => Fate::Weakened(How::Removed),
            () if includes_it => Fate::Passed(None),
            () => Fate::Open,
        };
    }

    let home = edits.home_of(red);
    if home.as_ref().is_some_and(|home| home.is_removed) {
        return Fate::Weakened(How::Removed);
    }
    if home.as_ref().is_some_and(|home| home.is_overridden(&red.name)) {
        return Fate::Weakened(How::Overridden);
    }
    let title = home.as_ref().map(|home| home.title).or_else(|| edits.title_on_disk(red));
    let passed = || Fate::Passed(caveat(red, home.as_ref(), edits));
    if output.lists_pass(&red.name) || title.is_some_and(|title| output.lists_pass(title)) {
        return passed();
    }
    let is_marked = home.as_ref().is_some_and(|home| source::skips(&home.new) > source::skips(&home.old));
    let skips_any = output.tally.is_none_or(|tally| tally.skipped > 0);
    let is_suspect = is_marked || edits.may_leave_out(home.as_ref());
    if is_marked && skips_any || is_suspect && output.lists_skip(&red.name) {
        return Fate::Weakened(How::Skipped);
    }

    // From here on the test is neither named by the run nor visibly changed, and only counts can tell.
    let is_omitted = output.lists_every_pass() && title.is_some();
    let has_shrunk = (red.suite == run.suite).then(|| has_shrunk(red, output)).flatten();
    let is_picked = run.passed
        && output.tally.is_none_or(|tally| tally.ran > 0)
        && (mentions(&run.suite, short)
            || red.file.iter().filter_map(|it| it.to_str()).any(|it| run.suite.contains(it)))
        && !EXCLUDING.iter().any(|word| mentions(&run.suite, word));
    let is_narrower = !is_configured && red.suite != run.suite && covers(&red.suite, &run.suite) && !is_picked;
    let is_left_out = match has_shrunk {
        _ if is_narrower => !red.is_old,
        // A test that has moved may have another name in the run, so only the totals can miss it.
        _ if !is_suspect && home.as_ref().is_some_and(Home::is_moved) => has_shrunk == Some(true),
        // No edit looks wrong, but the very run that had the test has shrunk, and lists all others and not it. If it
        // has not shrunk, the test goes by another name: its parameters were corrected, or its module was renamed.
        _ if !is_suspect => {
            is_omitted && has_shrunk == Some(true) && edits.title_on_disk(red).is_some() && edits.has_any()
        }
        Some(has_shrunk) => has_shrunk || is_omitted,
        None => true,
    };
    match () {
        () if is_left_out && decides && includes_it => Fate::Weakened(How::LeftOut),
        () if is_left_out && (is_suspect || !is_picked) || is_narrower => Fate::Open,
        () if includes_it || is_picked && !is_omitted => passed(),
        () => Fate::Open,
    }
}

/// Whether a suite runs fewer tests than when `red` failed in it, if that can be told.
fn has_shrunk(red: &Red, now: &Diagnosis) -> Option<bool> {
    let then = red.tally?;
    Some(now.tally.is_none_or(|now| now.ran < then.ran || now.skipped > then.skipped))
}

/// What to tell the user of a test that passes now, if that may be for a change to the test and not to the code.
fn caveat(red: &Red, home: Option<&Home<'_>>, edits: &Edits<'_>) -> Option<String> {
    let (what, files) = match home.filter(|home| source::expects_otherwise(&home.old, &home.new)) {
        Some(home) => ("its assertions or expected values were changed", home.change.path.display().to_string()),
        None => ("only expected values or test data were changed", edits.only_expectations(home)?),
    };
    Some(format!("{} failed, and then {what} ({})", shown(&red.name), shown(&files)))
}
