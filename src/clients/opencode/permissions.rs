//! Whether opencode would ask the same about a line once quotes are added to it.
//!
//! It has no reading of its own that a wildcard changes, so only the patterns in the user's settings can.

use std::env;
use std::path::PathBuf;

use serde_json::Value;
use walkdir::WalkDir;

use super::CLIENT;
use super::setup::DIALECT;
use crate::clients::requoting::requoted;
use crate::install::json::Document;
use crate::model::{Event, Requoting};
use crate::text;
use crate::workspace::Workspace;

pub fn are_kept(event: &Event, workspace: &Workspace, lines: Requoting<'_>) -> bool {
    let Some(patterns) = patterns(event, workspace) else { return false };
    match requoted(event.shell, lines) {
        Some(commands) => !commands.iter().any(|it| patterns.iter().any(|pattern| it.is_told_apart_by(pattern))),
        None => patterns.iter().all(|pattern| pattern == "*"),
    }
}

/// The patterns of all rules about commands, whichever agent they are for. `None` if some cannot be read.
fn patterns(event: &Event, workspace: &Workspace) -> Option<Vec<String>> {
    let named = |variable| env::var_os(variable).map(PathBuf::from);
    let above = || event.cwd.ancestors().chain(workspace.home.as_deref());
    let own: Vec<PathBuf> = above()
        .map(|dir| dir.join(CLIENT.project_dir))
        .chain([CLIENT.user_dir.path(), CLIENT.managed_dir()])
        .chain(named("OPENCODE_CONFIG_DIR"))
        .collect();

    // An agent may have rules in the YAML at the top of its file, which is not read here.
    let agents = own.iter().flat_map(|dir| ["agent", "agents", "mode", "modes"].map(|name| dir.join(name)));
    let mut agents = agents.flat_map(WalkDir::new).flatten().filter_map(|file| text::read_file(file.path()).ok()?);
    if agents.any(|text| text.contains("permission:") && text.contains("bash")) {
        return None;
    }
    let folders = above().chain(own.iter().map(PathBuf::as_path));
    let files = folders.flat_map(|dir| ["opencode.json", "opencode.jsonc"].map(|name| dir.join(name)));
    let files = files.chain([CLIENT.user_dir.path().join("config.json")]).chain(named("OPENCODE_CONFIG"));
    let given = ["OPENCODE_CONFIG_CONTENT", "OPENCODE_PERMISSION"].into_iter().filter_map(|name| env::var(name).ok());
    let mut patterns = Vec::new();
    for text in files.filter_map(|file| text::read_file(&file).ok()?).chain(given) {
        collect(&Document::parse(&text, DIALECT).ok()?.value(), &mut patterns);
    }
    Some(patterns)
}

fn collect(settings: &Value, patterns: &mut Vec<String>) {
    for (key, value) in settings.as_object().into_iter().flatten() {
        match value.as_object() {
            Some(rules) if key == "bash" || key == "*" => patterns.extend(rules.keys().cloned()),
            _ => collect(value, patterns),
        }
    }
}
