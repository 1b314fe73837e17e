//! A folder with a small record for each [`State`], so that a call reads only what it needs.
//!
//! Hooks run in parallel, so every access holds the folder's lock.

use std::cell::{Cell, OnceCell};
use std::fs::{File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::faults;
use super::record::{self, Record, Unreadable};
use crate::paths;
use crate::sys::dirs::Dirs;
use crate::sys::{clock, files};

/// Holders keep the lock for microseconds, so a wait this long means that one is stuck.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// A write within one page happens whole or not at all, even if the writer is killed.
const PAGE: usize = 4096;

/// A session that has been idle this long is unlikely to be resumed, and a worktree is likely gone.
const MAX_AGE: Duration = clock::DAY.saturating_mul(30);
const MAX_BYTES: u64 = 256 << 20;

/// How many files a sharded state is spread over. Stored state depends on it.
const SHARDS: u64 = 32;

/// One part of a folder's state, owned by one feature. Whatever goes into it must be redacted first.
///
/// Keep it small: it is read and written whole, and beyond 4 KB a write costs several times as much.
pub trait State: Serialize + DeserializeOwned + Default {
    /// The name of its file.
    const NAME: &'static str;
    /// Its format. A file of a later version is left alone; one of an earlier version must still deserialize.
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    state: T,
}

impl<T: State> Record for Stored<T> {
    const VERSION: u32 = T::VERSION;
}

/// The state of one session, or of one worktree. Nothing touches the disk until it is used.
#[derive(Debug)]
pub struct StateFolder {
    dir: PathBuf,
    handle: OnceCell<File>,
    locked: Cell<bool>,
    stuck: Cell<bool>,
}

impl StateFolder {
    /// The state that the sessions in one worktree share.
    pub fn of_worktree(dirs: &Dirs, worktree_key: &str) -> Self {
        Self::named(dirs, &format!("worktree-{worktree_key}"))
    }

    /// Deletes the folders that have long been idle.
    pub fn prune(dirs: &Dirs) {
        files::prune(files::entries(&parent(dirs)), MAX_AGE, MAX_BYTES);
    }

    pub(super) fn named(dirs: &Dirs, name: &str) -> Self {
        let dir = parent(dirs).join(paths::file_name_for(name));
        Self { dir, handle: OnceCell::new(), locked: Cell::new(false), stuck: Cell::new(false) }
    }

    /// The path of a file in the folder, for state that is a log rather than a value.
    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    /// The stored state, or its default if there is none or it cannot be read.
    pub fn read<T: State>(&self) -> T {
        let file = self.file::<T>();
        if !file.exists() {
            return T::default();
        }
        let state = self.with_lock(|| decode(&files::read_bytes(&file)?.unwrap_or_default()));
        faults::noted("session", state).unwrap_or_default()
    }

    /// Changes the stored state under the lock, and returns what `change` returns. Keep `change` quick.
    pub fn update<T: State, R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        self.update_file(&self.file::<T>(), change)
    }

    /// As [`StateFolder::update`], for a map that can grow large: `key` chooses one of several files, each a whole `T`.
    pub fn update_shard<T: State, R>(&self, key: u64, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        self.update_file(&self.dir.join(format!("{}-{}.json", T::NAME, key % SHARDS)), change)
    }

    fn update_file<T: State, R>(&self, path: &Path, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        self.with_lock(|| {
            let file = files::open_private(path, OpenOptions::new().read(true).write(true))?;
            let old = read_all(&file)?;
            let mut state = decode(&old)?;
            let result = change(&mut state);
            let mut new = record::encode(&Stored { state })?;
            if new == old.trim_ascii_end() {
                return Ok(result);
            }
            if new.len().max(old.len()) <= PAGE {
                // Padding instead of truncating makes it one write.
                new.resize(new.len().max(old.len()), b' ');
                files::write_all_at(&file, &new, 0)?;
            } else {
                files::write_atomic(path, &new)?;
            }
            Ok(result)
        })
        .with_context(|| format!("cannot update {}", path.display()))
    }

    fn file<T: State>(&self) -> PathBuf {
        self.dir.join(format!("{}.json", T::NAME))
    }

    fn with_lock<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        if self.locked.get() {
            return work();
        }
        let handle = self.handle()?;
        // One full wait is enough: a call has many states to update, and must still answer on time.
        let patience = if self.stuck.get() { Duration::ZERO } else { LOCK_PATIENCE };
        files::lock(handle, patience).inspect_err(|_| self.stuck.set(true))?;
        self.locked.set(true);
        let _held = Held { folder: self, handle };
        work()
    }

    fn handle(&self) -> io::Result<&File> {
        if let Some(handle) = self.handle.get() {
            return Ok(handle);
        }
        let handle = files::open_private_dir(&self.dir)?;
        Ok(self.handle.get_or_init(|| handle))
    }
}

/// Lets the lock go, even when a check panics.
struct Held<'a> {
    folder: &'a StateFolder,
    handle: &'a File,
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.folder.locked.set(false);
        let _ = self.handle.unlock();
    }
}

fn parent(dirs: &Dirs) -> PathBuf {
    dirs.state.join("sessions")
}

/// Reads a file that nearly always fits in a page, and then takes one system call.
fn read_all(file: &File) -> io::Result<Vec<u8>> {
    let mut content = vec![0; PAGE];
    let count = files::read_at(file, &mut content, 0)?;
    content.truncate(count);
    if count == PAGE {
        content.resize((file.metadata()?.len() as usize).max(PAGE), 0);
        files::read_exact_at(file, &mut content[PAGE..], PAGE as u64)?;
    }
    Ok(content)
}

/// A damaged file starts afresh: this state only ever makes hookwright quieter or more lenient.
fn decode<T: State>(content: &[u8]) -> Result<T> {
    if content.is_empty() {
        return Ok(T::default());
    }
    match record::decode(content) {
        Ok(Stored { state }) => Ok(state),
        Err(Unreadable::Damaged(_)) => Ok(T::default()),
        Err(newer) => Err(newer).with_context(|| format!("cannot read the {} state", T::NAME)),
    }
}
