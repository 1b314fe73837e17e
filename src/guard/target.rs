//! From a word to the place that it names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Judge;
use crate::model::Loss;
use crate::programs::Word;
use crate::shell::Invocation;
use crate::shell::Remote;
use crate::workspace::places;
use crate::{glob, paths};

/// A pattern that fits more paths than this is judged by the first of them, and the rest are [unlisted](Loss::Unlisted).
const MAX_MATCHES: usize = 50_000;

/// The kernel refuses a longer path.
const PATH_MAX: usize = 4096;

/// Where effects take place. Their relative paths start here.
#[derive(Debug, Clone, Copy, Default)]
pub struct Location<'a> {
    /// The working directory; `None` when it is not known.
    pub dir: Option<&'a Path>,
    /// The other host or container, if it is not this machine.
    pub remote: Option<&'a Arc<Remote>>,
}

impl<'a> From<&'a Invocation> for Location<'a> {
    fn from(invocation: &'a Invocation) -> Self {
        Self { dir: invocation.dir.as_deref(), remote: invocation.remote.as_ref() }
    }
}

/// Where a word points.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// On this machine; absolute and resolved.
    Local(PathBuf),
    /// On another host or in a container, as far as it is known.
    Remote(PathBuf),
    /// Part of the word, or the directory that it starts from, is not known.
    Unknown,
    /// Where nothing is kept: a stream such as `/dev/null`, or a container that is made for this command.
    Nowhere,
}

impl Judge<'_> {
    /// Where `word` points. A link in last place is followed if `follow`, or if the word ends in a slash.
    pub(super) fn target<'l>(&self, location: impl Into<Location<'l>>, word: &Word, follow: bool) -> Target {
        let location = location.into();
        let text = word.as_str();
        let written = location.dir.unwrap_or(Path::new("")).join(paths::from_text(text));
        if text.is_empty() || text.len() > PATH_MAX || follow && places::is_stream(&written) {
            return Target::Nowhere;
        }
        let written = match location.remote {
            None => written,
            Some(remote) => {
                let there = paths::normalize(&written);
                let mount_below =
                    || remote.mounts.iter().find(|(mount, _)| there.has_root() && mount.starts_with(&there));
                match remote.local_path(&there).or_else(|| Some(mount_below()?.1.clone())) {
                    Some(here) => here,
                    None if remote.fresh => return Target::Nowhere,
                    None => return Target::Remote(there),
                }
            }
        };
        if word.known().is_none() || !written.has_root() {
            return Target::Unknown;
        }
        let follow = follow || text.ends_with('/') || text.ends_with("/.") || text == ".";
        let path = match () {
            // A folder that the line makes holds no links yet, so a loop that fills it costs no system calls.
            () if self.forecast.is_in_made_folder(&written) => paths::normalize(&written),
            () if follow => self.resolver.resolve(&written),
            () => self.resolver.resolve_parent(&written),
        };
        if follow && places::is_stream(&path) {
            Target::Nowhere
        } else {
            Target::Local(self.forecast.through_links(self.forecast.as_first_spelled(path), follow))
        }
    }

    /// The paths that would fit an absolute glob.
    pub(super) fn matches(&mut self, glob: &Path) -> Vec<PathBuf> {
        let mut found = vec![PathBuf::new()];
        for part in glob {
            let pattern = part.to_string_lossy();
            if !glob::has_wildcards(&pattern) {
                found.iter_mut().for_each(|path| path.push(part));
                continue;
            }
            let fits =
                |name: &str| (pattern.starts_with('.') || !name.starts_with('.')) && glob::matches(&pattern, name);
            let children = |dir: &PathBuf| {
                let names = self.forecast.names_in(dir).into_iter().filter(|name| fits(&name.to_string_lossy()));
                names.map(|name| dir.join(name)).collect::<Vec<_>>()
            };
            found = found.iter().flat_map(children).take(MAX_MATCHES + 1).collect();
            if found.len() > MAX_MATCHES {
                found.pop();
                self.cut_short(glob);
            }
        }
        found.retain(|path| !self.forecast.find(path).is_nothing());
        found
    }

    /// Records that not all the paths which fit an absolute glob have been found.
    pub(super) fn cut_short(&mut self, glob: &Path) {
        self.lose(Loss::Unlisted(fixed_folder(glob).map(Path::to_owned)));
    }
}

/// The part of an absolute glob that comes before its first wildcard.
pub fn fixed_folder(glob: &Path) -> Option<&Path> {
    glob.ancestors().find(|dir| !dir.to_string_lossy().contains(['*', '?', '[', '(']))
}
