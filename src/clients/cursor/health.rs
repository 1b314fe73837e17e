//! What silently turns hooks off in Cursor, as far as its files show.

use serde_json::Value;

use super::CLIENT;
use super::setup::{FILE, FORMAT};
use crate::clients::registration::{self, Inspection, Registration};
use crate::install::switches::{FileKind, HookState, Switches};
use crate::install::{Problem, Site};

pub const SWITCHES: Switches = Switches {
    files: &[(FILE, FileKind::Settings(hook_state))],
    arguments: &[],
    variables: &[],
    scopes_option: None,
    grants: &[],
    assignments: &[],
};

/// Reads the user's, the project's and the machine's hooks. Whether Cursor also runs Claude Code's depends on a setting
/// that no file shows, so those do not count.
pub fn inspect(site: &Site<'_>) -> Inspection {
    registration::scan(&CLIENT, &FORMAT, site, |ours, settings| flaws(ours, settings, site)).0
}

fn hook_state(text: &str, site: &Site<'_>) -> Option<HookState> {
    let settings = FORMAT.parse(text).ok()?;
    let rejected = settings["version"].is_null() || registration::unknown_version(&settings, "").is_some();
    Some(HookState { rejected, ..HookState::of(&settings, &FORMAT, site, &[]) })
}

fn flaws(ours: &Registration, settings: &Value, site: &Site<'_>) -> Vec<Problem> {
    let shown = site.show(&ours.file);
    let mut flaws = Vec::from_iter(registration::unknown_version(settings, &shown));
    if FORMAT.our_hooks(settings, site).any(|hook| hook.handler["failClosed"] == true) {
        let message =
            format!("`failClosed` in {shown} can block every tool, since hookwright lets a call pass in silence");
        flaws.push(Problem::warning("fails-closed", message, "remove `failClosed` from hookwright's entries"));
    }
    flaws
}
