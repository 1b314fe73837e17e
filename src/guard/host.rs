//! The real disk, environment and git, as the shell's walk may see them.

use std::fs::{self, FileType};
use std::path::Path;

use crate::check::Context;
use crate::git::Head;
use crate::git::runner::Git;
use crate::model::effect::git::GitAction;
use crate::shell::{FileKind, GitCall, GitQuery, Host, Invocation};
use crate::workspace::{Classifier, Protected, places};
use crate::{paths, secrets, text};

/// Stands for a starting directory that is not known.
pub const NOWHERE: &str = "/nonexistent/unknown";

/// A file larger than this is data, not a script.
const MAX_SCRIPT_BYTES: u64 = 256 << 10;

/// Read-only answers for one walk.
pub struct Disk<'a> {
    cx: &'a Context<'a>,
    classifier: &'a Classifier<'a>,
    /// Whether the code runs on another machine, of which this one's files and variables say nothing.
    is_remote: bool,
    /// The branch that the line has switched to, if it has; `Some(None)` if we cannot tell which.
    switched: Option<Option<String>>,
}

impl<'a> Disk<'a> {
    pub fn new(cx: &'a Context<'a>, classifier: &'a Classifier<'a>) -> Self {
        Self { cx, classifier, is_remote: false, switched: None }
    }

    pub fn remote(self, is_remote: bool) -> Self {
        Self { is_remote, ..self }
    }

    /// `None` on another machine, so that `?` leaves the question unanswered.
    fn if_local(&self) -> Option<()> {
        (!self.is_remote).then_some(())
    }
}

impl Host for Disk<'_> {
    /// The hook inherits the client's environment, as the command will.
    fn variable(&mut self, name: &str) -> Option<String> {
        self.if_local()?;
        // Words end up in messages, so a secret's value is kept unknown. It counts as set even if it is not set
        // here, because the agent's shell may have variables that the hook lacks.
        if secrets::is_secret_variable(name) {
            return Some(crate::programs::Word::unknown().as_str().to_owned());
        }
        std::env::var(name).ok()
    }

    fn kind(&mut self, path: &Path) -> Option<FileKind> {
        self.if_local()?;
        Some(kind_of(path.metadata().ok()?.file_type()))
    }

    fn is_system(&mut self, dir: &Path) -> bool {
        let dir = paths::resolve(dir);
        let is_above_home = self.cx.workspace.home.as_ref().is_some_and(|home| places::is_inside(home, &dir));
        is_above_home && places::is_system(&dir) || self.classifier.protection(&dir) == Some(Protected::System)
    }

    fn size(&mut self, path: &Path) -> Option<u64> {
        self.if_local()?;
        Some(path.metadata().ok()?.len())
    }

    fn list(&mut self, dir: &Path) -> Option<Vec<(String, FileKind)>> {
        self.if_local()?;
        let describe = |entry: fs::DirEntry| {
            Some((paths::to_text(entry.file_name().as_encoded_bytes()), kind_of(entry.file_type().ok()?)))
        };
        Some(fs::read_dir(dir).ok()?.flatten().filter_map(describe).collect())
    }

    fn read(&mut self, path: &Path) -> Option<String> {
        self.if_local().and_then(|()| read(path))
    }

    fn git(&mut self, dir: &Path, query: GitQuery<'_>) -> Option<String> {
        self.if_local()?;
        let dir = paths::resolve(dir);
        let checkout = self.classifier.checkout(&dir);
        match query {
            GitQuery::TopLevel => Some(checkout?.repo.work_tree.to_str()?.to_owned()),
            GitQuery::Branch => self.switched.clone().unwrap_or_else(|| match checkout?.repo.head()? {
                Head::Branch(name) => Some(name),
                Head::Detached(_) => None,
            }),
            GitQuery::Alias(name, variables) => {
                let config = self.classifier.git_config(self.classifier.repository(&dir).as_deref(), variables);
                config.get(&format!("alias.{name}")).map(str::to_owned)
            }
            GitQuery::Listing(args) => {
                let checkout = checkout?;
                let git = Git::new(&checkout.repo).within(self.cx.time_left() / 4);
                let mut command = git.command(args).ok()?;
                command.current_dir(dir);
                Some(paths::to_text(&git.output(command, &[]).ok()?).trim_end_matches('\n').to_owned())
            }
        }
    }

    fn observe(&mut self, invocation: &Invocation) {
        let call = GitCall::of(invocation).filter(|call| matches!(call.subcommand, "switch" | "checkout"));
        for action in call.iter().flat_map(GitCall::actions) {
            if let GitAction::Switch(name) | GitAction::Checkout { name, .. } = action {
                self.switched = Some(name.known().filter(|name| *name != "-").map(str::to_owned));
            }
        }
    }
}

/// The text of a script, recipe or list, unless the file holds secrets or is huge.
pub fn read(path: &Path) -> Option<String> {
    let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_SCRIPT_BYTES);
    if !is_small || secrets::is_secret_file(path) {
        return None;
    }
    text::read_file(path).ok()?
}

fn kind_of(kind: FileType) -> FileKind {
    match () {
        () if kind.is_dir() => FileKind::Dir,
        () if kind.is_symlink() => FileKind::Link,
        () => FileKind::File,
    }
}
