//! The files as the line so far would leave them: a thin layer over the real disk.
//!
//! It is what lets `mkdir out && rm -r out` pass, and stops `mv notes.txt /tmp/x && rm /tmp/x`.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use crate::paths::{spelling, tidy};
use crate::sys::files;

/// What the line has put at a path. Origins are paths on the real disk.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Placed {
    Gone,
    Made {
        folder: bool,
    },
    /// The only instance of what is now at this origin.
    Moved(PathBuf),
    /// A second instance of it.
    Copied(PathBuf),
    /// A symbolic link to this resolved path.
    Link(PathBuf),
}

/// What a path would hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Found {
    /// Nothing, now or then.
    Absent,
    /// Nothing, because of the line.
    Gone,
    /// Something that the line made, or that lies in a folder that it made.
    Made { folder: bool },
    /// What is at this path on disk now, or may be, if it cannot be looked at.
    Real(PathBuf),
    /// A copy of that.
    Copy(PathBuf),
}

impl Found {
    /// Whether it is a folder, or a link to one.
    pub fn is_folder(&self) -> bool {
        match self {
            Self::Absent | Self::Gone => false,
            Self::Made { folder } => *folder,
            Self::Real(origin) | Self::Copy(origin) => origin.is_dir(),
        }
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Absent | Self::Gone)
    }
}

/// The line's changes so far, by resolved path.
#[derive(Debug, Default)]
pub struct Forecast {
    /// Keyed by a [tidy] path's text, which compares many times faster than a path does.
    placed: BTreeMap<OsString, Placed>,
    /// Without any, deleting thousands of files need not search for a copy of each.
    has_copies: bool,
    /// The paths at which the line has put something, each under its folded spelling.
    spellings: HashMap<PathBuf, PathBuf>,
}

impl Forecast {
    pub fn find(&self, path: &Path) -> Found {
        let on_disk = |path: PathBuf, found: fn(PathBuf) -> Found| {
            let is_there = path.symlink_metadata().map_or_else(|error| is_refusal(&error), |_| true);
            if is_there { found(path) } else { Found::Absent }
        };
        match self.nearest(path) {
            None => on_disk(path.to_owned(), Found::Real),
            Some((_, Placed::Gone)) => Found::Gone,
            Some((at, Placed::Made { folder })) => Found::Made { folder: *folder && at == path },
            Some((_, Placed::Link(_))) => Found::Made { folder: false },
            Some((at, Placed::Moved(origin))) => on_disk(rebase(path, at, origin), Found::Real),
            Some((at, Placed::Copied(origin))) => on_disk(rebase(path, at, origin), Found::Copy),
        }
    }

    /// `path` as the line first spelled it, where the disk ignores the difference. The disk cannot tell that of a file
    /// that the line has yet to make.
    pub fn as_first_spelled(&self, mut path: PathBuf) -> PathBuf {
        if self.spellings.is_empty() {
            return path;
        }
        let folded = spelling::folded(&path);
        let first = path.ancestors().zip(folded.ancestors()).find_map(|(at, key)| Some((at, self.spellings.get(key)?)));
        if let Some((at, first)) = first.filter(|(at, first)| at != first && spelling::is_ignored_at(at)) {
            path = spelling::on_disk(rebase(&path, at, first));
        }
        path
    }

    /// `path` after any link that the line made on the way to it, and in last place if `follow`.
    pub fn through_links(&self, path: PathBuf, follow: bool) -> PathBuf {
        match self.nearest(&path) {
            Some((at, Placed::Link(target))) if follow || at != path => rebase(&path, at, target),
            _ => path,
        }
    }

    /// Puts something at `path`, in place of all that was there or below.
    pub fn set(&mut self, path: &Path, placed: Placed) {
        self.has_copies |= matches!(placed, Placed::Copied(_));
        self.take_below(path);
        self.place(path.to_owned(), placed);
    }

    fn place(&mut self, path: PathBuf, placed: Placed) {
        if placed != Placed::Gone {
            self.spellings.insert(spelling::folded(&path), path.clone());
        }
        self.placed.insert(tidy(&path).as_os_str().into(), placed);
    }

    /// Makes `path` and any missing parents.
    pub fn make_folder(&mut self, path: &Path) {
        let is_missing =
            |dir: &&Path| matches!(self.find(dir), Found::Absent | Found::Gone | Found::Made { folder: false });
        let missing: Vec<&Path> = path.ancestors().take_while(is_missing).collect();
        missing.into_iter().for_each(|dir| self.place(dir.to_owned(), Placed::Made { folder: true }));
    }

    /// Moves `from` and all that the line put inside it.
    pub fn rename(&mut self, from: &Path, to: &Path) {
        let placed = match self.find(from) {
            Found::Real(origin) => Placed::Moved(origin),
            Found::Copy(origin) => Placed::Copied(origin),
            found => Placed::Made { folder: found.is_folder() },
        };
        let inside = self.take_below(from);
        self.set(from, Placed::Gone);
        self.set(to, placed);
        inside.into_iter().for_each(|(path, placed)| self.place(rebase(&path, from, to), placed));
    }

    /// The origins of what the line has moved to somewhere inside `folder`.
    pub fn moved_into(&self, folder: &Path) -> Vec<PathBuf> {
        let origin =
            |(_, placed): (_, &Placed)| if let Placed::Moved(origin) = placed { Some(origin.clone()) } else { None };
        self.below(folder).filter_map(origin).collect()
    }

    /// The path that `name` would reach in the resolved `folder`.
    pub fn entry_in(&self, folder: &Path, name: &OsStr) -> PathBuf {
        self.as_first_spelled(spelling::on_disk(folder.join(name)))
    }

    /// Whether `path` is directly inside a folder that the line has made.
    pub fn is_in_made_folder(&self, path: &Path) -> bool {
        path.file_name().is_some()
            && path.parent().and_then(|folder| self.at(folder)) == Some(&Placed::Made { folder: true })
    }

    /// Whether the line has already replaced, moved or deleted exactly this path.
    pub fn has_changed(&self, path: &Path) -> bool {
        self.at(path).is_some()
    }

    /// Whether the line has made a copy of `origin` outside `doomed`, which is about to be destroyed. If so the copy is
    /// marked as the only instance, so that destroying it later counts as a loss.
    pub fn fall_back_on_copy(&mut self, origin: &Path, doomed: &Path) -> bool {
        if !self.has_copies {
            return false;
        }
        let copy = self.placed.iter().find_map(|(at, placed)| match placed {
            Placed::Copied(copied) if origin.starts_with(copied) => {
                let copy = rebase(origin, copied, at.as_ref());
                (!copy.starts_with(doomed) && matches!(self.find(&copy), Found::Copy(_))).then_some(copy)
            }
            _ => None,
        });
        copy.map(|copy| self.placed.insert(copy.into(), Placed::Moved(origin.to_owned()))).is_some()
    }

    /// The names that `folder` would hold.
    pub fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let on_disk = match self.find(folder) {
            Found::Real(origin) | Found::Copy(origin) => files::entries(&origin).collect(),
            _ => Vec::new(),
        };
        let added = self.below(folder).map(|(path, _)| path).filter(|path| path.parent() == Some(folder));
        let mut names: Vec<OsString> = on_disk
            .iter()
            .map(PathBuf::as_path)
            .chain(added)
            .filter_map(|path| path.file_name())
            .map(Into::into)
            .collect();
        names.retain(|name| self.at(&folder.join(name)) != Some(&Placed::Gone));
        names.sort();
        names.dedup();
        names
    }

    fn at(&self, path: &Path) -> Option<&Placed> {
        self.placed.get(tidy(path).as_os_str())
    }

    fn nearest<'p>(&self, path: &'p Path) -> Option<(&'p Path, &Placed)> {
        if self.placed.is_empty() {
            return None;
        }
        let tidied = tidy(path);
        path.ancestors().zip(tidied.ancestors()).find_map(|(at, key)| Some((at, self.placed.get(key.as_os_str())?)))
    }

    /// What is inside a folder comes right after its name with a slash.
    fn below<'s>(&'s self, folder: &'s Path) -> impl Iterator<Item = (&'s Path, &'s Placed)> {
        let start = tidy(folder).join("").into_os_string();
        let after = self.placed.range((Bound::Excluded(start), Bound::Unbounded));
        after.map(|(path, placed)| (Path::new(path), placed)).take_while(move |(path, _)| path.starts_with(folder))
    }

    fn take_below(&mut self, folder: &Path) -> Vec<(PathBuf, Placed)> {
        let paths: Vec<PathBuf> = self.below(folder).map(|(path, _)| path.to_owned()).collect();
        paths.into_iter().filter_map(|path| self.placed.remove(path.as_os_str()).map(|it| (path, it))).collect()
    }
}

/// `path`, with its ancestor `from` replaced by `to`.
pub fn rebase(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.iter().chain(path.strip_prefix(from).unwrap_or(Path::new(""))).collect()
}

/// Whether a path could not be looked at for lack of permission, which a command run with `sudo` may have.
pub fn is_refusal(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied
}
