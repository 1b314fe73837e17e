//! Where a command runs, and how the memory spells paths.
//!
//! A path inside the project is kept relative to its root, so that a lesson learned in one
//! worktree holds in the others. Any other path is absolute.

use std::path::{Path, PathBuf};

use crate::paths;
use crate::workspace::Workspace;

/// The project and folder of a call.
#[derive(Clone, Debug)]
pub struct Place {
    /// Names the project, and is the same in all of a repository's worktrees.
    pub project: String,
    /// Whether the project is a repository, rather than just the folder that someone started in.
    pub is_repository: bool,
    pub root: PathBuf,
    pub home: Option<PathBuf>,
    /// The folder that the command starts in.
    pub cwd: PathBuf,
}

impl Place {
    pub fn of(workspace: &Workspace) -> Self {
        Self {
            project: workspace.key(),
            is_repository: workspace.repo.is_some(),
            root: workspace.root.clone(),
            home: workspace.home.clone(),
            cwd: workspace.cwd.clone(),
        }
    }

    /// What a correction made here belongs to: the repository or, outside one, every project.
    pub fn scope(&self) -> Option<String> {
        self.is_repository.then(|| self.project.clone())
    }

    /// The starting folder, as the memory spells it. The project's root is the empty string.
    pub fn start(&self) -> String {
        self.resolve("", &self.cwd.to_string_lossy())
    }

    /// The memory's spelling of `path` as seen from `dir`. Nothing is looked up.
    pub fn resolve(&self, dir: &str, path: &str) -> String {
        let full = match (path.strip_prefix('~'), &self.home) {
            (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => {
                home.join(rest.trim_start_matches('/'))
            }
            _ => self.root.join(dir).join(path),
        };
        let plain = paths::normalize(&full);
        plain.strip_prefix(&self.root).unwrap_or(&plain).to_string_lossy().into_owned()
    }

    /// The real path of one that the memory spelled.
    pub fn locate(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }
}

/// The way from the folder `from` to the folder `to`, both as the memory spells them.
pub fn way(from: &str, to: &str) -> Option<String> {
    if to.starts_with('/') {
        return Some(to.to_owned());
    }
    if from.starts_with('/') {
        return None;
    }
    let [from, to]: [Vec<_>; 2] = [from, to].map(|path| path.split_terminator('/').collect());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = std::iter::repeat_n("..", from.len() - shared);
    Some(up.chain(to[shared..].iter().copied()).collect::<Vec<_>>().join("/"))
}

#[cfg(test)]
impl Place {
    pub fn example() -> Self {
        Self {
            project: "shop".into(),
            is_repository: true,
            root: "/src/shop".into(),
            home: Some("/home/ada".into()),
            cwd: "/src/shop".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_path_has_one_spelling() {
        let place = Place::example();
        for (dir, path) in [("", "./web/app/"), ("web", "app"), ("api", "../web/app"), ("/tmp", "/src/shop/web/app")] {
            assert_eq!(place.resolve(dir, path), "web/app");
        }
        assert_eq!(place.resolve("web", "~/notes"), "/home/ada/notes");
        assert_eq!(place.resolve("", "../other"), "/src/other");
    }

    #[test]
    fn finds_the_way_between_folders() {
        assert_eq!(way("", "web").as_deref(), Some("web"));
        assert_eq!(way("apps/api", "apps/web").as_deref(), Some("../web"));
        assert_eq!(way("web", "").as_deref(), Some(".."));
    }
}
