//! Where lessons are kept: one SQLite file for all projects and clients.
//!
//! Opening it costs as much as the rest of a call, so two small files stand in front of it. The
//! [`filter`] answers most lookups, and the [`spool`] takes the writes that cannot or need not
//! happen now. The hook never waits for a lock for longer than [`HOOK_PATIENCE`].

mod database;
mod filter;
mod spool;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, Params, TransactionBehavior, params};

pub use filter::Key;
use filter::{Bucket, Filter};

use super::lesson::{Id, Lesson, PROVEN_AFTER, Record};
use crate::records::faults;
use crate::sys::dirs::Dirs;
use crate::sys::files;

const HOOK_PATIENCE: Duration = Duration::from_millis(30);
const COMMAND_PATIENCE: Duration = Duration::from_secs(10);

const DATABASE: &str = "lessons.db";
const FILTER: &str = "filter.v1";
const SPOOL: &str = "spool.v1";

/// Bounds the backlog that one hook takes on.
const MOST_MERGED: usize = 200;

/// Bounds what one lookup reads, however many lessons qualify.
const MOST_FOUND: u32 = 32;

/// The folder of everything that the memory keeps for good.
pub fn folder(dirs: &Dirs) -> PathBuf {
    dirs.data.join("memory")
}

/// The lessons. Nothing is opened until it is needed.
pub struct Store {
    /// `None` for a store that lives only in this process.
    folder: Option<PathBuf>,
    is_hook: bool,
    patience: Cell<Duration>,
    filter: OnceCell<Option<Filter>>,
    connection: RefCell<Option<Connection>>,
}

/// The state of the store, for `doctor`.
#[derive(Debug)]
pub struct Health {
    pub path: PathBuf,
    pub lessons: u64,
    /// Why it cannot be used, if it cannot.
    pub problem: Option<String>,
    /// Damaged stores that were set aside.
    pub set_aside: Vec<PathBuf>,
}

impl Store {
    /// The store as a hook uses it: it would rather spool than wait.
    pub fn for_hook(dirs: &Dirs) -> Self {
        Self::at(Some(folder(dirs)), true)
    }

    /// The store as a subcommand uses it.
    pub fn for_command(dirs: &Dirs) -> Self {
        Self::at(Some(folder(dirs)), false)
    }

    /// An empty store that touches no file.
    pub fn in_memory() -> Self {
        Self::at(None, false)
    }

    fn at(folder: Option<PathBuf>, is_hook: bool) -> Self {
        let patience = Cell::new(if is_hook { HOOK_PATIENCE } else { COMMAND_PATIENCE });
        Self { folder, is_hook, patience, filter: OnceCell::new(), connection: RefCell::new(None) }
    }

    /// The SQLite file.
    pub fn path(&self) -> PathBuf {
        self.file(DATABASE).unwrap_or_default()
    }

    fn file(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(name))
    }

    fn is_absent(&self) -> bool {
        self.connection.borrow().is_none() && self.folder.is_some() && !self.path().exists()
    }

    /// The lessons on any of `topics` that are not retired, in `project` or on the machine.
    pub fn active_lessons(&self, topics: &[String], project: &str) -> Result<Vec<Lesson>> {
        let mut keys: Vec<_> =
            topics.iter().flat_map(|topic| [Key::new(topic, Some(project)), Key::new(topic, None)]).collect();
        // A subcommand has the store open anyway.
        if let Some(path) = self.file(FILTER).filter(|_| self.is_hook) {
            let filter = self.filter.get_or_init(|| Filter::open(&path).ok());
            keys = filter.as_ref().map(|filter| filter.select(&keys)).transpose()?.unwrap_or_default();
        }
        let mut lessons = Vec::new();
        for key in keys {
            lessons.extend(self.select("WHERE key = ?1 LIMIT ?2", params![key.0, MOST_FOUND])?);
        }
        Ok(lessons)
    }

    /// The lesson `id`, then others that have a fix for the error with this signature.
    pub fn alike(&self, id: Id, signature: &str) -> Result<Vec<Lesson>> {
        let mut lessons = self.select("WHERE id = ?1", [id.0])?;
        let others = params![Id::of(&[signature]).0, id.0, MOST_FOUND];
        lessons.extend(self.select("WHERE signature = ?1 AND id != ?2 LIMIT ?3", others)?);
        Ok(lessons)
    }

    /// The standing lessons of `project` and the machine that have a correction or a fix, best proven first.
    pub fn with_remedies(&self, project: &str) -> Result<Vec<Lesson>> {
        let query = "WHERE project IS ?1 AND proof NOT NULL ORDER BY proof DESC LIMIT ?2";
        let mut lessons = self.select(query, params![project, MOST_FOUND])?;
        lessons.extend(self.select(query, params![None::<&str>, MOST_FOUND])?);
        lessons.retain(|lesson| proof(lesson).is_some());
        lessons.sort_by_key(|lesson| std::cmp::Reverse(proof(lesson)));
        Ok(lessons)
    }

    /// Every lesson that is listed in `project`, or in any project if that is `None`.
    pub fn all(&self, project: Option<&str>) -> Result<Vec<Lesson>> {
        self.catch_up();
        self.select("WHERE ?1 IS NULL OR project IS NULL OR project = ?1", [project])
    }

    /// The lessons with ids from `first` to `last`, up to a few.
    pub fn between(&self, first: Id, last: Id) -> Result<Vec<Lesson>> {
        self.select("WHERE id BETWEEN ?1 AND ?2 LIMIT ?3", params![first.0, last.0, MOST_FOUND])
    }

    /// Applies `records` now if it can, and otherwise leaves them in the spool.
    pub fn commit(&self, records: &[Record]) -> Result<()> {
        self.write(|writer| writer.apply(records)).or_else(|error| {
            self.defer(records)?;
            if database::is_busy(&error) { Ok(()) } else { Err(error) }
        })
    }

    /// Leaves `records` for the next writer.
    pub fn defer(&self, records: &[Record]) -> Result<()> {
        match self.file(SPOOL) {
            Some(path) => spool::add(&path, records).with_context(|| format!("cannot write {}", path.display())),
            None => self.write(|writer| writer.apply(records)),
        }
    }

    /// Merges the spool and rebuilds a lost filter, if either is needed. An error is dropped here, because the caller's
    /// next use of the store meets it again if it matters.
    pub fn catch_up(&self) {
        let lacks_filter = self.file(FILTER).is_some_and(|filter| !filter.exists()) && !self.is_absent();
        if lacks_filter || !self.waiting().is_empty() {
            let _ = self.write(|_| Ok(()));
        }
    }

    /// Runs `work` in one transaction, after whatever waits in the spool.
    pub fn write<T>(&self, mut work: impl FnMut(&mut Writer) -> Result<T>) -> Result<T> {
        self.with_connection(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut writer = Writer { connection: &transaction, buckets: BTreeSet::new() };
            let waiting = self.waiting();
            let merged = writer.merge(&waiting, if self.is_hook { MOST_MERGED } else { usize::MAX })?;
            let result = work(&mut writer)?;
            if let Some(path) = self.file(FILTER) {
                writer.update_filter(&path)?;
            }
            transaction.commit()?;
            for file in merged {
                // The next writer may have got there first, and will try again if not.
                let _ = std::fs::remove_file(file);
            }
            database::trim_log(connection, &self.path());
            Ok(result)
        })
    }

    fn waiting(&self) -> Vec<PathBuf> {
        self.file(SPOOL).map(|folder| spool::waiting(&folder)).unwrap_or_default()
    }

    /// Checks the store without changing it.
    pub fn health(&self) -> Health {
        let is_aside = |path: &PathBuf| {
            let name = path.to_string_lossy();
            name.contains(database::DAMAGED) && name.ends_with(|c: char| c.is_ascii_digit())
        };
        let set_aside = self.folder.iter().flat_map(|folder| files::entries(folder)).filter(is_aside).collect();
        let examine = || -> Result<(u64, Option<String>)> {
            database::wait_at_most(Duration::from_secs(1));
            let connection = database::open(&self.path())?;
            let count: i64 = connection.query_row("SELECT count(*) FROM lessons", [], |row| row.get(0))?;
            Ok((count as u64, database::check(&connection)?))
        };
        let (lessons, problem) = if self.is_absent() { Ok((0, None)) } else { examine() }
            .unwrap_or_else(|error| (0, Some(format!("{error:#}"))));
        Health { path: self.path(), lessons, problem, set_aside }
    }

    fn select(&self, clauses: &str, values: impl Params + Copy) -> Result<Vec<Lesson>> {
        if self.is_absent() {
            return Ok(Vec::new());
        }
        match self.with_connection(|connection| select(connection, clauses, values)) {
            // A hint is not worth waiting for, and a busy store is not a broken one.
            Err(error) if self.is_hook && database::is_busy(&error) => Ok(Vec::new()),
            found => found,
        }
    }

    /// Runs `work`. If the store turns out to be damaged, sets it aside and runs `work` on a new one.
    fn with_connection<T>(&self, mut work: impl FnMut(&mut Connection) -> Result<T>) -> Result<T> {
        let path = self.path();
        let mut attempt = || {
            database::wait_at_most(self.patience.get());
            let mut slot = self.connection.borrow_mut();
            let connection = match (slot.take(), &self.folder) {
                (Some(connection), _) => connection,
                (None, Some(_)) => database::open(&path)?,
                (None, None) => database::open_in_memory()?,
            };
            work(slot.insert(connection))
        };
        let result = match attempt() {
            Err(error) if database::is_damage(&error) => {
                self.connection.take();
                if let Some(aside) = database::set_aside(&path)? {
                    faults::note("memory", format!("{error}; the store is kept as {}", aside.display()));
                    // The next writer builds a new one.
                    let _ = self.file(FILTER).map(std::fs::remove_file);
                }
                attempt()
            }
            // After one full wait, later uses give up at once, so that the hook still answers in time.
            Err(error) if database::is_busy(&error) => {
                self.patience.set(Duration::ZERO);
                Err(error)
            }
            result => result,
        };
        result.with_context(|| format!("cannot use the store {}", path.display()))
    }
}

/// The store, inside a transaction.
pub struct Writer<'a> {
    connection: &'a Connection,
    /// The filter's buckets that may be out of date.
    buckets: BTreeSet<Bucket>,
}

impl Writer<'_> {
    pub fn apply(&mut self, records: &[Record]) -> Result<()> {
        for record in records {
            let old = self.read_for_update(record.id())?;
            let Some(lesson) = record.apply(old) else { continue };
            self.buckets.extend(lesson.key().map(Key::bucket));
            let is_remedied = !lesson.fixes.is_empty() || !lesson.unfit_fixes.is_empty() || lesson.correction.is_some();
            let row = params![
                lesson.id.0,
                lesson.project.as_ref().filter(|_| !lesson.global),
                lesson.key().map(|key| key.0),
                is_remedied.then(|| Id::of(&[&lesson.signature]).0),
                proof(&lesson),
                serde_json::to_string(&lesson)?,
            ];
            self.connection.execute("REPLACE INTO lessons VALUES (?1, ?2, ?3, ?4, ?5, ?6)", row)?;
        }
        Ok(())
    }

    /// Deletes a lesson, and overwrites the space that it took.
    pub fn forget(&mut self, id: Id) -> Result<()> {
        self.read_for_update(id)?;
        self.connection.execute_batch("PRAGMA secure_delete = ON")?;
        self.connection.execute("DELETE FROM lessons WHERE id = ?1", [id.0])?;
        Ok(())
    }

    /// True the first time that the thing named `source` is imported.
    pub fn first_import(&mut self, source: &str) -> Result<bool> {
        let id = xxhash_rust::xxh3::xxh3_64(source.as_bytes()) as i64;
        Ok(self.connection.execute("INSERT OR IGNORE INTO imported VALUES (?1)", [id])? == 1)
    }

    /// Reads a lesson that is about to change, and marks its bucket of the filter as out of date.
    fn read_for_update(&mut self, id: Id) -> Result<Option<Lesson>> {
        let lesson = select(self.connection, "WHERE id = ?1", [id.0])?.pop();
        self.buckets.extend(lesson.as_ref().and_then(Lesson::key).map(Key::bucket));
        Ok(lesson)
    }

    /// Applies the first `most` of the spool's files, unless that was done before, and returns them.
    fn merge<'f>(&mut self, waiting: &'f [PathBuf], most: usize) -> Result<&'f [PathBuf]> {
        if waiting.is_empty() {
            return Ok(waiting);
        }
        let names: Vec<_> = waiting.iter().map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
        let forget_deleted = "DELETE FROM merged WHERE name NOT IN (SELECT value FROM json_each(?1))";
        self.connection.execute(forget_deleted, [serde_json::to_string(&names)?])?;
        for (file, name) in waiting.iter().zip(&names).take(most) {
            if self.connection.execute("INSERT OR IGNORE INTO merged VALUES (?1)", [name])? == 1 {
                self.apply(&spool::read(file)?)?;
            }
        }
        Ok(&waiting[..most.min(waiting.len())])
    }

    fn update_filter(&self, path: &Path) -> Result<()> {
        let filter = match Filter::open_for_writing(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Filter::build(path, &self.keys(0..=i64::MAX, -1)?)?);
            }
            opened => opened?,
        };
        for &bucket in &self.buckets {
            filter.put(bucket, &self.keys(bucket.keys(), filter::SLOTS as i64)?)?;
        }
        Ok(())
    }

    fn keys(&self, range: std::ops::RangeInclusive<i64>, limit: i64) -> Result<Vec<Key>> {
        let query = "SELECT DISTINCT key FROM lessons WHERE key BETWEEN ?1 AND ?2 ORDER BY key LIMIT ?3";
        let mut statement = self.connection.prepare(query)?;
        let keys = statement.query_map([*range.start(), *range.end(), limit], |row| row.get(0).map(Key))?;
        Ok(keys.collect::<Result<_, _>>()?)
    }
}

/// A row that cannot be read is skipped, so that it does not take the others with it.
fn select(connection: &Connection, clauses: &str, values: impl Params) -> Result<Vec<Lesson>> {
    let mut statement = connection.prepare(&format!("SELECT lesson FROM lessons {clauses}"))?;
    let mut rows = statement.query(values)?;
    let mut lessons = Vec::new();
    while let Some(row) = rows.next()? {
        let lesson = row.get_ref(0)?.as_str().ok().and_then(|json| serde_json::from_str::<Lesson>(json).ok());
        lessons.extend(lesson.map(Lesson::reviewed));
    }
    Ok(lessons)
}

/// How well the remedy of a standing lesson is proven: the times that its best fix worked. A person's correction counts
/// as proof.
fn proof(lesson: &Lesson) -> Option<u32> {
    lesson.standing()?;
    let fixes = lesson.fixes.iter().filter(|fix| !fix.lapsed).map(|fix| fix.worked);
    fixes.chain(lesson.correction.is_some().then_some(PROVEN_AFTER)).max()
}
