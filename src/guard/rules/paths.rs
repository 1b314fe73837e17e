//! Where files may be written, whatever is in them and whether or not anything would be lost.

use std::path::Path;

use super::switch;
use crate::config::{Level, Preset};
use crate::guard::catalog::files::PROTECTED;
use crate::guard::catalog::paths::{DEPENDENCIES, OUTSIDE_PROJECT, SSH};
use crate::guard::{Judge, Step, Touch, Touched};
use crate::model::Effect;
use crate::model::effect::TransferKind;
use crate::paths;
use crate::workspace::{Protected, places};

pub(super) fn observe(judge: &mut Judge<'_>, step: &Step<'_>) {
    if step.is_file_tool() {
        return step.touches.iter().for_each(|touch| confine(judge, touch));
    }
    let is_link = |effect: &Effect| matches!(effect, Effect::Transfer(it) if it.kind == TransferKind::Link);
    for touch in step.touches {
        let adds_known_host = touch.how == Touched::Appended && touch.path.ends_with("known_hosts");
        // Copying or linking a whole package is how one is installed by hand.
        let installs = touch.from.as_ref().is_some_and(|from| from.is_dir() || step.effects.iter().any(is_link))
            && !is_ssh(judge, &touch.path);
        if touch.how.writes() && !adds_known_host && !installs && !judge.in_script() {
            check_reserved(judge, &touch.path);
        }
    }
}

/// Keeps a file tool inside the places where it may write. hookwright's own files have a more exact rule.
fn confine(judge: &mut Judge<'_>, touch: &Touch) {
    let (path, removes) = (&*touch.path, touch.how.removes());
    if switch::protects(judge, path, removes) {
        return;
    }
    if judge.classifier.protection(path) == Some(Protected::GitData) && !path.ends_with("info/exclude") {
        judge.object(&PROTECTED, format!("changes {}, git's own data", judge.show(path)));
    } else if (removes && !is_ssh(judge, path) || !check_reserved(judge, path)) && !is_writable(judge, path) {
        let (settings, project) = (judge.cx.settings, judge.cx.workspace.root.display());
        let what = format!("changes {}, outside the project {project}", path.display());
        let mut objection = OUTSIDE_PROJECT.objection(settings, what);
        if may_be_granted(judge, path) {
            // A level that the settings give the rule still holds.
            objection.verdict = settings.level(OUTSIDE_PROJECT.id, Level::Ask).verdict();
        }
        judge.object_with(objection);
    }
}

/// Whether the user, who can be asked, may have granted the file's folder unseen. That is not assumed of the system or
/// of the whole home folder.
fn may_be_granted(judge: &Judge<'_>, path: &Path) -> bool {
    let cx = &judge.cx;
    cx.can_ask()
        && cx.settings.preset != Preset::Strict
        && judge.classifier.protection(path).is_none()
        && path.parent() != cx.workspace.home.as_deref()
        && cx.event.setup(cx.workspace).may_have_more
}

/// Objects to a write into a folder that is another program's to manage, and says whether `path` is in one.
fn check_reserved(judge: &mut Judge<'_>, path: &Path) -> bool {
    let rule = match () {
        () if is_ssh(judge, path) => &SSH,
        () if is_dependency(judge, path) => &DEPENDENCIES,
        () => return false,
    };
    judge.object(rule, format!("writes to {}", judge.show(path)));
    true
}

/// Whether `path` is in `~/.ssh`. That is resolved first, because it is often a link into a folder of dotfiles.
fn is_ssh(judge: &Judge<'_>, path: &Path) -> bool {
    let folder =
        judge.own_places.ssh.get_or_init(|| Some(paths::resolve(&judge.cx.workspace.home.as_ref()?.join(".ssh"))));
    folder.as_ref().is_some_and(|folder| path.starts_with(folder))
}

/// Whether `path` is in an installed package. Names that start with a dot are tools' caches and do not count, nor does
/// a `node_modules` that the project itself lies inside.
fn is_dependency(judge: &Judge<'_>, path: &Path) -> bool {
    let is_package =
        |name: &std::ffi::OsStr| !name.as_encoded_bytes().starts_with(b".") || name == ".pnpm" || name == ".bin";
    let is_inside = |path: &Path| path.iter().skip_while(|name| *name != "node_modules").nth(1).is_some_and(is_package);
    let from_project = || judge.classifier.project_of(path).and_then(|root| path.strip_prefix(root).ok());
    is_inside(path) && from_project().is_none_or(is_inside) && !judge.classifier.is_temp(path)
}

fn is_writable(judge: &Judge<'_>, path: &Path) -> bool {
    path.starts_with(&judge.cx.workspace.root) && !places::is_system(path)
        || !super::strict::is_outside(judge, path)
        || switch::is_client_settings(judge, path)
}
