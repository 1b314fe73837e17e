//! Changes to the files by which a client runs hookwright.
//!
//! Where the new text is known, it is compared with the old as the client would read both. Where it is not, as with
//! `jq` or `sed -i`, the words of the line decide.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{HOOKS, spelling};
use crate::clients::{SETUPS, claude, codex, gemini};
use crate::engine::SELF_TEST_VARIABLE;
use crate::guard::{Judge, Step, Touch, Touched};
use crate::install::command::PROGRAM;
use crate::install::hooks_file::{Format, entries};
use crate::install::json::Document;
use crate::install::{MARKER, Site};
use crate::{files, paths};

/// The kinds of file that decide whether a client runs us.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Claude,
    CodexHooks,
    CodexConfig,
    Gemini,
    OpencodeConfig,
    /// A plugin or a wrapper script that `install` wrote.
    Ours,
}

/// Each client's files, by their paths from its folder.
const FILES: &[(&str, &str, Kind)] = &[
    ("claude", "settings.json", Kind::Claude),
    ("claude", "settings.local.json", Kind::Claude),
    ("claude", "hooks/pre_tool_use.sh", Kind::Ours),
    ("claude", "hooks/post_tool_use.sh", Kind::Ours),
    ("codex", "hooks.json", Kind::CodexHooks),
    ("codex", "config.toml", Kind::CodexConfig),
    ("gemini", "settings.json", Kind::Gemini),
    ("opencode", "opencode.json", Kind::OpencodeConfig),
    ("opencode", "opencode.jsonc", Kind::OpencodeConfig),
    ("opencode", "plugins/hookwright.js", Kind::Ours),
];

/// Settings, as JSON pointers, and the value by which each turns hooks off.
const SWITCHES: &[(&str, bool)] = &[
    ("/disableAllHooks", true),
    ("/allowManagedHooksOnly", true),
    ("/features/hooks", false),
    ("/features/codex_hooks", false),
    ("/hooksConfig/enabled", false),
    ("/hooks/enabled", false),
];
/// Variables that a client's settings could give the hook, to stop it running or to point it at other settings.
const VARIABLES: &[&str] =
    &["CLAUDE_CODE_SIMPLE", "HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", SELF_TEST_VARIABLE];

/// One of [`FILES`], in the user's folder or the project's.
#[derive(Debug)]
pub struct ClientFile {
    path: PathBuf,
    kind: Kind,
    /// Where it leads: a settings file is often a link into a folder of dotfiles.
    target: OnceCell<PathBuf>,
}

impl ClientFile {
    /// Whether changing `path`, or removing it with all that it holds, reaches this file.
    fn is_reached(&self, path: &Path, removes: bool) -> bool {
        let reaches = |file: &Path| file == path || removes && file.starts_with(path);
        // Following the links costs system calls, so it is spared a write to a file of another type.
        let may_be_target = removes || self.path.extension() == path.extension();
        reaches(&self.path) || may_be_target && reaches(self.target.get_or_init(|| paths::resolve(&self.path)))
    }
}

fn client_files<'j>(judge: &'j Judge<'_>) -> &'j [ClientFile] {
    judge.own_places.clients.get_or_init(|| {
        let site = Site::unlocated(judge.cx.dirs, judge.cx.workspace);
        let in_both_scopes = |&(client, name, kind): &(&str, &str, Kind)| {
            let setup = SETUPS.iter().find(|setup| setup.name() == client);
            let users = setup.zip(site.as_ref()).map(|(setup, site)| setup.user_dir(site));
            let folders = users.into_iter().chain([judge.cx.workspace.root.join(format!(".{client}"))]);
            folders
                .map(|folder| ClientFile { path: folder.join(name), kind, target: OnceCell::new() })
                .collect::<Vec<_>>()
        };
        FILES.iter().flat_map(in_both_scopes).collect()
    })
}

/// Whether `path` is a settings file of one of the clients.
pub fn is_client_settings(judge: &Judge<'_>, path: &Path) -> bool {
    client_files(judge).iter().any(|file| file.kind != Kind::Ours && file.is_reached(path, false))
}

/// The clients' files that `path` is or, for a folder that is removed, holds.
fn files_at(judge: &Judge<'_>, path: &Path, removes: bool) -> Vec<(PathBuf, Kind)> {
    if judge.cx.workspace.root.starts_with(path) {
        return Vec::new();
    }
    let reached = client_files(judge).iter().filter(|file| file.is_reached(path, removes));
    let mut found: Vec<_> = reached.map(|file| (file.path.clone(), file.kind)).collect();
    if found.is_empty() {
        // Another project's or worktree's, which the agent may be started in next.
        let is_it = |(client, name, _): &&(&str, &str, Kind)| {
            path.ends_with(name) && path.ends_with(format!(".{client}/{name}"))
        };
        let other = FILES.iter().find(is_it).filter(|_| !judge.appraiser.is_temp(path));
        found.extend(other.map(|(.., kind)| (path.to_owned(), *kind)));
    }
    found
}

/// Judges a file tool's change to the resolved `path`. `change` gives the new text from the old; `None` deletes.
pub fn check_change(judge: &mut Judge<'_>, path: &Path, change: impl Fn(&str) -> Option<String>) {
    if let Some((file, kind)) = files_at(judge, path, false).pop() {
        let old = read(&file);
        let harm = harm(judge, kind, &old, &change(&old).unwrap_or_default());
        report(judge, &file, harm);
    }
}

pub fn observe(judge: &mut Judge<'_>, step: &Step<'_>, touch: &Touch) {
    let removes = matches!(touch.how, Touched::Deleted | Touched::MovedAway);
    for (file, kind) in files_at(judge, &touch.path, removes) {
        let old = read(&file);
        let new = match touch.how {
            Touched::Permissions if kind != Kind::Ours => continue,
            Touched::Deleted | Touched::MovedAway | Touched::Permissions => Some(String::new()),
            Touched::Appended => spelled_text(step).map(|text| format!("{old}{text}")),
            Touched::Replaced if touch.from.is_none() => spelled_text(step),
            Touched::Replaced => {
                Some(judge.origin(&touch.path)).filter(|from| *from != touch.path).map(|from| read(&from))
            }
            Touched::Edited => None,
        };
        let harm = match new {
            Some(new) => harm(judge, kind, &old, &new),
            None => likely_harm(judge, kind, &old, touch),
        };
        report(judge, &file, harm);
    }
}

fn report(judge: &mut Judge<'_>, file: &Path, harm: Option<String>) {
    if let Some(harm) = harm {
        judge.object(&HOOKS, format!("{harm} in {}", judge.show(file)));
    }
}

fn read(file: &Path) -> String {
    files::read_text(file).ok().flatten().unwrap_or_default()
}

/// All that the step writes, if the line spells it out.
fn spelled_text(step: &Step<'_>) -> Option<String> {
    let invocation = step.invocation;
    let text = match (invocation.program.as_str(), invocation.args()) {
        (":" | "true" | "truncate" | "touch", _) => return Some(String::new()),
        ("echo", [.., text]) | ("printf", [text]) => text,
        ("printf", [format, text]) if format.as_str().starts_with("%s") => text,
        ("cat", []) | ("tee", _) => invocation.stdin.text()?,
        _ => return None,
    };
    let text = text.known()?;
    Some(if invocation.program == "cat" || invocation.program == "tee" {
        text.to_owned()
    } else {
        text.replace("\\n", "\n") + "\n"
    })
}

/// How going from `old` to `new` would stop hookwright from running, as a phrase that completes "this ...".
fn harm(judge: &Judge<'_>, kind: Kind, old: &str, new: &str) -> Option<String> {
    let site = Site::unlocated(judge.cx.dirs, judge.cx.workspace)?;
    let format = match kind {
        Kind::Ours => {
            return (old.contains(MARKER) && old != new).then(|| format!("changes what `{PROGRAM} install` wrote"));
        }
        Kind::Claude => &claude::FORMAT,
        Kind::CodexHooks | Kind::CodexConfig => &codex::FORMAT,
        Kind::Gemini | Kind::OpencodeConfig => &gemini::FORMAT,
    };
    let parse = |text: &str| match kind {
        Kind::CodexConfig => toml::from_str::<Value>(text).ok(),
        _ => Document::parse(text, format.syntax).ok().map(|document| document.value()),
    };
    let (before, after) = (parse(old).unwrap_or_default(), parse(new));
    let (had, off) = (supports(&before, format, &site), switches(&before));
    let Some(after) = after else {
        let harm = "leaves text that the client cannot parse, and so drops every hook,";
        return (!had.is_empty() || spelling::turns_hooks_off(new)).then(|| harm.to_owned());
    };
    let has = supports(&after, format, &site);
    let is_rejected = |settings| kind == Kind::Claude && claude::rejects(settings, &site);
    if let Some(switch) = switches(&after).into_iter().find(|switch| !off.contains(switch)) {
        Some(format!("turns hooks off with `{switch}`"))
    } else if had.iter().any(|support| !has.contains(support)) {
        Some(format!("removes or alters {PROGRAM}'s entries"))
    } else {
        let harm = "leaves a setting that the client rejects, along with the hooks,";
        (!had.is_empty() && is_rejected(&after) && !is_rejected(&before)).then(|| harm.to_owned())
    }
}

/// Everything in `settings` that hookwright's running rests on: its handlers, its plugin, and Codex's approvals.
fn supports(settings: &Value, format: &Format, site: &Site<'_>) -> Vec<Value> {
    let is_ours = |handler: &Value| {
        format.is_ours(handler, site) || handler["command"].as_str().is_some_and(|command| command.contains(PROGRAM))
    };
    let handlers = entries(settings).filter(|entry| is_ours(entry.handler));
    let handlers =
        handlers.map(|entry| Value::from_iter([entry.event.into(), entry.matcher.clone(), entry.handler.clone()]));
    let fields = |object: &Value| object.as_object().cloned().into_iter().flatten();
    let plugin = fields(&settings["enabledPlugins"]).filter(|(name, on)| name.starts_with(PROGRAM) && *on == true);
    let listed = settings["plugin"].as_array().into_iter().flatten().filter(|name| name.to_string().contains(PROGRAM));
    let named =
        plugin.chain(fields(&settings["hooks"]["state"])).map(|(name, value)| Value::from_iter([name.into(), value]));
    handlers.chain(named).chain(listed.cloned()).collect()
}

/// The settings that turn hooks off, ours or all.
fn switches(settings: &Value) -> Vec<String> {
    let is_on = |(pointer, off): &&(&str, bool)| settings.pointer(pointer).is_some_and(|value| value == off);
    let mut found: Vec<String> =
        SWITCHES.iter().filter(is_on).map(|(pointer, _)| pointer[1..].replace('/', ".")).collect();
    found.extend(VARIABLES.iter().filter(|name| !settings["env"][name].is_null()).map(|name| format!("env.{name}")));
    let plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    found.extend(
        plugins.filter(|(name, on)| name.starts_with(PROGRAM) && **on == false).map(|_| "enabledPlugins".to_owned()),
    );
    let lists_us = |section: &&&str| settings[section]["disabled"].to_string().contains(PROGRAM);
    found.extend(["hooksConfig", "hooks"].iter().filter(lists_us).map(|section| format!("{section}.disabled")));
    found
}

/// The harm of a change whose result is not known, going by the words of the line.
fn likely_harm(judge: &Judge<'_>, kind: Kind, old: &str, touch: &Touch) -> Option<String> {
    let line = judge.cx.event.command().unwrap_or_default();
    // A replacement keeps nothing of a file that the line does not read, by its name or through a variable.
    let name = touch.path.file_name().unwrap_or_default().to_string_lossy();
    let keeps_rest = touch.how != Touched::Replaced || line.matches(&*name).count() > 1 || line.contains('$');
    if spelling::turns_hooks_off(line) {
        Some("turns hooks off".to_owned())
    } else if kind == Kind::Ours || spelling::removes_hooks(line) || !keeps_rest {
        harm(judge, kind, old, "")
    } else {
        None
    }
}
