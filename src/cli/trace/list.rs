//! `trace list`.

use anyhow::Result;
use serde_json::json;

use super::Filters;
use crate::cli::output::{self, Tone, paint};
use crate::clock;
use crate::engine::Surroundings;
use crate::text::printable;
use crate::trace::{self, Stats};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Show at most this many runs
    #[arg(long, value_name = "N", default_value_t = 50)]
    recent: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(args: &Args, around: &Surroundings) -> Result<()> {
    let filter = args.filters.to_filter();
    let mut rows = Vec::new();
    for run in trace::runs(&around.dirs, &around.workspace).into_iter().rev() {
        if rows.len() == args.recent {
            break;
        }
        let stats = Stats::of(std::slice::from_ref(&run), &filter)?;
        if !stats.checks.is_empty() || stats.torn > 0 {
            rows.push((run, stats));
        }
    }
    if args.json {
        let row = |(run, stats): &(trace::Run, Stats)| {
            let clients: Vec<_> = stats.clients.keys().collect();
            json!({"run": run.id, "file": run.file.to_string_lossy(), "first": stats.first, "last": stats.last,
                   "clients": clients, "calls": stats.calls, "decisions": stats.decisions, "torn": stats.torn})
        };
        return output::json(&rows.iter().map(row).collect::<Vec<_>>());
    }
    if rows.is_empty() {
        println!("No runs found.");
        return Ok(());
    }
    println!(
        "{}",
        paint(
            Tone::Bold,
            format_args!(
                "{:<16}  {:>6}  {:>5}  {:>5}  {:>5}  {:<10}  RUN",
                "LAST EVENT", "CALLS", "WARN", "ASK", "DENY", "CLIENT"
            )
        )
    );
    for (run, stats) in &rows {
        let last = clock::local(stats.last.as_deref().unwrap_or_default(), "%Y-%m-%d %H:%M");
        let clients: Vec<&str> = stats.clients.keys().map(String::as_str).collect();
        let trace::Counts { warn, ask, deny, .. } = stats.decisions;
        let row = format!(
            "{last:<16}  {:>6}  {warn:>5}  {ask:>5}  {deny:>5}  {:<10}  {}",
            stats.calls,
            clients.join(","),
            run.id
        );
        println!("{}", printable(&row));
    }
    super::mention_torn(rows.iter().map(|(_, stats)| stats.torn).sum());
    Ok(())
}
