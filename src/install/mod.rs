//! Registering with the clients, and taking that back.
//!
//! This is the machinery that all clients share; `clients/` says what each one needs. Installing is two steps: work out
//! a [`Plan`] without writing anything, then apply it. So a dry run is the real run less its last step, and a file that
//! cannot be edited stops a client's install before any of its files change.

pub mod binary;
pub mod command;
pub mod hooks_file;
pub mod json;
mod plan;
mod problem;
pub mod skills;
pub mod switches;
pub mod usage;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

pub use plan::{FileChange, MARKER, Plan, installed_at};
pub use problem::{Problem, Severity, any_off};

use crate::paths;
use crate::sys::dirs::Dirs;
use crate::sys::{files, process};
use crate::workspace::Workspace;

/// Whom a registration is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// You, in every project
    User,
    /// Everyone in this project, through a file to commit
    Project,
    /// You, in this project
    Local,
    /// Everyone on this machine, through the client's managed settings. It needs root
    Managed,
}

impl Scope {
    /// In the order in which a later one overrides an earlier.
    pub const ALL: [Self; 4] = [Self::User, Self::Project, Self::Local, Self::Managed];

    /// The word that `--scope` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
            Self::Managed => "managed",
        }
    }

    /// Whether its files are a project's.
    pub fn is_in_project(self) -> bool {
        matches!(self, Self::Project | Self::Local)
    }
}

/// The machine and project in which clients are set up.
pub struct Site<'a> {
    pub dirs: &'a Dirs,
    pub workspace: &'a Workspace,
    pub home: &'a Path,
    /// This program, by the path that is likeliest to survive an upgrade.
    pub running: PathBuf,
    /// The path by which clients are to start it: `running`, or the kept copy of that.
    pub binary: String,
}

impl<'a> Site<'a> {
    /// For registering at `scope`. Fails without a home folder, where no client has settings.
    pub fn new(dirs: &'a Dirs, workspace: &'a Workspace, scope: Scope) -> Result<Self> {
        let mut site = Self::for_reading(dirs, workspace).context("HOME is not set to an absolute path")?;
        let file = paths::resolve(&env::current_exe().context("cannot tell where this program is")?);
        // A package manager's link on PATH is preferred: it survives an upgrade, and the folder behind it does not.
        let links = process::find_program(command::PROGRAM).into_iter().chain(site.in_user_bins(command::PROGRAM));
        let links: Vec<_> = links.filter(|link| paths::resolve(link) == file).collect();
        let lasts = |path: &PathBuf| binary::passing_place(path, site.home).is_none();
        site.running = links.into_iter().find(lasts).unwrap_or(file);
        let binary = if lasts(&site.running) { site.running.clone() } else { binary::kept_file(site.home, scope) };
        let binary = binary.into_os_string().into_string();
        site.binary = binary.ok().context("this program's path is not UTF-8, so no settings file can hold it")?;
        Ok(site)
    }

    /// A site that does not look for the binary, which is enough for reading a client's files.
    pub fn for_reading(dirs: &'a Dirs, workspace: &'a Workspace) -> Option<Self> {
        Some(Self { dirs, workspace, home: dirs.home.as_deref()?, running: PathBuf::new(), binary: String::new() })
    }

    /// Looks for a program on `PATH`, then in the usual user folders.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        process::find_program(name).or_else(|| self.in_user_bins(name).find(|file| file.is_file()))
    }

    fn in_user_bins(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        command::USER_BINS.iter().map(move |folder| self.home.join(folder).join(name))
    }

    /// `path` as a person would name it.
    pub fn show(&self, path: &Path) -> String {
        let in_project = self.has_project() && path.starts_with(&self.workspace.root);
        match path.strip_prefix(self.home) {
            Ok(rest) if !in_project => format!("~/{}", rest.display()),
            _ => self.workspace.display(path),
        }
    }

    /// Whether there is a project here. The home folder is not one, since its settings files are the user's own.
    pub fn has_project(&self) -> bool {
        Some(&self.workspace.root) != self.workspace.home.as_ref()
    }
}

/// One registration to make or remove.
pub struct Target<'a> {
    pub site: &'a Site<'a>,
    pub scope: Scope,
    /// The client's file for that scope.
    pub file: PathBuf,
    /// Register shell scripts for tool events, in place of the binary.
    pub scripts: bool,
}

impl Target<'_> {
    /// The program to register. A file that gets committed holds no personal path.
    pub fn program(&self) -> &str {
        if self.scope == Scope::Project { command::PROGRAM } else { &self.site.binary }
    }

    /// What to tell someone who registers a program for everyone, and keeps it where only they can reach it.
    pub fn private_binary_note(&self) -> Option<String> {
        let is_private = self.scope == Scope::Managed && !files::everyone_can_run(self.site.binary.as_ref());
        let advice = "Copy it to /usr/local/bin, and install again from there.";
        is_private.then(|| format!("Other users cannot run {}, so they have no hooks. {advice}", self.site.binary))
    }
}
