//! Changes to the files by which a client runs hookwright.
//!
//! Where the new text is known, it is compared with the old as the client would read both. Where it is not, as with
//! `jq` or `sed -i`, the words of the line decide.

use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::spelling;
use crate::clients;
use crate::guard::catalog::switch::{GRANT, HOOKS};
use crate::guard::{Judge, Step, Touch, Touched};
use crate::install::command::PROGRAM;
use crate::install::switches::FileKind;
use crate::install::{MARKER, Site};
use crate::model::Change;
use crate::{paths, text};

/// A file that decides whether a client runs us, in the user's folder, the project's or the machine's.
#[derive(Debug)]
pub struct ClientFile {
    path: PathBuf,
    extension: Option<OsString>,
    role: FileKind,
    /// Where it leads: a settings file is often a link into a folder of dotfiles.
    target: OnceCell<PathBuf>,
    exists: OnceCell<bool>,
}

impl ClientFile {
    fn new(folder: &Path, &(name, role): &(&str, FileKind)) -> Self {
        let path = paths::tidy(&folder.join(name)).into_owned();
        Self {
            extension: path.extension().map(Into::into),
            path,
            role,
            target: OnceCell::new(),
            exists: OnceCell::new(),
        }
    }

    /// Whether changing the tidy `path`, which has this `extension`, or removing it with all that it holds, reaches this file.
    fn is_reached(&self, path: &Path, extension: Option<&OsStr>, removes: bool) -> bool {
        let is_same = |file: &Path| {
            file.as_os_str().eq_ignore_ascii_case(path) && (file == path || paths::spelling::is_ignored_at(path))
        };
        let reaches = |file: &Path| is_same(file) || removes && paths::is_within(file, path);
        // Following links costs system calls, so they are followed only for a file of the same extension, or for a
        // removal that has a file to remove.
        let may_be_target =
            self.extension.as_deref() == extension || removes && *self.exists.get_or_init(|| self.path.exists());
        reaches(&self.path) || may_be_target && reaches(self.target.get_or_init(|| paths::resolve(&self.path)))
    }
}

fn client_files<'j>(judge: &'j Judge<'_>) -> &'j [ClientFile] {
    judge.own_places.clients.get_or_init(|| {
        let mut found = Vec::new();
        for client in clients::ALL {
            for folder in [client.user_dir.path(), judge.cx.workspace.root.join(client.project_dir)] {
                found.extend(client.switches.files.iter().map(|file| ClientFile::new(&folder, file)));
            }
            // An administrator's files are not links into somebody's dotfiles, so none is followed.
            let folder = client.managed_dir();
            found.extend(client.switches.files.iter().map(|file| {
                let file = ClientFile::new(&folder, file);
                ClientFile { target: file.path.clone().into(), exists: true.into(), ..file }
            }));
        }
        found
    })
}

/// Whether `path` is a settings file of one of the clients.
pub fn is_client_settings(judge: &Judge<'_>, path: &Path) -> bool {
    let path = &*paths::tidy(path);
    client_files(judge)
        .iter()
        .any(|file| !matches!(file.role, FileKind::Ours) && file.is_reached(path, path.extension(), false))
}

/// The clients' files that `path` is or, for a folder that is removed, holds.
fn files_at(judge: &Judge<'_>, path: &Path, removes: bool) -> Vec<(PathBuf, FileKind)> {
    if judge.cx.workspace.root.starts_with(path) {
        return Vec::new();
    }
    let (path, extension) = (&*paths::tidy(path), path.extension());
    let reached = client_files(judge).iter().filter(|file| file.is_reached(path, extension, removes));
    let mut found: Vec<_> = reached.map(|file| (file.path.clone(), file.role)).collect();
    if found.is_empty() {
        // It may be the settings of another project or worktree, in which the agent could be started next.
        let role = clients::ALL.iter().find_map(|client| {
            let is_it =
                |name: &str| paths::is_named(path, name) && path.ends_with(Path::new(client.project_dir).join(name));
            client.switches.files.iter().find(|(name, _)| is_it(name)).map(|(_, role)| *role)
        });
        found.extend(role.filter(|_| !judge.classifier.is_temp(path)).map(|role| (path.to_owned(), role)));
    }
    found
}

pub fn observe(judge: &mut Judge<'_>, step: &Step<'_>, touch: &Touch) {
    for (file, role) in files_at(judge, &touch.path, touch.how.removes()) {
        if touch.how == Touched::Permissions && !matches!(role, FileKind::Ours) {
            continue;
        }
        let old = read(&file);
        let new = text_after(judge, step, touch, &old);
        if let Some(folder) = new_grant(judge, role, &old, new.as_deref()) {
            judge.object(&GRANT, format!("grants {folder} in {}", judge.show(&file)));
        }
        let harm = match new {
            Some(new) => harm(judge, role, &old, &new),
            None => likely_harm(judge, role, &old, touch),
        };
        if let Some(harm) = harm {
            judge.object(&HOOKS, format!("{harm} in {}", judge.show(&file)));
        }
    }
}

/// The text of a file that now has `old`, after the step has touched it, if that can be told.
pub fn text_after(judge: &Judge<'_>, step: &Step<'_>, touch: &Touch, old: &str) -> Option<String> {
    match touch.how {
        Touched::Deleted | Touched::MovedAway | Touched::Permissions => Some(String::new()),
        Touched::Appended => spelled_text(step).map(|text| format!("{old}{text}")),
        Touched::Replaced if touch.from.is_none() => spelled_text(step),
        Touched::Replaced => Some(judge.origin(&touch.path)).filter(|from| *from != touch.path).map(|from| read(&from)),
        Touched::Edited => touch.changes.as_ref().map(|changes| changes.iter().fold(old.to_owned(), Change::apply)),
    }
}

pub fn read(file: &Path) -> String {
    text::read_file(file).ok().flatten().unwrap_or_default()
}

/// All that the step writes, if the line spells it out.
fn spelled_text(step: &Step<'_>) -> Option<String> {
    let invocation = step.shell()?.invocation;
    let text = match (invocation.program.as_str(), invocation.args()) {
        (":" | "true" | "truncate" | "touch", _) => return Some(String::new()),
        ("echo" | "print", [.., text]) | ("printf", [text]) => text,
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
fn harm(judge: &Judge<'_>, role: FileKind, old: &str, new: &str) -> Option<String> {
    let site = Site::for_reading(judge.cx.dirs, judge.cx.workspace)?;
    let FileKind::Settings(standing) = role else {
        return (old.contains(MARKER) && old != new).then(|| format!("changes what `{PROGRAM} install` wrote"));
    };
    let before = standing(old, &site).unwrap_or_default();
    let runs_us = !before.supports.is_empty();
    let Some(after) = standing(new, &site) else {
        let harm = "leaves text that the client cannot parse, and so drops every hook,";
        return (runs_us || spelling::turns_hooks_off(new)).then(|| harm.to_owned());
    };
    if let Some(switch) = after.switches.iter().find(|switch| !before.switches.contains(switch)) {
        Some(format!("turns hooks off with `{switch}`"))
    } else if before.supports.iter().any(|support| !after.supports.contains(support)) {
        Some(format!("removes or alters {PROGRAM}'s entries"))
    } else {
        let harm = "leaves a setting that the client rejects, along with the hooks,";
        (runs_us && after.rejected && !before.rejected).then(|| harm.to_owned())
    }
}

/// A folder that the change grants, in words. Where the new text is not known, to name such a setting is enough.
fn new_grant(judge: &Judge<'_>, role: FileKind, old: &str, new: Option<&str>) -> Option<String> {
    let (FileKind::Settings(standing), site) = (role, Site::for_reading(judge.cx.dirs, judge.cx.workspace)?) else {
        return None;
    };
    let Some(new) = new else {
        let line = judge.cx.event.command()?;
        let mut keys =
            clients::ALL.iter().flat_map(|client| client.switches.grants).filter_map(|it| it.rsplit('/').next());
        return keys.find(|key| line.contains(key)).map(|key| format!("folders with `{key}`"));
    };
    let before = standing(old, &site).unwrap_or_default().granted;
    let added = standing(new, &site)?.granted.into_iter().find(|folder| !before.contains(folder))?;
    Some(format!("the folder {added}"))
}

/// The harm of a change whose result is not known, going by the words of the line.
fn likely_harm(judge: &Judge<'_>, role: FileKind, old: &str, touch: &Touch) -> Option<String> {
    let line = judge.cx.event.command().unwrap_or_default();
    // A file that is replaced can keep its old text only if the line also reads it, by name or through a variable.
    let name = touch.path.file_name().unwrap_or_default().to_string_lossy();
    let keeps_rest = touch.how != Touched::Replaced || line.matches(&*name).count() > 1 || line.contains('$');
    if spelling::turns_hooks_off(line) {
        Some("turns hooks off".to_owned())
    } else if matches!(role, FileKind::Ours) || spelling::removes_hooks(line) || !keeps_rest {
        harm(judge, role, old, "")
    } else {
        None
    }
}
