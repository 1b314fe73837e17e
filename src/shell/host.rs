//! The walk's only window on the world. Everything here reads; nothing runs the user's command.

use std::path::Path;

use super::Invocation;
use crate::programs::Word;

/// The file system, the environment and git. `None` always means "absent or cannot tell".
///
/// Paths are absolute. The walk itself remembers the folders and files that the line makes.
pub trait Host {
    /// A variable of the environment that the command starts in. `HOME` is also what `~` means.
    fn variable(&mut self, name: &str) -> Option<String>;

    /// What is at `path`, after following symbolic links.
    fn kind(&mut self, path: &Path) -> Option<FileKind>;

    /// The length of a regular file, in bytes.
    fn size(&mut self, path: &Path) -> Option<u64>;

    /// The entries of a folder, in any order. A symbolic link is reported as one.
    fn list(&mut self, dir: &Path) -> Option<Vec<(String, FileKind)>>;

    /// The text of a regular file: a script, a recipe file or a list of names. It ends up in
    /// words, so a host declines files that hold secrets, and those over a size of its choice.
    fn read(&mut self, path: &Path) -> Option<String>;

    /// Git's answer in `dir`, without a final newline.
    fn git(&mut self, dir: &Path, query: GitQuery<'_>) -> Option<String>;

    /// Whether the folder is the system's, and so neither a project nor a part of the user's home.
    fn is_system(&mut self, _dir: &Path) -> bool {
        false
    }

    /// Called with each invocation as it is found, so that later answers can allow for it.
    fn observe(&mut self, _invocation: &Invocation) {}
}

/// What a directory entry is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// Anything that is neither a folder nor a link.
    File,
    /// A folder.
    Dir,
    /// A symbolic link.
    Link,
}

/// A question for git.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GitQuery<'a> {
    /// The root of the work tree.
    TopLevel,
    /// The short name of the current branch.
    Branch,
    /// The value of `alias.NAME`. Never asked for one of git's own subcommands. The variables are those that the line
    /// gives to git, which may name other files of settings.
    Alias(&'a str, &'a [(String, Word)]),
    /// The output of a read-only listing, such as `ls-files --others`. The walk builds the
    /// arguments from an allow list.
    Listing(&'a [&'a str]),
}
