//! What silently turns hooks off in Gemini CLI.

use std::env;
use std::path::Path;

use serde_json::Value;

use super::CLIENT;
use super::setup::FORMAT;
use crate::clients::registration::{self, Inspection, Layers, Registration, flag};
use crate::install::command::PROGRAM;
use crate::install::switches::{FileKind, HookState, Switches};
use crate::install::{Problem, Site, usage};
use crate::paths;

pub const SWITCHES: Switches = Switches {
    files: &[("settings.json", FileKind::Settings(hook_state))],
    arguments: &["hooks disable"],
    variables: &[],
    scopes_option: None,
    grants: &[],
    assignments: &[r"hooksConfig.{0,24}enabled~[:=]~false", r"hooksConfig.{0,24}disabled.{0,16}hookwright"],
};

/// A timeout below this was meant as seconds.
const MIN_MILLISECONDS: u64 = 1000;

/// Reads the user's, the project's and the machine's settings, and the list of trusted folders.
pub fn inspect(site: &Site<'_>) -> Inspection {
    let (mut found, layers) = registration::scan(&CLIENT, &FORMAT, site, |ours, settings| flaws(ours, settings, site));
    found.problems.extend(switched_off(&layers, site));
    found.problems.extend(untrusted(&layers, site));
    found.last_used = usage::last_write(&CLIENT.user_dir.path().join("tmp"), 3);
    found
}

fn hook_state(text: &str, site: &Site<'_>) -> Option<HookState> {
    let settings = FORMAT.parse(text).ok()?;
    let flags = [("/hooksConfig/enabled", false), ("/hooks/enabled", false)];
    let mut state = HookState::of(&settings, &FORMAT, site, &flags);
    let lists_us = |section: &&str| settings[section]["disabled"].to_string().contains(PROGRAM);
    let sections = ["hooksConfig", "hooks"].into_iter().filter(lists_us);
    state.switches.extend(sections.map(|section| format!("{section}.disabled")));
    Some(state)
}

fn flaws(ours: &Registration, settings: &Value, site: &Site<'_>) -> Vec<Problem> {
    let (shown, fix) = (site.show(&ours.file), CLIENT.reinstall_advice(ours.scope));
    let handlers = || FORMAT.our_hooks(settings, site).map(|hook| hook.handler);
    let mut flaws = Vec::new();
    if handlers().any(|handler| handler["timeout"].as_u64().is_some_and(|timeout| timeout < MIN_MILLISECONDS)) {
        let message = format!("a `timeout` in {shown} is under a second: Gemini CLI counts milliseconds");
        flaws.push(Problem::off("short-timeout", message, &fix));
    }
    flaws.extend(registration::fails_closed(&FORMAT, ours, settings, site, CLIENT.title, &fix));
    flaws.extend(registration::skipped_in_subfolder(&CLIENT, ours.scope, site));
    flaws
}

fn switched_off(layers: &Layers, site: &Site<'_>) -> Option<Problem> {
    if let Some((file, false)) = flag(layers, "/hooksConfig/enabled") {
        let message = format!("`hooksConfig.enabled` is false in {}", site.show(file));
        return Some(Problem::off("hooks-disabled", message, "remove that setting"));
    }
    let ours = || layers.iter().flat_map(|(_, settings)| FORMAT.our_hooks(settings, site)).map(|hook| hook.handler);
    let names_ours = |name: &Value| ours().any(|handler| handler.get("name").unwrap_or(&handler["command"]) == name);
    let (file, _) = layers.iter().find(|(_, settings)| {
        settings["hooksConfig"]["disabled"].as_array().is_some_and(|disabled| disabled.iter().any(names_ours))
    })?;
    let message = format!("`hooksConfig.disabled` in {} lists hookwright", site.show(file));
    Some(Problem::off("hooks-disabled", message, "take it off that list"))
}

fn untrusted(layers: &Layers, site: &Site<'_>) -> Option<Problem> {
    // A project cannot vouch for itself, so only the user's layer counts.
    let user_layer = &layers[..layers.partition_point(|(file, _)| file.starts_with(CLIENT.user_dir.path()))];
    let unchecked = matches!(flag(user_layer, "/security/folderTrust/enabled"), Some((_, false)));
    if unchecked || env::var_os("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|value| value == "true") {
        return None;
    }
    let rules = FORMAT.read(&CLIENT.user_dir.path().join("trustedFolders.json")).unwrap_or_default();
    let applies = |(folder, level): &(&String, &Value)| {
        let folder = Path::new(folder);
        let folder = if *level == "TRUST_PARENT" { folder.parent().unwrap_or(folder) } else { folder };
        site.workspace.cwd.starts_with(paths::resolve(folder))
    };
    let closest = rules.as_object().into_iter().flatten().filter(applies).max_by_key(|(folder, _)| folder.len());
    let fix = "open Gemini CLI here and trust the folder";
    match closest {
        Some((_, level)) if level != "DO_NOT_TRUST" => None,
        Some(_) => {
            Some(Problem::off("untrusted-folder", "this folder is marked untrusted, so no hook runs in it", fix))
        }
        // The client will ask about the folder before it does anything here, so this is only a warning.
        None => Some(Problem::warning("untrusted-folder", "no hook runs in this folder until it is trusted", fix)),
    }
}
