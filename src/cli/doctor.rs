//! `doctor`.

use std::process::ExitCode;

use anyhow::Result;

use super::output::{self, Tone, paint};
use crate::check::Environment;
use crate::doctor::{self, ClientReport, Diagnosis};
use crate::install::{Problem, Scope, Severity, Site, any_off};
use crate::sys::clock;
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let env = Environment::here()?;
    let site = Site::new(&env.dirs, &env.workspace, Scope::User)?;
    let diagnosis = doctor::diagnose(&env, &site);
    if args.json {
        output::json(&diagnosis)?;
    } else {
        print(&diagnosis, &site);
    }
    Ok(output::status(diagnosis.protected))
}

fn print(diagnosis: &Diagnosis, site: &Site<'_>) {
    for client in &diagnosis.clients {
        print_client(client, site);
        println!();
    }
    if !diagnosis.problems.is_empty() {
        println!("{}", paint(Tone::BOLD, "hookwright"));
        diagnosis.problems.iter().for_each(print_problem);
        println!();
    }
    diagnosis.policy.sentences().iter().for_each(|sentence| println!("{}", text::printable(sentence)));
    println!("{}", paint(if diagnosis.protected { Tone::GOOD } else { Tone::BAD }, verdict(diagnosis)));
}

/// Where protection is on, and which parts of it are not.
fn verdict(diagnosis: &Diagnosis) -> String {
    let on: Vec<_> = diagnosis.clients.iter().filter(|client| client.protected).map(|client| client.title).collect();
    let mut parts: Vec<_> = diagnosis.problems.iter().filter_map(|problem| problem.part).collect();
    parts.dedup();
    let but = match &parts[..] {
        [] => String::new(),
        [part] => format!(", but {part} is off"),
        parts => format!(", but {} are off", parts.join(" and ")),
    };
    match on.join(", ") {
        on if on.is_empty() => "Protection is off.".to_owned(),
        on if diagnosis.clients.iter().any(|client| any_off(&client.problems)) => {
            format!("Protection is off, except in {on}{but}.")
        }
        on => format!("Protection is on in {on}{but}."),
    }
}

fn print_client(client: &ClientReport, site: &Site<'_>) {
    let state = if client.protected { paint(Tone::GOOD, "on") } else { paint(Tone::BAD, "off") };
    println!("{}: {state}", paint(Tone::BOLD, client.title));
    for registration in &client.registrations {
        let result = match registration.self_test {
            Some(true) => "passed",
            Some(false) => "failed",
            None => "not run",
        };
        let version = registration.version.as_ref().map(|version| format!(", version {version}")).unwrap_or_default();
        let line = format!("{}: self-test {result}{version}", site.show(&registration.file));
        println!("  {} scope, {}", registration.scope.name(), text::printable(&line));
    }
    if client.last_events.is_empty() && !client.registrations.is_empty() {
        println!("  {}", paint(Tone::DIM, "no event has arrived yet"));
    }
    let width = client.last_events.keys().map(String::len).max().unwrap_or_default();
    for (event, timestamp) in &client.last_events {
        let line = format!("{:width$}  last arrived {}", text::printable(event), clock::local(timestamp, "%F %R"));
        println!("  {}", paint(Tone::DIM, line));
    }
    client.problems.iter().for_each(print_problem);
}

pub(super) fn print_problem(problem: &Problem) {
    let label = match problem.severity {
        Severity::Off => paint(Tone::BAD, "off"),
        Severity::Warning => paint(Tone::WARN, "warning"),
    };
    println!("  {label}: {} {}", text::printable(&problem.message), paint(Tone::DIM, format!("[{}]", problem.id)));
    println!("    fix: {}", text::printable(&problem.fix));
}
