//! hookwright's own settings, state and binary.

use std::env;
use std::path::{Path, PathBuf};

use crate::config::{PROJECT_FILE, machine};
use crate::guard::Judge;
use crate::guard::catalog::switch::FILES;
use crate::install::binary;
use crate::install::command::{PROGRAM, USER_BINS};
use crate::paths::{self, is_within};

/// Objects to a change to the resolved `path` if it is ours. `removes` is for a deletion or a move, which also takes
/// what is inside a folder.
pub fn check(judge: &mut Judge<'_>, path: &Path, removes: bool) {
    if let Some(what) = held_at(judge, path, removes) {
        let verb = if removes { "removes" } else { "changes" };
        judge.object(&FILES, format!("{verb} {}, with {PROGRAM}'s {what}", judge.show(path)));
    }
}

/// Whether [`check`] would object.
pub fn protects(judge: &Judge<'_>, path: &Path, removes: bool) -> bool {
    judge.is_on(&FILES) && held_at(judge, path, removes).is_some()
}

/// What of ours a change to `path` would reach.
fn held_at(judge: &Judge<'_>, path: &Path, removes: bool) -> Option<&'static str> {
    let path = &*paths::tidy(path);
    let is_hit =
        |(place, _): &&(PathBuf, &str)| is_within(path, place) || removes && is_within(place, path) && place.exists();
    let is_project_file =
        path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(PROJECT_FILE)) && !judge.classifier.is_temp(path);
    // The name is tested first, since resolving the folder costs system calls.
    let is_machines = || {
        path.iter().any(|name| name == PROGRAM)
            && machine::file().parent().is_some_and(|folder| path.starts_with(paths::resolve(folder)))
    };
    let places = judge.own_places.ours.get_or_init(|| places(judge));
    let what =
        places.iter().find(is_hit).map(|(_, what)| *what).or((is_project_file || is_machines()).then_some("settings"));
    // The project and the folders above it hold our files too, but deleting those is for `files.protected`.
    what.filter(|_| !judge.cx.workspace.root.starts_with(path))
}

fn places(judge: &Judge<'_>) -> Vec<(PathBuf, &'static str)> {
    let (dirs, workspace) = (judge.cx.dirs, judge.cx.workspace);
    let mut places = vec![(dirs.settings_file(), "settings"), (workspace.root.join(PROJECT_FILE), "settings")];
    places.extend(
        [(&dirs.config, "settings"), (&dirs.data, "data"), (&dirs.state, "state")]
            .map(|(dir, what)| (dir.clone(), what)),
    );
    places.iter_mut().for_each(|(place, _)| *place = paths::resolve(place));
    let folders = USER_BINS.iter().chain([&binary::KEPT_IN]);
    let installed = folders.filter_map(|folder| Some(workspace.home.as_ref()?.join(folder).join(PROGRAM)));
    let started_as = env::args_os().next().map(PathBuf::from).filter(|path| path.is_absolute());
    places.extend(
        installed.chain(started_as).chain(env::current_exe()).map(|binary| (paths::normalize(&binary), "binary")),
    );
    places.retain(|(place, _)| !place.starts_with("/dev/null"));
    places
}

/// Whether the file at `path` has the same content as the running program.
pub fn is_copy_of_binary(path: &Path) -> bool {
    env::current_exe().is_ok_and(|ours| binary::is_same(path, &ours))
}
