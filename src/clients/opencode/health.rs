//! What silently turns a plugin off in opencode, which says nothing about one that it cannot load.

use std::path::Path;

use walkdir::WalkDir;

use super::setup::{DIALECT, LISTED_AS, managed_settings, plugin_for, program_of};
use super::{CLIENT, DATA_DIR};
use crate::clients::{Inspection, Registration};
use crate::install::command::PROGRAM;
use crate::install::json::Document;
use crate::install::switches::{FileKind, HookState, Switches};
use crate::install::{MARKER, Problem, Scope, Site, binary, usage};
use crate::text;

pub const SWITCHES: Switches = Switches {
    files: &[
        ("opencode.json", FileKind::Settings(hook_state)),
        ("opencode.jsonc", FileKind::Settings(hook_state)),
        ("plugins/hookwright.js", FileKind::Ours),
    ],
    arguments: &["--pure"],
    variables: &["OPENCODE_PURE"],
    scopes_option: None,
    grants: &[],
    assignments: &[],
};

/// Looks for our plugin in and below every folder that opencode scans.
pub fn inspect(site: &Site<'_>) -> Inspection {
    let mut found = Inspection::default();
    let mut roots = vec![(Scope::User, CLIENT.user_dir.path()), (Scope::User, site.home.join(".opencode"))];
    roots.extend(site.has_project().then(|| (Scope::Project, site.workspace.root.join(CLIENT.project_dir))));
    roots.push((Scope::Managed, CLIENT.managed_dir()));
    for (scope, root) in roots {
        let folders = ["plugin", "plugins"].map(|name| WalkDir::new(root.join(name)).max_depth(2).sort_by_file_name());
        for entry in folders.into_iter().flatten().flatten() {
            let Ok(Some(text)) = text::read_file(entry.path()) else { continue };
            let Some(program) = program_of(&text).filter(|_| text.contains(MARKER)) else { continue };
            let problems = Vec::from_iter(problem(entry.path(), entry.depth(), &text, &program, scope, site));
            let copy = Registration::new(scope, entry.path(), program);
            let prefers_kept = text.contains(binary::KEPT_IN);
            // All copies share one identity, because only the first that loads calls the hook.
            found.registrations.push(Registration { problems, prefers_kept, identity: "plugin".to_owned(), ..copy });
        }
    }
    found.problems.extend(usage::hookless_start(site, CLIENT.name, &SWITCHES, &Scope::ALL));
    found.last_used = usage::last_write(&DATA_DIR.path().join("snapshot"), 3);
    found
}

/// The plugin can also be loaded by being listed in the settings.
fn hook_state(text: &str, _: &Site<'_>) -> Option<HookState> {
    let settings = Document::parse(text, DIALECT).ok()?.value();
    let listed = settings["plugin"].as_array().into_iter().flatten().filter(|name| name.to_string().contains(PROGRAM));
    Some(HookState { supports: listed.cloned().collect(), ..HookState::default() })
}

/// Whether the managed settings list the plugin.
fn is_listed() -> bool {
    let text = text::read_file(&managed_settings()).ok().flatten().unwrap_or_default();
    let settings = Document::parse(&text, DIALECT).map(|settings| settings.value()).unwrap_or_default();
    settings["plugin"].as_array().is_some_and(|plugins| plugins.contains(&LISTED_AS.into()))
}

fn problem(file: &Path, depth: usize, text: &str, program: &str, scope: Scope, site: &Site<'_>) -> Option<Problem> {
    let (shown, fix) = (site.show(file), CLIENT.reinstall_advice(scope));
    if depth > 1 || !file.extension().is_some_and(|extension| extension == "js" || extension == "ts") {
        let message = format!("opencode does not load {shown}: only .js and .ts files directly in its plugin folder");
        return Some(Problem::off("plugin-not-loaded", message, format!("delete it and {fix}")));
    }
    if scope == Scope::Managed && !is_listed() {
        let message = format!("opencode does not load {shown}: {} does not list it", site.show(&managed_settings()));
        return Some(Problem::off("plugin-not-loaded", message, fix));
    }
    let exports = text.lines().filter(|line| line.starts_with("export ")).count();
    if exports != 1 || text.matches('{').count() != text.matches('}').count() {
        return Some(Problem::off("plugin-not-loaded", format!("{shown} is damaged, so opencode skips it"), fix));
    }
    let current = text.lines().eq(plugin_for(program).lines());
    (!current)
        .then(|| Problem::warning("plugin-differs", format!("{shown} was edited, or is from another version"), fix))
}
