//! `learn import` and `learn backtest`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressIterator, ProgressStyle};
use serde_json::json;
use walkdir::WalkDir;

use crate::check::Environment;
use crate::cli::output::{self, Tone, paint};
use crate::clients::{self, Transcript, TranscriptReader};
use crate::memory::history::{self, Importer, Score};
use crate::memory::terraphim;
use crate::text::{self, counted};

#[derive(Debug, clap::Args)]
pub struct Import {
    /// Transcripts (.jsonl), terraphim learnings (.md), or folders of them; by default, wherever those tools keep them
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Args)]
pub struct Backtest {
    #[arg(value_name = "PATH")]
    #[arg(help = format!("Transcripts, or folders of them; by default, all of {}'s", readable_clients()))]
    paths: Vec<PathBuf>,
    /// List each false alarm and wrong fix
    #[arg(long)]
    show: bool,
    /// Print JSON, with every warning and offered fix
    #[arg(long)]
    json: bool,
}

impl Import {
    pub fn run(&self, env: &Environment) -> Result<()> {
        let usual = terraphim::folders(&env.dirs, &env.workspace);
        let transcripts = transcripts(&self.paths)?;
        let learnings = find(if self.paths.is_empty() { &usual } else { &self.paths }, "md")?;

        let mut importer = Importer::new(&env.dirs);
        importer.imported.files = transcripts.len() + learnings.len();
        for file in transcripts.iter().progress_with(bar(transcripts.len())) {
            let Transcript { events, bad_lines } = file.read();
            importer.imported.bad_records += bad_lines;
            importer.session(&events)?;
        }
        for file in learnings.iter().progress_with(bar(learnings.len())) {
            terraphim::import(&mut importer, file)?;
        }
        let imported = importer.finish()?;

        if self.json {
            return output::json(&imported);
        }
        if imported.files == 0 {
            println!("Found no {} transcripts or terraphim learnings to import.", readable_clients());
            return Ok(());
        }
        let fixes = format!("{} {}", imported.fixes, if imported.fixes == 1 { "fix" } else { "fixes" });
        let [failures, corrections] =
            [counted(imported.failures, "failure"), counted(imported.corrections, "correction")];
        println!("Imported {failures}, {fixes} and {corrections} from {}.", counted(imported.files, "file"));
        println!(
            "Skipped {} already known and {}.",
            imported.already_known,
            counted(imported.bad_records, "bad record")
        );
        Ok(())
    }
}

impl Backtest {
    pub fn run(&self, env: &Environment) -> Result<()> {
        let files = transcripts(&self.paths)?;
        let mut backtest = history::Backtest::new(&env.dirs);
        let mut bad_records = 0;
        for file in files.iter().progress_with(bar(files.len())) {
            let Transcript { events, bad_lines } = file.read();
            bad_records += bad_lines;
            backtest.session(&events)?;
        }
        let history::Backtest { scores, total, warnings, fixes, .. } = backtest;

        if self.json {
            let report = json!({"files": files.len(), "bad_records": bad_records, "total": total, "projects": scores, "warnings": warnings, "fixes": fixes});
            return output::json(&report);
        }
        if total.commands == 0 {
            println!("Found no commands in {} to replay.", counted(files.len(), "transcript"));
            return Ok(());
        }
        println!("Replayed {}, skipping {}.\n", counted(files.len(), "transcript"), counted(bad_records, "bad record"));
        println!(
            "{}",
            paint(Tone::BOLD, "commands  failures  repeats caught  false alarms  fixes offered  right  wrong  project")
        );
        scores.iter().for_each(|(project, score)| print_score(score, &text::printable(project)));
        print_score(&total, "all");
        for warning in warnings.iter().filter(|warning| self.show && warning.failed == Some(false)) {
            println!("\n{} {}\n{}", paint(Tone::WARN, "False alarm:"), text::printable(&warning.command), warning.text);
        }
        for fix in fixes.iter().filter(|fix| self.show && fix.right == Some(false)) {
            println!("\n{} {}\n{}", paint(Tone::WARN, "Wrong fix:"), text::printable(&fix.command), fix.text);
        }
        Ok(())
    }
}

fn print_score(score: &Score, name: &str) {
    let caught = format!("{} of {}", score.repeats_caught, score.repeats);
    let false_alarms = format!("{} of {}", score.false_alarms, score.warnings);
    let fixes = format!("{:>13}  {:>5}  {:>5}", score.fixes_offered, score.fixes_right, score.fixes_wrong);
    println!("{:>8}  {:>8}  {caught:>14}  {false_alarms:>12}  {fixes}  {name}", score.commands, score.failures);
}

/// The titles of the clients whose transcripts can be read.
pub fn readable_clients() -> String {
    output::client_list(|client| client.transcripts.as_ref().map(|_| client.title), "and")
}

struct TranscriptFile {
    path: PathBuf,
    reader: &'static TranscriptReader,
}

impl TranscriptFile {
    /// A file that cannot be read counts as one bad record.
    fn read(&self) -> Transcript {
        (self.reader.read)(&self.path).unwrap_or(Transcript { events: Vec::new(), bad_lines: 1 })
    }
}

/// The transcripts under `paths`, or else all that the clients have kept, oldest first.
fn transcripts(paths: &[PathBuf]) -> Result<Vec<TranscriptFile>> {
    for path in paths {
        ensure!(path.exists(), "there is no {}", path.display());
    }
    let mut files = Vec::new();
    for reader in clients::ALL.iter().filter_map(|client| client.transcripts.as_ref()) {
        let usual = [(reader.folder)()];
        let found = find(if paths.is_empty() { &usual } else { paths }, "jsonl")?;
        files.extend(found.into_iter().map(|path| TranscriptFile { path, reader }));
    }
    // terraphim keeps recorded command sequences beside its learnings.
    files.retain(|file| !file.path.ends_with("procedures.jsonl"));
    files.sort_by_cached_key(|file| (file.reader.start_time)(&file.path));
    Ok(files)
}

fn find(paths: &[PathBuf], extension: &str) -> Result<Vec<PathBuf>> {
    let entries =
        paths.iter().flat_map(|path| WalkDir::new(path).into_iter().flatten()).map(walkdir::DirEntry::into_path);
    let wanted = entries
        .filter(|path| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) && path.is_file());
    let mut files = wanted.map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
    files.sort();
    files.dedup();
    Ok(files)
}

/// Drawn on stderr, and only if that is a terminal.
fn bar(files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(files as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}
