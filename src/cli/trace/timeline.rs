//! `trace [RUN]`: a run, line by line.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::time::Duration;

use anyhow::Result;

use super::RunSelection;
use crate::check::Environment;
use crate::cli::output::{Tone, paint};
use crate::sys::clock;
use crate::text::{self, printable};
use crate::trace::{Decided, Filter, Line, Question, Reader, Run};

/// How much of a message the plain timeline shows.
const BRIEF_LINES: usize = 3;
const BRIEF_WIDTH: usize = 160;

const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Why was the agent kept from stopping? For a call that was blocked, see --refused
    #[arg(long, help_heading = "Questions")]
    why_blocked: bool,
    /// What was refused?
    #[arg(long, help_heading = "Questions")]
    refused: bool,
    /// What context did the agent get?
    #[arg(long, help_heading = "Questions")]
    context: bool,
    /// Which lint errors were found?
    #[arg(long, help_heading = "Questions")]
    lint: bool,
    /// Read all of this project's runs, not only the latest
    #[arg(long, conflicts_with_all = ["run", "file", "follow"])]
    all: bool,
    /// Keep printing lines as they are written
    #[arg(long, short)]
    follow: bool,
    /// Show routine lines too, and messages in full
    #[arg(long, short)]
    verbose: bool,
    /// Print the raw lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: RunSelection,
}

pub fn run(args: &Args, env: &Environment) -> Result<()> {
    let asked = [
        (args.why_blocked, Question::WhyBlocked),
        (args.refused, Question::Refused),
        (args.context, Question::Context),
        (args.lint, Question::Lint),
    ];
    let questions = asked.into_iter().filter_map(|(asked, question)| asked.then_some(question)).collect();
    let filter = Filter { questions, ..args.selection.filters.to_filter() };
    let mut printer =
        Printer { out: BufWriter::new(io::stdout().lock()), args, env, filter: &filter, day: None, shown: 0 };
    let mut torn = 0;
    let mut checks = BTreeSet::new();
    for run in args.selection.runs(env, args.all)? {
        printer.day = None;
        let mut reader = Reader::open(&run.file)?;
        if args.follow {
            return printer.follow(&run, &mut reader);
        }
        torn += reader.finish(&mut |line, json| {
            if !filter.checks.is_empty() {
                checks.insert(line.meta.hook.text().into_owned());
            }
            printer.print(&run, line, json)
        })?;
    }
    if printer.shown == 0 && !args.json {
        let hint = if args.all || args.selection.file.is_some() { "" } else { " in this run; --all reads every run" };
        writeln!(printer.out, "Nothing matches{hint}.")?;
        if args.why_blocked && !args.refused {
            writeln!(printer.out, "--why-blocked shows refused stops. For calls that were blocked, use --refused.")?;
        }
        for typed in filter.checks.iter().filter(|typed| !checks.contains(&typed.to_ascii_lowercase())) {
            let known = || checks.iter().map(String::as_str);
            if let Some(check) =
                text::suggest(typed, known()).or_else(|| known().find(|it| it.contains(typed.as_str())))
            {
                writeln!(printer.out, "Did you mean `--check {}`?", printable(check))?;
            }
        }
    }
    printer.out.flush()?;
    super::mention_torn(torn);
    Ok(())
}

struct Printer<'a> {
    out: BufWriter<StdoutLock<'static>>,
    args: &'a Args,
    env: &'a Environment,
    filter: &'a Filter,
    /// The day in the last heading of this run.
    day: Option<String>,
    shown: u64,
}

impl Printer<'_> {
    /// Prints lines as they are written, until the user interrupts.
    fn follow(&mut self, run: &Run, reader: &mut Reader) -> Result<()> {
        loop {
            reader.poll(&mut |line, json| self.print(run, line, json))?;
            self.out.flush()?;
            super::mention_torn(std::mem::take(&mut reader.torn));
            std::thread::sleep(FOLLOW_INTERVAL);
        }
    }

    fn print(&mut self, run: &Run, line: &Line<'_>, json: &str) -> Result<()> {
        if !self.filter.accepts(line) {
            return Ok(());
        }
        if self.args.json {
            return Ok(writeln!(self.out, "{json}")?);
        }
        let sought = !self.filter.checks.is_empty() || !self.filter.decisions.is_empty();
        if !self.args.verbose && (line.is_duplicate() || (line.is_routine() && !sought)) {
            return Ok(());
        }
        let when = clock::local(&line.meta.timestamp.text(), "%Y-%m-%d %H:%M:%S");
        let (day, time) = when.split_once(' ').unwrap_or(("", &when));
        if self.day.as_deref() != Some(day) {
            let heading = format!("Run {}  {day}  {}", run.id, line.meta.client.text());
            let gap = if self.shown > 0 { "\n" } else { "" };
            writeln!(self.out, "{gap}{}", paint(Tone::BOLD, printable(heading.trim_end())))?;
            self.day = Some(day.to_owned());
        }
        self.shown += 1;
        self.headline(line, time)?;
        self.details(line)
    }

    fn in_full(&self) -> bool {
        self.args.verbose || !self.filter.questions.is_empty()
    }

    fn headline(&mut self, line: &Line<'_>, time: &str) -> Result<()> {
        let meta = &line.meta;
        let tone = match line.decision() {
            Decided::Allow => Tone::DIM,
            Decided::Warn => Tone::INFO,
            Decided::Ask => Tone::WARN,
            Decided::Deny => Tone::BAD,
        };
        let subject = line.subject_within(&self.env.workspace.root);
        let subject = text::clip(&subject, if self.in_full() { usize::MAX } else { BRIEF_WIDTH });
        let notes: Vec<String> =
            meta.rule.is_set().then(|| meta.rule.text().into()).into_iter().chain(line.notes()).collect();
        let notes = if notes.is_empty() { String::new() } else { format!("[{}]", notes.join(", ")) };
        let parts = [line.actor(), subject, notes.into()];
        let rest: Vec<&str> = parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect();
        let decision = paint(tone, format_args!("{:<5}", line.decision().name()));
        let row = format!("{:<22}  {}", meta.hook.text(), rest.join("  "));
        Ok(writeln!(self.out, "{}  {decision}  {}", paint(Tone::DIM, time), printable(row.trim_end()))?)
    }

    fn details(&mut self, line: &Line<'_>) -> Result<()> {
        let (max_lines, max_width) = if self.in_full() { (usize::MAX, usize::MAX) } else { (BRIEF_LINES, BRIEF_WIDTH) };
        for message in line.messages() {
            let mut rows = message.lines().filter(|row| !row.trim().is_empty());
            for row in rows.by_ref().take(max_lines) {
                writeln!(self.out, "{:17}{}", "", printable(&text::clip(row, max_width)))?;
            }
            if let more @ 1.. = rows.count() {
                writeln!(
                    self.out,
                    "{:17}{}",
                    "",
                    paint(Tone::DIM, format_args!("({})", text::counted(more, "more line")))
                )?;
            }
        }
        Ok(())
    }
}
