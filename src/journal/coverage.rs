//! Which paths the journal follows.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::entry::Exemption;
use crate::config::Settings;
use crate::git::runner::Git;
use crate::git::{self, Checkout, Repo};
use crate::sys::dirs::Dirs;
use crate::sys::names;
use crate::workspace::places::{self, Regenerable};
use crate::workspace::{Classifier, Workspace};

/// Decides what is left out, for one look.
pub struct Coverage<'a> {
    pub workspace: &'a Workspace,
    pub classifier: Classifier<'a>,
    settings: &'a Settings,
    dirs: &'a Dirs,
    /// What has been found of the folders above named paths, which thousands of those may share.
    above_named: RefCell<HashMap<OsString, Option<Exemption>>>,
}

/// What can be said of a path without starting git.
enum Verdict {
    Followed,
    Exempt(Exemption),
    /// Its name suggests output, which counts if git ignores it.
    OutputIfIgnored,
}

impl<'a> Coverage<'a> {
    pub fn new(workspace: &'a Workspace, settings: &'a Settings, dirs: &'a Dirs) -> Self {
        Self { workspace, classifier: Classifier::new(workspace, &[]), settings, dirs, above_named: RefCell::default() }
    }

    /// Whether the worktree may be walked. A home folder, the system and the folders above them may not.
    pub fn can_walk(&self) -> bool {
        let root = &self.workspace.root;
        !self.workspace.home.as_ref().is_some_and(|home| home.starts_with(root)) && places::can_be_project(root)
    }

    /// Why a file in a folder that is followed is left out, if it is.
    pub fn of_file(&self, path: &Path) -> Option<Exemption> {
        match self.judge(path, false) {
            Verdict::Followed => None,
            Verdict::Exempt(why) => Some(why),
            // Logs grow with every run, and would be copied afresh each time.
            Verdict::OutputIfIgnored => Some(Exemption::Output),
        }
    }

    /// The same for several folders, with one question to git for each repository.
    pub fn of_folders(&self, paths: &[&Path]) -> Vec<Option<Exemption>> {
        let verdicts: Vec<Verdict> = paths.iter().map(|path| self.judge(path, true)).collect();
        let doubtful = paths.iter().zip(&verdicts).filter(|(_, verdict)| matches!(verdict, Verdict::OutputIfIgnored));
        let ignored = self.ignored(doubtful.map(|(path, _)| *path));
        let exemption = |(path, verdict): (&&Path, Verdict)| match verdict {
            Verdict::Followed => None,
            Verdict::Exempt(why) => Some(why),
            Verdict::OutputIfIgnored => ignored.iter().any(|other| other == path).then_some(Exemption::Output),
        };
        paths.iter().zip(verdicts).map(exemption).collect()
    }

    /// Why a path that a call names is left out. It may be anywhere, and a name that suggests output does not count.
    pub fn of_named(&self, path: &Path) -> Option<Exemption> {
        let root = &self.workspace.root;
        let is_home_cache = self.workspace.home.as_ref().is_some_and(|home| places::is_home_cache(path, home));
        if !path.starts_with(root) && (is_home_cache || self.classifier.is_temp(path) || path.starts_with("/dev")) {
            return Some(Exemption::Cache);
        }
        let below_root = path.ancestors().take_while(|above| !root.starts_with(above));
        let exemption = |path: &Path, is_folder| match self.judge(path, is_folder) {
            Verdict::Exempt(why) if why != Exemption::Output => Some(why),
            _ => None,
        };
        let mut known = self.above_named.borrow_mut();
        below_root.enumerate().find_map(|(height, above)| match height {
            0 => exemption(above, false),
            _ => *known.entry(above.into()).or_insert_with(|| exemption(above, true)),
        })
    }

    /// Those of `paths` that git ignores. If git cannot say, none is, and so more is covered.
    pub fn ignored<'p>(&self, paths: impl Iterator<Item = &'p Path>) -> Vec<PathBuf> {
        let mut by_repo: Vec<(std::rc::Rc<Checkout>, Vec<&Path>)> = Vec::new();
        for (path, checkout) in paths.filter_map(|path| Some((path, self.classifier.checkout(path.parent()?)?))) {
            match by_repo.iter_mut().find(|(known, _)| known.repo == checkout.repo) {
                Some((_, paths)) => paths.push(path),
                None => by_repo.push((checkout, vec![path])),
            }
        }
        let mut ignored = Vec::new();
        for (checkout, paths) in by_repo {
            let question = git::path_list(paths.iter().copied());
            // Git exits with a failure when it ignores none of them.
            let answer = Git::new(&checkout.repo).bytes_with_input(["check-ignore", "-z", "--stdin"], &question);
            ignored.extend(git::records(&answer.unwrap_or_default()).map(|path| names::path(path).to_owned()));
        }
        ignored
    }

    fn judge(&self, path: &Path, is_folder: bool) -> Verdict {
        let name = path.file_name().unwrap_or_default();
        if name == ".git" || is_folder && self.is_kept_elsewhere(path) {
            return Verdict::Exempt(Exemption::KeptElsewhere);
        }
        let lists = [&self.settings.journal.exclude, &self.settings.guard.disposable];
        if lists.iter().any(|globs| self.classifier.is_listed(globs, path)) {
            return Verdict::Exempt(Exemption::Settings);
        }
        let checkout = || self.classifier.checkout(path.parent()?);
        let verdict = match places::regenerable(name) {
            Some(Regenerable::Anywhere) => Verdict::Exempt(Exemption::Cache),
            _ if is_folder && places::is_marked_as_cache(path) => Verdict::Exempt(Exemption::Cache),
            Some(Regenerable::IfUntracked) if is_folder && checkout().is_none() => Verdict::Exempt(Exemption::Output),
            Some(Regenerable::IfUntracked) if is_folder || path.extension().is_some() => Verdict::OutputIfIgnored,
            // A clone keeps work of its own, whatever the folder that it was put in is called.
            Some(Regenerable::IfIgnored) if is_folder && Repo::at(path).is_none() => Verdict::OutputIfIgnored,
            _ => return Verdict::Followed,
        };
        if checkout().is_some_and(|checkout| checkout.holds_sources(path)) { Verdict::Followed } else { verdict }
    }

    /// Whether the folder is hookwright's own, holds tx's traces, or is another worktree, which has its own journal.
    fn is_kept_elsewhere(&self, folder: &Path) -> bool {
        let is_worktree = |ours: &Repo| Repo::at(folder).is_some_and(|other| other.common_dir == ours.common_dir);
        [&self.dirs.data, &self.dirs.state].iter().any(|ours| *ours == folder)
            || folder.strip_prefix(&self.workspace.root) == Ok(Path::new(".tx"))
            || self.workspace.repo.as_ref().is_some_and(is_worktree)
    }
}
