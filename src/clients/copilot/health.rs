//! What silently turns hooks off in Copilot CLI.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::CLIENT;
use super::setup::{FILE, FORMAT, MANAGED_FILE};
use crate::clients::claude;
use crate::clients::registration::{self, Inspection, Registration};
use crate::install::json::{Dialect, Document};
use crate::install::switches::{FileKind, HookState, Switches};
use crate::install::{Problem, Scope, Site, any_off, usage};
use crate::{paths, text};

/// The project's settings, by their paths from `.github`.
const SETTINGS: [&str; 2] = ["copilot/settings.json", "copilot/settings.local.json"];

const OFF_SWITCH: &str = "/disableAllHooks";

/// With one of these set to `true`, it runs a project's hooks in any folder.
const TRUSTING_VARIABLES: [&str; 2] = ["COPILOT_ALLOW_ALL", "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS"];

pub const SWITCHES: Switches = Switches {
    files: &[
        (FILE, FileKind::Settings(hooks_state)),
        (MANAGED_FILE, FileKind::Settings(hooks_state)),
        (SETTINGS[0], FileKind::Settings(settings_state)),
        (SETTINGS[1], FileKind::Settings(settings_state)),
    ],
    arguments: &[],
    variables: &[],
    scopes_option: None,
    grants: &[],
    assignments: &[r"disableAllHooks~[:=,]~true"],
};

/// Reads our own files, the project's settings for Copilot and for Claude Code, and the list of trusted folders.
pub fn inspect(site: &Site<'_>) -> Inspection {
    let (mut found, _) = registration::scan(&CLIENT, &FORMAT, site, |ours, settings| flaws(ours, settings, site));
    if CLIENT.is_present(site) && found.registrations.iter().all(|ours| any_off(&ours.problems)) {
        found.registrations.extend(through_claude(site));
    }
    let is_trusted = is_trusted(site);
    for ours in found.registrations.iter_mut().filter(|ours| ours.scope != Scope::Managed) {
        if is_trusted {
            ours.problems.extend(switched_off(site));
        } else if ours.scope.is_in_project() {
            // In a terminal the client asks about the folder before it does anything, so this is only a warning.
            let message = format!("the hooks in {} do not run until this folder is trusted", site.show(&ours.file));
            let fix = "open Copilot CLI here and trust the folder";
            ours.problems.push(Problem::warning("untrusted-folder", message, fix));
        }
    }
    found.last_used = usage::last_write(&CLIENT.user_dir.path().join("session-state"), 2);
    found
}

fn hooks_state(text: &str, site: &Site<'_>) -> Option<HookState> {
    let settings = FORMAT.parse(text).ok()?;
    let rejected = registration::unknown_version(&settings, "").is_some();
    Some(HookState { rejected, ..HookState::of(&settings, &FORMAT, site, &[(OFF_SWITCH, true)]) })
}

fn settings_state(text: &str, site: &Site<'_>) -> Option<HookState> {
    Some(HookState::of(&parse_settings(text)?, &FORMAT, site, &[(OFF_SWITCH, true)]))
}

/// Unlike a file of hooks, one of settings may have comments.
fn parse_settings(text: &str) -> Option<Value> {
    Some(Document::parse(text, Dialect { comments: true, byte_order_mark: true }).ok()?.value())
}

fn read_settings(file: &Path) -> Value {
    text::read_file(file).ok().flatten().as_deref().and_then(parse_settings).unwrap_or_default()
}

fn flaws(ours: &Registration, settings: &Value, site: &Site<'_>) -> Vec<Problem> {
    let (shown, fix) = (site.show(&ours.file), CLIENT.reinstall_advice(ours.scope));
    let mut flaws = Vec::from_iter(registration::unknown_version(settings, &shown));
    if ours.scope != Scope::Managed && settings.pointer(OFF_SWITCH).is_some_and(|value| *value == true) {
        flaws.push(disabled(&shown));
    }
    flaws.extend(registration::fails_closed(&FORMAT, ours, settings, site, CLIENT.title, &fix));
    flaws
}

/// The project's files for Claude Code, which Copilot reads as well.
fn claudes_files(site: &Site<'_>) -> impl Iterator<Item = (Scope, PathBuf)> + use<> {
    claude::CLIENT.files(site).into_iter().filter(|(scope, _)| scope.is_in_project())
}

/// Our hook for Claude Code in this project, which protects Copilot where nothing else does.
fn through_claude(site: &Site<'_>) -> Option<Registration> {
    claudes_files(site).find_map(|(scope, file)| {
        let settings = claude::FORMAT.read(&file).ok()?;
        let found = registration::find(&claude::CLIENT, &claude::FORMAT, site, scope, &file, &settings)?;
        Some(Registration { owners_advice: Some(claude::CLIENT.reinstall_advice(scope)), ..found })
    })
}

/// The settings of a trusted project can turn off every hook but the administrator's. The user's own settings cannot.
fn switched_off(site: &Site<'_>) -> Option<Problem> {
    let own = SETTINGS.map(|name| site.workspace.root.join(CLIENT.project_dir).join(name));
    let files = claudes_files(site).map(|(_, file)| file).chain(own);
    let layers: Vec<_> = files.map(|file| (file.clone(), read_settings(&file))).collect();
    let (file, is_set) = registration::flag(&layers, OFF_SWITCH)?;
    is_set.then(|| disabled(&site.show(file)))
}

fn disabled(file: &str) -> Problem {
    let message = format!("`disableAllHooks` in {file} turns off hookwright in Copilot CLI");
    Problem::off("hooks-disabled", message, "remove `disableAllHooks` from that file")
}

fn is_trusted(site: &Site<'_>) -> bool {
    let config = read_settings(&CLIENT.user_dir.path().join("config.json"));
    let mut folders = config["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
    TRUSTING_VARIABLES.iter().any(|name| env::var_os(name).is_some_and(|value| value == "true"))
        || folders.any(|folder| site.workspace.cwd.starts_with(paths::resolve(Path::new(folder))))
}
