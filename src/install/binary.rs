//! Keeping the registered binary in a place that lasts.
//!
//! Every client carries on in silence when a hook's program is gone. So a binary that a package manager may delete at
//! any time is never registered: `install` keeps a copy of it, and registers that.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::command::PROGRAM;
use super::{Scope, Site};
use crate::paths;
use crate::sys::{dirs, files};
use crate::workspace::places;

/// The folder of the kept copy, under the home folder. No variable moves it, since files that are committed name it.
pub const KEPT_IN: &str = ".local/share/hookwright/bin";

/// The same, for a registration that serves everyone on the machine.
const KEPT_FOR_EVERYONE_IN: &str = "/usr/local/lib/hookwright";

/// What marks the top folder of a Python or conda environment, which is what `uvx` and `pipx run` make in their caches.
const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// Where the copy for registrations at `scope` is kept, if one is needed.
pub fn kept_file(home: &Path, scope: Scope) -> PathBuf {
    match scope {
        Scope::Managed => dirs::in_system_root(KEPT_FOR_EVERYONE_IN).join(PROGRAM),
        _ => home.join(KEPT_IN).join(PROGRAM),
    }
}

/// What kind of place `program` is in, if it is one that is emptied in the ordinary course of things. A link counts by
/// where it stands, since whoever made it keeps it working.
pub fn passing_place(program: &Path, home: &Path) -> Option<&'static str> {
    let is_environment = |top: &Path| ENVIRONMENT_MARKS.iter().any(|mark| top.join(mark).exists());
    if places::is_home_cache(program, home) {
        Some("a cache")
    } else if program.iter().any(|name| name == "node_modules") {
        Some("a node_modules folder")
    } else if program.ancestors().nth(2).is_some_and(is_environment) {
        Some("a Python environment")
    } else {
        // Where the home folder is temporary too, a copy in it would last no longer.
        (places::is_temp(program) && !places::is_temp(home)).then_some("a temporary folder")
    }
}

/// Whether two files hold the same program.
pub fn is_same(one: &Path, other: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|file| file.len());
    size(one).is_some_and(|len| Some(len) == size(other))
        && (paths::resolve(one) == paths::resolve(other) || fs::read(one).ok() == fs::read(other).ok())
}

/// What `install` has to do to the kept file.
pub enum Keeping<'a> {
    /// Make it a copy of this binary, which is in a place that does not last.
    Copy(&'a Path),
    /// Make it a link to this binary, which does. Other registrations may still name the kept file, and would otherwise
    /// stay on the old version for good. A project's registration would otherwise find another program first.
    Link(&'a Path),
}

impl<'a> Keeping<'a> {
    /// What is needed, if anything, for `kept`, the file for `scope`, to stand for the running binary.
    pub fn needed(site: &'a Site<'_>, kept: &Path, scope: Scope) -> Option<Self> {
        let running = site.running.as_path();
        if passing_place(running, site.home).is_some() && running != kept {
            (kept.is_symlink() || !is_same(running, kept)).then_some(Self::Copy(running))
        } else {
            let by_name = || (scope == Scope::Project).then(|| site.find_program(PROGRAM))?;
            let started = kept.symlink_metadata().is_ok().then(|| kept.to_owned()).or_else(by_name)?;
            (paths::resolve(&started) != paths::resolve(running)).then_some(Self::Link(running))
        }
    }

    /// Replaces `kept`, the file for `scope`, in one step, since hooks may be starting it.
    pub fn apply(&self, kept: &Path, scope: Scope) -> Result<()> {
        self.replace(kept, scope).with_context(|| format!("cannot keep the program at {}", kept.display()))
    }

    fn replace(&self, kept: &Path, scope: Scope) -> io::Result<()> {
        let folder = kept.parent().unwrap_or(kept);
        if scope == Scope::Managed { fs::create_dir_all(folder) } else { files::create_private_dir(folder) }?;
        let mut builder = tempfile::Builder::new();
        let staged = match self {
            Self::Copy(source) => {
                let mut copy = builder.permissions(files::permissions(0o777)).tempfile_in(folder)?;
                io::copy(&mut File::open(source)?, copy.as_file_mut())?;
                copy.as_file().sync_all()?;
                copy.into_temp_path()
            }
            Self::Link(target) => builder.make_in(folder, |link| files::symlink(target, link))?.into_temp_path(),
        };
        staged.persist(kept).map_err(|failed| failed.error)
    }
}
