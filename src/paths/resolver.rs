//! Resolving many paths while the disk stands still.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Resolved;

/// Does what [`resolve`](super::resolve) and [`resolve_parent`](super::resolve_parent) do, but follows the way to each
/// folder only once. It does not see a link that is made later.
#[derive(Debug, Default)]
pub struct Resolver {
    folders: RefCell<HashMap<OsString, Resolved>>,
}

impl Resolver {
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return super::resolve(path) };
        let mut resolved = self.folder(folder);
        resolved.follow(name.as_ref());
        resolved.spelled()
    }

    pub fn resolve_parent(&self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return super::resolve(path) };
        let mut resolved = self.folder(folder);
        resolved.enter(name);
        resolved.spelled()
    }

    fn folder(&self, folder: &Path) -> Resolved {
        self.folders.borrow_mut().entry(folder.into()).or_insert_with(|| Resolved::of(folder)).clone()
    }
}
