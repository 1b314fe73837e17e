//! `review`.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::output::{self, Tone, paint};
use crate::check::Environment;
use crate::gates::TestResult;
use crate::sys::clock;
use crate::text::{self, counted, printable};
use crate::trace::review::{File, FileChange, Gate, GateOutcome, Loss, Records, Refusal, Review, Tests, Turn};
use crate::trace::{self, Decided};

/// A turn shows this many ordinary files. Tests and settings are always shown.
const MAX_FILES: usize = 40;
const MAX_NAMES: usize = 5;
/// As `git log --oneline` shows a commit.
const SHORT_ID: usize = 7;
const SUBJECT_WIDTH: usize = 120;

const NO_JOURNAL: &str = "the journal has no log of this run: it is too old, or the journal was off";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A run's id, or the start of one [default: this worktree's latest]
    run: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print only the run's own changes, as a patch for `git apply`
    #[arg(long)]
    patch: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let Environment { dirs, workspace, .. } = &Environment::here()?;
    let run = match &args.run {
        Some(id) => trace::find(dirs, workspace, Some(id))?,
        None => trace::latest_in_worktree(dirs, workspace)?,
    };
    let records = Records::open(dirs, workspace, &run)?;
    ensure!(!args.patch || records.has_journal(), "there is no patch, because {NO_JOURNAL}");
    match (args.patch, args.json) {
        (true, true) => {
            let mut files = Vec::new();
            records.each_diff(|diff| files.push(diff))?;
            output::json(&serde_json::json!({"run": run.id, "files": files}))?;
        }
        (true, false) => print_patch(&records)?,
        (false, true) => output::json(&records.review()?)?,
        (false, false) => {
            let review = records.review()?;
            print_review(&review, &workspace.display(Path::new(&review.worktree)));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// What is left out goes to stderr, so that stdout can be applied as it is.
fn print_patch(records: &Records<'_>) -> Result<()> {
    records.each_diff(|diff| {
        let name = printable(&diff.file.path);
        if diff.file.reverted {
            return eprintln!("{name}: a change that has been undone is left out");
        }
        if diff.file.unsure {
            return eprintln!("{name}: a change that someone else may have made is left out");
        }
        if io::stdout().is_terminal() {
            diff.patch.lines().for_each(|line| println!("{}", output::diff_line(line)));
        } else {
            print!("{}", diff.patch);
        }
        if let Some(note) = &diff.note {
            eprintln!("{name}: {}", printable(note));
        }
    })
}

fn print_review(Review { run, has_journal, turns, .. }: &Review, worktree: &str) {
    let [first, last] =
        [&run.first, &run.last].map(|it| clock::local(it.as_deref().unwrap_or_default(), "%Y-%m-%d %H:%M"));
    let title = format!("Run {}  {}  in {worktree}", run.id, run.clients.join(","));
    println!("{}", paint(Tone::BOLD, printable(&title)));
    println!("{} from {first} to {last}.", counted(turns.len(), "turn"));
    for (number, turn) in (1..).zip(turns) {
        println!("\n{}  {}", paint(Tone::BOLD, format!("Turn {number}")), clock::local(&turn.time, "%a %H:%M"));
        print_turn(turn);
    }
    if !has_journal {
        println!("\nOnly the files that file tools wrote are listed, and no commits, because {NO_JOURNAL}.");
    } else if turns.iter().flat_map(|turn| &turn.files).any(|file| !file.reverted) {
        let id = printable(&run.id);
        println!(
            "\n`hookwright review {id} --patch` shows the changes; `hookwright undo --session {id}` reverts them."
        );
    }
    super::trace::mention_torn(run.torn);
}

fn print_turn(turn: &Turn) {
    let words = |said: &Option<String>| said.iter().flat_map(|it| it.lines()).map(|it| printable(it).into()).collect();
    section("Prompt", words(&turn.prompt));
    let (checks, ordinary): (Vec<_>, Vec<_>) = turn.files.iter().partition(|file| file.purpose.is_some());
    let more = ordinary.len().checked_sub(MAX_FILES).filter(|more| *more > 0);
    let more = more.map(|more| format!("and {more} more, which --json lists"));
    section("Files", checks.into_iter().chain(ordinary.into_iter().take(MAX_FILES)).map(file).chain(more).collect());
    let short = |id: &str| printable(text::head(id, SHORT_ID)).into_owned();
    section("Commits", turn.commits.iter().map(|it| format!("{}  {}", short(&it.id), subject(&it.subject))).collect());
    section("Pushed", turn.pushes.iter().map(|it| format!("{}  {}", short(&it.commit), subject(&it.branch))).collect());
    section("Tests", turn.tests.iter().map(tests).collect());
    section("Lost", turn.losses.iter().flat_map(loss).collect());
    section("Refused", turn.refusals.iter().flat_map(refusal).collect());
    section("Gate", turn.gates.iter().map(gate).collect());
    section("Caveat", turn.caveats.iter().map(|it| paint(Tone::WARN, printable(it))).collect());
    section("Said", words(&turn.message));
}

/// Prints `lines`, which are safe to print, with `label` beside the first.
fn section(label: &str, lines: Vec<String>) {
    for (index, line) in lines.iter().filter(|line| !line.is_empty()).enumerate() {
        println!("  {}  {line}", paint(Tone::DIM, format!("{:<7}", if index == 0 { label } else { "" })));
    }
}

fn file(file: &File) -> String {
    let change = match file.change {
        FileChange::Created => "created",
        FileChange::Changed => "changed",
        FileChange::Deleted => "deleted",
        FileChange::Moved => "moved  ",
    };
    let counts = file.added.zip(file.removed).map(|(added, removed)| format!("  +{added} -{removed}"));
    let marks = file.purpose.map(|purpose| purpose.name()).into_iter().chain(file.unsure.then_some("unsure"));
    let marks = marks.chain(file.reverted.then_some("undone"));
    let marks: String = marks.map(mark).collect();
    format!("{change}  {}{}{marks}", printable(&file.path), counts.unwrap_or_default())
}

fn tests(tests: &Tests) -> String {
    let result = match tests.result {
        TestResult::Passed => paint(Tone::GOOD, "passed "),
        TestResult::Failed => paint(Tone::BAD, "failed "),
        TestResult::Unknown => paint(Tone::WARN, "unknown"),
    };
    let mut line = if tests.by_gate { "the stop gate's run".to_owned() } else { subject(&tests.command) };
    if tests.runs > 1 {
        line += &format!("  (the last of {} runs; {} failed)", tests.runs, tests.failed_runs);
    }
    if !tests.failing.is_empty() {
        line += &format!(": {}", printable(&text::some_of(&tests.failing)));
    }
    format!("{result}  {line}")
}

fn loss(loss: &Loss) -> Vec<String> {
    let mut names: Vec<String> = loss.contents.iter().take(MAX_NAMES).cloned().collect();
    names.extend((loss.count > names.len()).then(|| format!("and {} more", loss.count - names.len())));
    let remedy = match &loss.id {
        Some(id) if loss.is_kept => format!("hookwright undo {id}"),
        Some(id) => format!("the snapshot {id} is no longer kept"),
        None => "it cannot be undone".to_owned(),
    };
    let mut details = vec![if names.is_empty() { remedy } else { format!("{}: {remedy}", names.join(", ")) }];
    if loss.id.is_some() && !loss.not_restorable.is_empty() {
        details.push(format!("there is no copy of {}", text::some_of(&loss.not_restorable)));
    }
    let heading = subject(&loss.subject) + &if loss.unsure { mark("unsure") } else { String::new() };
    std::iter::once(heading).chain(details.iter().map(|detail| format!("  {}", printable(detail)))).collect()
}

fn refusal(refusal: &Refusal) -> [String; 2] {
    let mut detail = if refusal.decision == Decided::Ask { "asked, and never ran" } else { "denied" }.to_owned();
    if !refusal.rules.is_empty() {
        detail += &format!(" ({})", refusal.rules.join(", "));
    }
    detail.extend(refusal.allow_id.as_ref().map(|id| format!(": hookwright allow {id}")));
    [subject(&refusal.subject), format!("  {}", printable(&detail))]
}

fn gate(gate: &Gate) -> String {
    let outcome = match gate.outcome {
        GateOutcome::Blocked => paint(Tone::WARN, "sent the agent back"),
        GateOutcome::LetGo => paint(Tone::BAD, "let go with the work not done"),
        GateOutcome::NotDone => paint(Tone::BAD, "the agent said that the work is not done"),
        GateOutcome::NotEnforced => paint(Tone::BAD, "would have sent the agent back, but for observe mode or a pause"),
    };
    format!("{outcome}: {}", printable(&gate.failures))
}

fn mark(word: &str) -> String {
    paint(Tone::WARN, format!("  [{word}]"))
}

fn subject(text: &str) -> String {
    printable(&text::clip(text.trim(), SUBJECT_WIDTH)).into_owned()
}
