//! What one folder of the project holds.

use std::path::{Path, PathBuf};

use crate::programs::{self, Program};
use crate::sys::{files, process};
use crate::{glob, text};

/// The root of the project, or of one of its packages.
pub struct Folder<'a> {
    pub root: &'a Path,
    /// The way from `root` to here.
    pub dir: &'a Path,
    pub path: PathBuf,
}

impl<'a> Folder<'a> {
    pub fn new(root: &'a Path, dir: &'a Path) -> Self {
        Self { root, dir, path: root.join(dir) }
    }

    /// This folder and those above it, up to the project's root, each with the way to it from here: `../`.
    pub fn upwards(&self) -> impl Iterator<Item = (Folder<'a>, String)> {
        self.dir.ancestors().enumerate().map(|(steps, dir)| (Self::new(self.root, dir), "../".repeat(steps)))
    }

    pub fn has(&self, file: &str) -> bool {
        self.path.join(file).exists()
    }

    pub fn text(&self, file: &str) -> Option<String> {
        text::read_file(&self.path.join(file)).ok()?
    }

    /// The names in `folder` that fit one of the space-separated `globs`, in order.
    pub fn files_in(&self, folder: &str, globs: &str) -> Vec<String> {
        let names = files::entries(&self.path.join(folder)).filter_map(|it| Some(it.file_name()?.to_str()?.to_owned()));
        let mut names: Vec<String> = names.filter(|name| fits(globs, name)).collect();
        names.sort();
        names
    }

    pub fn has_file_in(&self, folder: &str, globs: &str) -> bool {
        !self.files_in(folder, globs).is_empty()
    }

    /// Whether it has a file of settings for `program`.
    pub fn configures(&self, program: &Program) -> bool {
        self.has_file_in(".", program.settings)
    }

    /// The texts of its manifests for the package manager or build tool called `name`.
    pub fn manifests(&self, name: &str) -> Vec<String> {
        programs::find(name).iter().flat_map(|known| known.manifests).filter_map(|file| self.text(file)).collect()
    }

    /// The package manager whose lock file is here or above, among those that are `wanted`.
    pub fn manager(&self, wanted: impl Fn(&Program) -> bool) -> Option<&'static str> {
        self.upwards().find_map(|(folder, _)| {
            let is_locked = |manager: &&Program| manager.lock_files.iter().any(|file| folder.has(file));
            programs::all().filter(|manager| wanted(manager)).find(is_locked).map(Program::name)
        })
    }
}

/// Whether `name` fits one of the space-separated `globs`.
pub fn fits(globs: &str, name: &str) -> bool {
    globs.split_ascii_whitespace().any(|glob| glob::matches(glob, name))
}

/// Whether one of `manifests` names a package that fits `globs`, as a dependency or as the heading of its settings.
pub fn mentions(manifests: &[String], globs: &str) -> bool {
    let lines = manifests.iter().flat_map(|text| text.lines()).filter_map(|line| line.split('#').next());
    let mut words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)));
    // Python's packages may be spelt in any case.
    words.any(|word| fits(globs, &word.to_ascii_lowercase()))
}

pub fn on_path(program: &str) -> bool {
    process::find_program(program).is_some()
}
