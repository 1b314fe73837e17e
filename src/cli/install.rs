//! `install` and `uninstall`.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;

use super::output::{self, Tone, paint};
use crate::check::{self, Environment, Suspension};
use crate::clients::{self, Client};
use crate::install::binary::{self, Keeping};
use crate::install::command::PROGRAM;
use crate::install::{FileChange, MARKER, Plan, Scope, Site};
use crate::sys::{files, process};
use crate::{config, doctor, secrets, shell, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: ClientSelection,
    #[arg(long, help = scripts_help())]
    scripts: bool,
}

#[derive(Debug, clap::Args)]
pub struct ClientSelection {
    /// By default, all that are found
    #[arg(value_name = "CLIENT", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(clients::ALL.iter().map(|client| client.name)))]
    clients: Vec<String>,
    /// Whom the registration is for
    #[arg(long, value_enum, default_value_t = Scope::User)]
    scope: Scope,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
}

impl ClientSelection {
    /// The clients that were named, else those that `fit` and have the scope.
    fn clients(&self, site: &Site<'_>, fits: impl Fn(&Client) -> bool) -> Vec<&'static Client> {
        let chosen = |client: &&Client| match &self.clients[..] {
            [] => client.file(site, self.scope).is_some() && fits(client),
            named => named.iter().any(|name| name.eq_ignore_ascii_case(client.name)),
        };
        clients::ALL.iter().copied().filter(chosen).collect()
    }
}

fn scripts_help() -> String {
    let help = |client: &&Client| Some(format!("For {}'s tool events, register {}", client.title, client.scripts?));
    clients::ALL.iter().filter_map(help).collect::<Vec<_>>().join(". ")
}

pub fn install(Args { selection, scripts }: &Args) -> Result<ExitCode> {
    let env = Environment::here()?;
    let site = Site::new(&env.dirs, &env.workspace, selection.scope)?;
    let mut clients =
        selection.clients(&site, |client| client.is_present(&site) || (*scripts && client.scripts.is_some()));
    if clients.is_empty() {
        clients.push(clients::PRIMARY);
    }
    let can_comply = !scripts || clients.iter().any(|client| client.scripts.is_some());
    ensure!(
        can_comply,
        "--scripts is for {}",
        output::client_list(|client| client.scripts.map(|_| client.title), "or")
    );

    keep_binary(&site, selection)?;
    let mut hindered = false;
    let install = |client: &Client| -> Result<()> {
        let (target, mut plan) = (client.target(&site, selection.scope, *scripts)?, Plan::new(site.dirs));
        client.plan_install(&target, &mut plan)?;
        plan.notes.extend(target.private_binary_note());
        let state = if plan.changes.is_empty() { "already registered" } else { "registered" };
        carry_out(client, &plan, state, selection, &site)?;
        if !selection.dry_run {
            let obstacles = doctor::obstacles(client, &target);
            obstacles.iter().for_each(super::doctor::print_problem);
            hindered |= !obstacles.is_empty();
        }
        Ok(())
    };
    let succeeded = for_each(&clients, install);
    if succeeded && !selection.dry_run {
        print_next_steps(&env, hindered);
        print_how_to_run(&site);
    }
    Ok(output::status(succeeded))
}

pub fn uninstall(selection: &ClientSelection) -> Result<ExitCode> {
    let env = Environment::here()?;
    let site = Site::new(&env.dirs, &env.workspace, selection.scope)?;
    let uninstall = |client: &Client| -> Result<()> {
        let (target, mut plan) = (client.target(&site, selection.scope, false)?, Plan::new(site.dirs));
        client.plan_uninstall(&target, &mut plan)?;
        let others = (client.inspect)(&site).registrations.into_iter().filter(|other| other.file != target.file);
        plan.notes.extend(others.map(|other| format!("It is still registered in {}.", site.show(&other.file))));
        let state = if plan.changes.is_empty() { "was not registered" } else { "unregistered" };
        carry_out(client, &plan, state, selection, &site)?;
        if !selection.dry_run {
            plan.forget(&target.file);
        }
        Ok(())
    };
    let has_file = |client: &Client| client.file(&site, selection.scope).is_some_and(|file| file.exists());
    let clients = selection.clients(&site, |client| has_file(client) || client.is_present(&site));
    let succeeded = for_each(&clients, uninstall);
    if clients.is_empty() {
        println!("No client was found.");
    } else if succeeded && !selection.dry_run {
        print_what_stays(&site);
    }
    Ok(output::status(succeeded))
}

/// Brings the kept copy of the program up to date, before any registration names it.
fn keep_binary(site: &Site<'_>, selection: &ClientSelection) -> Result<()> {
    let kept = binary::kept_file(site.home, selection.scope);
    let Some(keeping) = Keeping::needed(site, &kept, selection.scope) else { return Ok(()) };
    let was_there = kept.symlink_metadata().is_ok();
    if !selection.dry_run {
        for_scope(selection.scope, || keeping.apply(&kept, selection.scope))?;
    }
    let (is, kept) = (if selection.dry_run { "would be" } else { "is" }, site.show(&kept));
    let line = match keeping {
        Keeping::Copy(source) => {
            let place = binary::passing_place(source, site.home).unwrap_or_default();
            format!("This program is in {place}, so a copy {is} kept at {kept}. After an upgrade, install again.")
        }
        Keeping::Link(target) if !was_there => {
            format!("Another {PROGRAM} would be found first, so a link to {} {is} kept at {kept}.", site.show(target))
        }
        Keeping::Link(target) => {
            format!("The earlier copy at {kept} {is} replaced by a link to {}.", site.show(target))
        }
    };
    println!("{}", text::printable(&line));
    Ok(())
}

/// Our messages tell people to run `hookwright`, which `npx` and `uvx` put on `PATH` for one command only.
fn print_how_to_run(site: &Site<'_>) {
    let is_for_now = |found: PathBuf| binary::passing_place(&found, site.home).is_some();
    if let Some(folder) = Path::new(&site.binary).parent()
        && process::find_program(PROGRAM).is_none_or(is_for_now)
    {
        // It goes last, or a kept copy would hide every later upgrade, from `install` and `doctor` too.
        let line = format!("export PATH=\"$PATH\":{}", shell::quote(&folder.to_string_lossy()));
        println!("If your shell does not find `{PROGRAM}`, add this line to its profile:");
        println!("      {}", text::printable(&line));
    }
}

/// Uninstalling deletes no data, and other projects' registrations may need the program.
fn print_what_stays(site: &Site<'_>) {
    let project_settings = site.workspace.root.join(config::PROJECT_FILE);
    let kept = [Scope::User, Scope::Managed].map(|scope| binary::kept_file(site.home, scope));
    let mut stays = vec![
        (&site.dirs.data, "lessons, saved work, trust, and backups of the clients' settings"),
        (&site.dirs.state, "traces and session state"),
        (&site.dirs.config, "your settings"),
        (&project_settings, "this project's settings"),
    ];
    let machine_settings = config::machine::file();
    stays.push((&machine_settings, "this machine's settings"));
    stays.extend(kept.iter().filter(|file| **file != site.running).map(|file| (file, "a copy of the program")));
    stays.push((&site.running, "the program; remove it with whatever installed it"));
    println!("\nThese stay until you remove them:");
    for (path, what) in stays.into_iter().filter(|(path, _)| path.symlink_metadata().is_ok()) {
        println!("  {}: {what}", text::printable(&site.show(path)));
    }
    println!("So do any registrations that you made in other projects.");
}

/// Does the `work` for every client, even after it has failed for one. Gives whether it succeeded for all.
fn for_each(clients: &[&Client], mut work: impl FnMut(&Client) -> Result<()>) -> bool {
    let errors = clients.iter().filter_map(|client| work(client).context(client.title).err());
    errors.inspect(output::error).count() == 0
}

fn carry_out(client: &Client, plan: &Plan, state: &str, selection: &ClientSelection, site: &Site<'_>) -> Result<()> {
    if !selection.dry_run {
        for_scope(selection.scope, || plan.apply())?;
    }
    let would = if selection.dry_run && !plan.changes.is_empty() { "would be " } else { "" };
    println!("{}: {would}{state} at {} scope", paint(Tone::BOLD, client.title), selection.scope.name());
    for change in &plan.changes {
        let (to_do, done) = match (&change.before, &change.after) {
            (None, _) => ("create", "created"),
            (_, None) => ("remove", "removed"),
            _ => ("change", "changed"),
        };
        if selection.dry_run {
            println!("  would {to_do} {}", site.show(&change.path));
            print_difference(change);
        } else if change.before.is_some() && change.after.is_some() {
            let backup = format!("(backup: {})", site.show(&plan.backup_file(&change.path)));
            println!("  {done} {} {}", site.show(&change.path), paint(Tone::DIM, backup));
        } else {
            println!("  {done} {}", site.show(&change.path));
        }
    }
    for note in &plan.notes {
        println!("  {}", paint(Tone::WARN, note));
    }
    Ok(())
}

/// Has `write` make files that serve `scope`.
fn for_scope(scope: Scope, write: impl FnOnce() -> Result<()>) -> Result<()> {
    if scope != Scope::Managed {
        return write();
    }
    // Every user's client must be able to read these, whatever the administrator's umask.
    files::create_readable_by_everyone();
    let is_denied = |error: &anyhow::Error| {
        error.root_cause().downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::PermissionDenied)
    };
    write().map_err(|error| match is_denied(&error) {
        true => error.context("--scope managed needs root; run it with `sudo -H`"),
        false => error,
    })
}

/// Prints the changed lines of a settings file. A plugin or a skill is left out, since it would bury them.
fn print_difference(change: &FileChange) {
    let [before, after] = [&change.before, &change.after].map(|text| text.as_deref().unwrap_or_default());
    if [before, after].iter().any(|text| text.contains(MARKER)) {
        return;
    }
    for line in similar::TextDiff::from_lines(before, after).unified_diff().context_radius(0).to_string().lines() {
        // A line next to ours gains a comma and so is shown too, and it may hold an API key.
        println!("    {}", output::diff_line(&secrets::redact(line).replace('\t', "    ")));
    }
}

fn print_next_steps(env: &Environment, hindered: bool) {
    let when = if hindered { "Once that is mended, on" } else { "On" };
    let summary = match check::suspended(&env.context(&env.before_command(String::new()))) {
        Some(Suspension::Observing) => {
            "Your settings say mode = \"observe\": verdicts are recorded, and nothing is stopped.".into()
        }
        Some(Suspension::Paused) => {
            "A pause is on: nothing is stopped until it ends, or `hookwright pause --end`.".into()
        }
        None => format!("{when} in new sessions: the guard, undo, the memory of fixes, and the trace."),
    };
    println!("\n{summary}");
    println!("Next: `hookwright doctor` checks that it works.");
    println!("      `hookwright init`, in a project, adds its tests and linter as gates.");
}
