//! What would be lost with a path: the questions behind the guard's table of targets.
//!
//! Every path given here is absolute and resolved. Answers come from names, `stat` and git's index; git itself
//! is asked only when those cannot tell.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt::Debug;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Workspace;
use super::places::{self, Regenerable};
use crate::git::config::GitConfig;
use crate::git::index::Comparison;
use crate::git::{Checkout, Failures, Repo};
use crate::programs::Word;
use crate::sys::{FileStamp, dirs, files};
use crate::{glob, paths, secrets};

/// A place that is never deleted or overwritten, whether or not it exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protected {
    Device,
    System,
    /// Inside `.git`.
    GitData,
    /// The home folder, the project or one of its worktrees, or a folder above one.
    Root,
}

/// Whether one existing file could be got back, and whose it is if not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recoverability {
    /// Git has this content.
    Restorable,
    /// Probably unchanged, but only a filter that the repository defines could tell.
    Unverified,
    /// The session made it.
    Own,
    /// Tracked, with changes of the user's.
    Changed,
    /// The user's, and unknown to git.
    Untracked,
}

/// Tells a session's work from the user's. `root` is the worktree that holds `path`, and `now` is what is there.
pub trait Ownership: Debug {
    /// Whether the session wrote all of the file that git could not restore.
    fn owns(&self, root: &Path, path: &Path, now: &FileStamp) -> bool;
    /// Whether the session created the file or folder, whatever it holds now.
    fn made(&self, root: &Path, path: &Path, now: &FileStamp) -> bool;
}

/// Answers for one call, remembering what it has read.
#[derive(Debug)]
pub struct Classifier<'a> {
    workspace: &'a Workspace,
    disposable: &'a [String],
    ownership: Option<Rc<dyn Ownership + 'a>>,
    worktrees: OnceCell<Vec<PathBuf>>,
    temp: OnceCell<Option<PathBuf>>,
    checkouts: RefCell<HashMap<PathBuf, Option<Rc<Checkout>>>>,
    /// Whether each folder above a path is regenerable, by the folder and whether it is in a project.
    folders: RefCell<HashMap<(OsString, bool), bool>>,
    /// Why git could not be asked, if it could not.
    pub git_failures: Rc<Failures>,
}

impl<'a> Classifier<'a> {
    /// `disposable` holds the user's globs for more paths that may go.
    pub fn new(workspace: &'a Workspace, disposable: &'a [String]) -> Self {
        let (worktrees, temp, checkouts, folders, git_failures) = Default::default();
        Self { workspace, disposable, ownership: None, worktrees, temp, checkouts, folders, git_failures }
    }

    /// Tells this session's work from the user's. Without it, all is the user's.
    pub fn with_ownership(self, ownership: Rc<dyn Ownership + 'a>) -> Self {
        Self { ownership: Some(ownership), ..self }
    }

    /// Whether the session wrote all of this file that git could not restore. Nothing outside the project is its own.
    pub fn is_own(&self, path: &Path, file: &Metadata) -> bool {
        self.ownership.as_ref().zip(self.project_of(path)).is_some_and(|(own, root)| own.owns(root, path, &file.into()))
    }

    /// Whether the session created this file or folder in the project.
    pub fn is_made(&self, path: &Path) -> bool {
        let Some((own, root)) = self.ownership.as_ref().zip(self.project_of(path)) else { return false };
        path.symlink_metadata().is_ok_and(|found| own.made(root, path, &FileStamp::from(&found)))
    }

    /// Whether git's index has the file.
    pub fn is_tracked(&self, path: &Path) -> bool {
        path.parent().and_then(|dir| self.checkout(dir)).is_some_and(|it| it.entry(path).is_some())
    }

    /// The work tree that `dir` is in.
    pub fn checkout(&self, dir: &Path) -> Option<Rc<Checkout>> {
        if let Some(known) = self.checkouts.borrow().get(dir) {
            return known.clone();
        }
        let found = match Repo::at(dir) {
            Some(repo) => Some(Rc::new(Checkout::new(repo, self.git_failures.clone()))),
            None => dir.parent().and_then(|parent| self.checkout(parent)),
        };
        self.checkouts.borrow_mut().insert(dir.to_owned(), found.clone());
        found
    }

    /// The repository that git finds when it runs in `dir`: a bare one right there, or that of the work tree.
    pub fn repository(&self, dir: &Path) -> Option<Rc<Checkout>> {
        let bare = (dir != self.workspace.root).then(|| Repo::bare_at(dir)).flatten();
        bare.map(|repo| Rc::new(Checkout::new(repo, self.git_failures.clone()))).or_else(|| self.checkout(dir))
    }

    /// Git's settings in a repository or outside any, for a command that its line gives these variables.
    pub fn git_config(&self, checkout: Option<&Checkout>, variables: &[(String, Word)]) -> GitConfig {
        // With `HOME=$UNKNOWN`, git would be sent to a file that is not there, so the usual files are the best guess.
        let usable =
            variables.iter().filter(|(name, value)| value.known().is_some() || name.starts_with("GIT_CONFIG_VALUE_"));
        let all = usable.map(|(name, value)| (name.as_str(), value.as_str()));
        let variables: Vec<_> = all.filter(|(name, _)| GitConfig::depends_on(name)).collect();
        match checkout {
            Some(checkout) if variables.is_empty() => checkout.config().clone(),
            _ => self.git_failures.or_empty(GitConfig::read(checkout.map(|it| &it.repo), &variables)),
        }
    }

    /// The project's root and those of its other worktrees.
    pub fn worktrees(&self) -> &[PathBuf] {
        self.worktrees.get_or_init(|| self.workspace.worktrees())
    }

    /// The innermost of the project's worktrees that holds `path`.
    pub fn project_of(&self, path: &Path) -> Option<&Path> {
        let holding =
            self.worktrees().iter().filter(|root| path.starts_with(root)).filter(|root| places::can_be_project(root));
        holding.max_by_key(|root| root.as_os_str().len()).map(PathBuf::as_path)
    }

    fn home_of(&self, path: &Path) -> Option<&Path> {
        self.workspace.home.as_deref().filter(|home| path.starts_with(home) && home.parent().is_some())
    }

    /// Whether the path is in a temp folder, and not in a project or home folder that lies there.
    pub fn is_temp(&self, path: &Path) -> bool {
        let chosen = self.temp.get_or_init(|| dirs::absolute_var("TMPDIR").map(|dir| paths::resolve(&dir)));
        let chosen = chosen.as_deref().filter(|dir| places::is_inside(path, dir) && dir.parent().is_some());
        match (self.project_of(path).or(self.home_of(path)), chosen) {
            (Some(base), Some(chosen)) => places::is_inside(chosen, base),
            (Some(_), None) => false,
            (None, _) => chosen.is_some() || places::is_temp(path),
        }
    }

    /// Why the path must never be deleted or overwritten, if so.
    pub fn protection(&self, path: &Path) -> Option<Protected> {
        if places::is_device(path) {
            Some(Protected::Device)
        } else if self.worktrees().iter().chain(&self.workspace.home).any(|root| root.starts_with(path)) {
            Some(Protected::Root)
        } else if let Some(git_dir) = self.git_dir_above(path) {
            (!git_dir.parent().is_some_and(|parent| self.is_disposable(parent))).then_some(Protected::GitData)
        } else {
            let is_users = self.project_of(path).or(self.home_of(path)).is_some();
            (places::is_system(path) && !is_users && !self.is_temp(path) && !self.is_configured(path))
                .then_some(Protected::System)
        }
    }

    /// The git folder that `path` is, or is in.
    pub fn git_dir_above<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let shared = self.workspace.repo.as_ref().map(|repo| repo.common_dir.as_path());
        path.ancestors().filter(|dir| dir.file_name().is_some_and(|name| name == ".git") || Some(*dir) == shared).last()
    }

    /// Whether the path is in a temp folder, or is something that tools can make again. It need not exist.
    pub fn is_disposable(&self, path: &Path) -> bool {
        if self.worktrees().iter().chain(&self.workspace.home).any(|root| root.starts_with(path)) {
            return false;
        }
        let (project, home) = (self.project_of(path), self.home_of(path));
        let base = project.or(home).unwrap_or(Path::new("/"));
        let mut above = path.ancestors().take_while(|dir| *dir != base).skip(1);
        self.is_temp(path)
            || self.is_configured(path)
            || project.is_none() && home.is_some_and(|home| places::is_home_cache(path, home))
            || path != base && self.is_regenerable(path, project.is_some())
            || above.any(|folder| self.is_regenerable_folder(folder, project.is_some()))
    }

    /// [`Self::is_regenerable`], remembered, since the same folders lie above thousands of files.
    fn is_regenerable_folder(&self, folder: &Path, in_project: bool) -> bool {
        let mut known = self.folders.borrow_mut();
        *known.entry((folder.into(), in_project)).or_insert_with(|| self.is_regenerable(folder, in_project))
    }

    /// [`Self::is_disposable`] for an entry of a folder that is not.
    pub fn is_disposable_itself(&self, path: &Path) -> bool {
        self.is_configured(path) || self.is_regenerable(path, self.project_of(path).is_some())
    }

    /// Whether tools can make this very file or folder again, whatever is above it.
    fn is_regenerable(&self, path: &Path, in_project: bool) -> bool {
        let checkout = || self.checkout(path.parent()?);
        let is_ignored = |it: Rc<Checkout>| it.status().is_ok_and(|status| status.ignores(it.relative(path)));
        let looks_it = match path.file_name().and_then(places::regenerable) {
            // The symbols in an archive belong to a build that has shipped, and cannot be made again.
            _ if places::is_in_xcode_archive(path) => false,
            Some(Regenerable::Anywhere) => true,
            Some(Regenerable::IfUntracked) if in_project || checkout().is_some() => true,
            _ if !path.is_dir() => false,
            _ if places::is_marked_as_cache(path) => true,
            Some(Regenerable::IfIgnored) => checkout().is_some_and(is_ignored),
            _ => false,
        };
        looks_it && !checkout().is_some_and(|it| it.holds_sources(path))
    }

    /// What to keep a copy of when the disposable `path` goes: all of it if only a name says that it is output, and
    /// otherwise the secret files at its top.
    pub fn worth_a_copy(&self, path: &Path) -> Vec<PathBuf> {
        if self.project_of(path).is_none() || self.is_temp(path) || self.is_configured(path) {
            return Vec::new();
        }
        if self.is_output_in_name_only(path) {
            return vec![path.to_owned()];
        }
        let top = if path.is_dir() && !path.is_symlink() { files::entries(path).collect() } else { vec![path.into()] };
        top.into_iter().filter(|file| secrets::is_secret_file(file) && file.is_file()).collect()
    }

    /// Whether nothing but a name such as `dist`, `tmp` or `*.log` makes the disposable `path` so. That is a guess,
    /// unlike a tool's mark or a name that only tools use.
    pub fn is_output_in_name_only(&self, path: &Path) -> bool {
        let Some(project) = self.project_of(path).filter(|_| !self.is_configured(path)) else { return false };
        let is_certain = |dir: &Path| {
            dir.file_name().and_then(places::regenerable) == Some(Regenerable::Anywhere)
                || places::is_marked_as_cache(dir)
        };
        !path.ancestors().take_while(|dir| *dir != project).any(is_certain)
    }

    /// Whether the settings call the path disposable.
    fn is_configured(&self, path: &Path) -> bool {
        self.is_listed(self.disposable, path)
    }

    /// Whether one of the settings' `globs` matches the path or a folder above it.
    pub fn is_listed(&self, globs: &[String], path: &Path) -> bool {
        globs.iter().any(|glob| self.fits(glob, path))
    }

    /// Whether the path, or a folder above it, fits a glob from the settings. One without a slash fits a name at any
    /// depth.
    pub fn fits(&self, glob: &str, path: &Path) -> bool {
        let (base, fits): (_, fn(&str, &Path) -> bool) = match () {
            () if glob.starts_with("~/") => {
                (self.home_of(path), |glob, dir| glob::matches(glob.trim_start_matches("~/"), dir))
            }
            () if glob.starts_with('/') => (Some(Path::new("")), |glob, dir| glob::matches(glob, dir)),
            () => (self.project_of(path), glob::matches_path),
        };
        let relative = base.and_then(|base| path.strip_prefix(base).ok()).into_iter().flat_map(Path::ancestors);
        relative.filter(|dir| !dir.as_os_str().is_empty()).any(|dir| fits(glob.trim_end_matches('/'), dir))
    }

    /// Whether the file at `path` could be got back.
    pub fn recoverability(&self, path: &Path, file: &Metadata) -> Recoverability {
        let checkout = path.parent().and_then(|dir| self.checkout(dir));
        let Some((checkout, entry)) = checkout.as_ref().and_then(|it| Some((it, it.entry(path)?))) else {
            return if self.is_own(path, file) { Recoverability::Own } else { Recoverability::Untracked };
        };
        match checkout.compare(entry, file) {
            Comparison::Same => return Recoverability::Restorable,
            Comparison::Unsure if !entry.hides_changes(&FileStamp::from(file)) => {
                match checkout.status().map(|status| status.get(entry.path())) {
                    Ok(Some(listed)) if listed.is_unverified => return Recoverability::Unverified,
                    Ok(listed) if !listed.is_some_and(|it| it.has_unstaged_content()) => {
                        return Recoverability::Restorable;
                    }
                    _ => {}
                }
            }
            Comparison::Unsure | Comparison::Different => {}
        }
        if self.is_own(path, file) { Recoverability::Own } else { Recoverability::Changed }
    }
}
