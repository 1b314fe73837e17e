//! Records that wait for the store: it was locked, or they were not worth opening it for.
//!
//! A record is applied exactly once. Whoever merges the spool holds its lock, notes in the same
//! transaction how much it took, and then empties the file. If it is killed in between, the next
//! one finds that note and skips as much.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::memory::lesson::Record;
use crate::{clock, files};

/// Tells one stretch of the spool from any other.
#[derive(Clone, Copy, PartialEq)]
pub struct Mark {
    pub length: i64,
    pub hash: i64,
}

impl Mark {
    fn of(content: &[u8]) -> Self {
        Self { length: content.len() as i64, hash: xxh3_64(content) as i64 }
    }
}

/// The time and process make each line unlike any before it, which a [`Mark`] relies on.
#[derive(Serialize, Deserialize)]
struct Line<R> {
    at: u64,
    process: u32,
    records: R,
}

pub fn append(path: &Path, records: &[Record]) -> io::Result<()> {
    let mut line = serde_json::to_vec(&Line { at: clock::now_ms(), process: std::process::id(), records })?;
    line.push(b'\n');
    files::append_lines(path, &line).map(drop)
}

/// The spool's contents, locked against new lines.
pub struct Batch {
    file: File,
    content: Vec<u8>,
}

impl Batch {
    /// `None` if nothing waits, or if the spool is busy: it will keep.
    pub fn take(path: &Path) -> Option<Self> {
        path.metadata().ok().filter(|metadata| metadata.len() > 0)?;
        let mut file = OpenOptions::new().read(true).write(true).open(path).ok()?;
        files::lock(&file, Duration::from_millis(10)).ok()?;
        let mut content = Vec::new();
        file.read_to_end(&mut content).ok()?;
        Some(Self { file, content })
    }

    /// The records after those that `merged` marks. Half a line, left by a full disk, is skipped.
    pub fn records(&self, merged: Option<Mark>) -> Vec<Record> {
        let done =
            merged.and_then(|mark| self.content.get(..mark.length as usize).filter(|start| Mark::of(start) == mark));
        let lines = self.content[done.map_or(0, <[u8]>::len)..].split(|&byte| byte == b'\n');
        lines
            .filter_map(|line| serde_json::from_slice::<Line<Vec<Record>>>(line).ok())
            .flat_map(|line| line.records)
            .collect()
    }

    pub fn mark(&self) -> Mark {
        Mark::of(&self.content)
    }

    pub fn clear(self) -> io::Result<()> {
        self.file.set_len(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::lesson::Id;

    #[test]
    fn what_was_merged_before_a_kill_is_not_merged_again() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("spool");
        let [first, second] = [1, 2].map(|id| [Record::Shown { id: Id(id) }]);
        append(&path, &first).unwrap();
        let merged = Batch::take(&path).unwrap().mark();
        append(&path, &second).unwrap();

        let batch = Batch::take(&path).unwrap();
        assert_eq!(batch.records(Some(merged)), second);
        assert_eq!(batch.records(None), [first, second].concat());
    }
}
