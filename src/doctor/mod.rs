//! Is protection really on?
//!
//! Every client fails open and says nothing, so this reads their files as they do, runs each registered program on a
//! self-test, and compares when a client was last used with when its events last came. It changes nothing.

mod own;
mod policy;
mod program;
mod self_test;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::Serialize;

pub use policy::Policy;
use self_test::Outcome;

use crate::check::Environment;
use crate::clients::{self, Client, Inspection, Registration};
use crate::install::{self, Problem, Scope, Severity, Site, Target, any_off};
use crate::sys::clock;
use crate::trace;

/// A client goes on writing its own files for a little while after its last event.
const GRACE: Duration = Duration::from_secs(15 * 60);

/// The whole answer, and the shape of `doctor --json`.
#[derive(Debug, Serialize)]
pub struct Diagnosis {
    /// False if any problem has the severity `off`.
    pub protected: bool,
    /// The clients that are present or registered.
    pub clients: Vec<ClientReport>,
    /// Problems in hookwright's own settings and files.
    pub problems: Vec<Problem>,
    /// The machine's settings, and what this user has allowed against the project's.
    #[serde(flatten)]
    pub policy: Policy,
}

/// One client's part of the answer.
#[derive(Debug, Serialize)]
pub struct ClientReport {
    pub name: &'static str,
    #[serde(skip)]
    pub title: &'static str,
    pub protected: bool,
    pub registrations: Vec<TestedRegistration>,
    /// When each event last came, by the client's name for it.
    pub last_events: BTreeMap<String, String>,
    pub problems: Vec<Problem>,
}

/// A registration, after its self-test.
#[derive(Debug, Serialize)]
pub struct TestedRegistration {
    pub scope: Scope,
    pub file: PathBuf,
    pub program: String,
    /// Whether the program refused what it should; `None` if that could not be tried.
    pub self_test: Option<bool>,
    /// The program's version, if it passed and could be asked.
    pub version: Option<String>,
}

/// Examines every client, and hookwright itself, as they would work in the current directory.
pub fn diagnose(env: &Environment, site: &Site<'_>) -> Diagnosis {
    let mut arrivals = trace::last_arrivals(site.dirs, site.workspace);
    let report = |client: &Client| examine(client, site, env, arrivals.remove(client.name).unwrap_or_default());
    let mut clients: Vec<_> = clients::ALL.iter().copied().filter_map(report).collect();
    let mut problems = own::problems(env, site);
    if !clients.iter().any(|client| client.protected || any_off(&client.problems)) {
        problems.push(Problem::off("not-registered", "no client calls hookwright", "run `hookwright install`"));
    }
    let is_all_off = problems.iter().any(|problem| problem.severity == Severity::Off && problem.part.is_none());
    for client in &mut clients {
        client.protected &= !is_all_off;
        client.problems.sort_by_key(|problem| problem.severity);
    }
    problems.sort_by_key(|problem| problem.severity);
    let protected = !any_off(&problems) && !clients.iter().any(|client| any_off(&client.problems));
    Diagnosis { protected, clients, problems, policy: Policy::of(env) }
}

/// What would keep a registration that was just made from protecting. Nothing is run.
pub fn obstacles(client: &Client, target: &Target<'_>) -> Vec<Problem> {
    let Inspection { registrations, mut problems, .. } = (client.inspect)(target.site);
    for mut made in registrations.into_iter().filter(|registration| registration.file == target.file) {
        problems.extend(made.locate(client, target.site).err());
        problems.append(&mut made.problems);
    }
    problems.retain(|problem| problem.severity == Severity::Off);
    problems
}

fn examine(
    client: &Client,
    site: &Site<'_>,
    env: &Environment,
    last_events: BTreeMap<String, String>,
) -> Option<ClientReport> {
    let Inspection { mut registrations, mut problems, last_used } = (client.inspect)(site);
    if registrations.is_empty() {
        // The client's own switches matter only to a hook that is there.
        problems.retain(|problem| matches!(problem.id, "invalid-file" | "post-tool-use-only"));
        if !client.is_present(site) && !any_off(&problems) {
            return None;
        }
        problems.extend((!any_off(&problems)).then(|| unregistered(client, site)));
    }
    let tested = registrations.iter_mut().map(|registration| test(client, registration, site, env)).collect();

    let working: Vec<_> = registrations.iter().filter(|registration| !any_off(&registration.problems)).collect();
    problems.extend(registered_twice(&working, site));
    if working.iter().any(|registration| !registration.scope.is_in_project()) && !any_off(&problems) {
        problems.extend(silent_client(client, site, last_used, &last_events));
    }
    // While one registration works, the flaws of another leave protection on.
    let at_worst = if working.is_empty() { Severity::Off } else { Severity::Warning };
    let flaws = registrations.iter().flat_map(|registration| registration.problems.iter().cloned());
    problems.extend(flaws.map(|flaw| Problem { severity: flaw.severity.max(at_worst), ..flaw }));

    let protected = !working.is_empty() && !any_off(&problems);
    let (name, title) = (client.name, client.title);
    Some(ClientReport { name, title, protected, registrations: tested, last_events, problems })
}

fn test(client: &Client, registration: &mut Registration, site: &Site<'_>, env: &Environment) -> TestedRegistration {
    let (self_test, version) = match self_test::run(client, registration, site, env) {
        Some(Outcome::Passed(file)) => (Some(true), program::examine(&file, client, registration, site)),
        Some(Outcome::Failed) => (Some(false), None),
        None => (None, None),
    };
    let Registration { scope, file, program, .. } = registration;
    TestedRegistration { scope: *scope, file: file.clone(), program: program.clone(), self_test, version }
}

/// A client that was never registered gets only a warning, since that may be the user's choice. One that has lost a
/// registration made by `install` counts as off.
fn unregistered(client: &Client, site: &Site<'_>) -> Problem {
    let installed = |(_, file): &(Scope, PathBuf)| install::installed_at(site.dirs, file).is_some();
    let Some((scope, file)) = client.files(site).into_iter().find(installed) else {
        let fix = client.reinstall_advice(Scope::User);
        return Problem::warning("not-registered", "it is installed, but does not call hookwright", fix);
    };
    let message = format!("hookwright was registered in {}, and something has removed it", site.show(&file));
    let fix = format!("{}, or `uninstall` if that was meant", client.reinstall_advice(scope));
    Problem::off("registration-lost", message, fix)
}

fn registered_twice(working: &[&Registration], site: &Site<'_>) -> Option<Problem> {
    let first = working.first()?;
    let second = working.iter().find(|other| other.identity != first.identity)?;
    let mut files = vec![site.show(&first.file), site.show(&second.file)];
    files.dedup();
    let message = format!("hookwright runs twice for each event, from {}; it counts once", files.join(" and "));
    Some(Problem::warning("registered-twice", message, "to save the time, uninstall one scope or disable the plugin"))
}

/// Notices a client that has run without sending events. This catches the causes that leave no mark in any file, such
/// as a flag typed by hand.
fn silent_client(
    client: &Client,
    site: &Site<'_>,
    last_used: Option<SystemTime>,
    last_events: &BTreeMap<String, String>,
) -> Option<Problem> {
    let stamp =
        |time: SystemTime| Some(clock::stamp(time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_millis() as u64));
    let installed = install::installed_at(site.dirs, &client.file(site, Scope::User)?);
    // The receipt of a managed registration is the administrator's.
    let installed = installed.or_else(|| client.file(site, Scope::Managed)?.metadata().ok()?.modified().ok());
    let installed = installed.and_then(stamp);
    let silent_since = last_events.values().chain(&installed).max()?;
    let message = format!("{} has run since it last sent an event", client.title);
    let fix = "restart it, without any option that turns hooks or plugins off, and look again";
    (stamp(last_used? - GRACE)? > *silent_since).then(|| Problem::warning("no-events", message, fix))
}
