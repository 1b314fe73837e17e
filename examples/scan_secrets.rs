//! Runs the secret scanner over folders, to measure its false findings. `docs/secrets.md` has the command.
//!
//! Prints `FILE:LINE: KIND` for each finding, then the totals.

use std::time::{Duration, Instant};
use std::{env, fs};

use hookwright::secrets;
use walkdir::WalkDir;

fn main() -> anyhow::Result<()> {
    let (mut files, mut bytes, mut findings, mut spent) = (0, 0, 0, Duration::ZERO);
    for entry in env::args_os().skip(1).flat_map(WalkDir::new) {
        let entry = entry?;
        if !entry.file_type().is_file() || secrets::is_lock_file(entry.path()) {
            continue;
        }
        let Ok(text) = String::from_utf8(fs::read(entry.path())?) else { continue };
        let started = Instant::now();
        let found = secrets::scan(&text);
        spent += started.elapsed();
        for secret in &found {
            println!("{}:{}: {}", entry.path().display(), secret.line, secret.kind);
        }
        (files, bytes, findings) = (files + 1, bytes + text.len(), findings + found.len());
    }
    println!("{findings} findings in {files} text files ({} MB, scanned in {spent:.1?})", bytes / 1_000_000);
    Ok(())
}
