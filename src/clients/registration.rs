//! Finding our registrations, and the flaws that they can have in any client.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use super::Client;
use crate::install::hooks_file::{Hook, HooksFormat, NARROWING_KEYS, Subscription, VERSION};
use crate::install::{Problem, Scope, Site, binary, command};
use crate::model::Moment;
use crate::text;

/// What a client's files say.
#[derive(Debug, Default)]
pub struct Inspection {
    pub registrations: Vec<Registration>,
    /// What is wrong whichever registration is meant.
    pub problems: Vec<Problem>,
    /// When the client last ran a session, going by its own records.
    pub last_used: Option<SystemTime>,
}

/// A client's settings files, each with its content. A later one overrides an earlier.
pub type Layers = [(PathBuf, Value)];

/// Our hooks in one file.
#[derive(Debug)]
pub struct Registration {
    pub scope: Scope,
    pub file: PathBuf,
    /// What is started before a tool: a path, or a name to look for.
    pub program: String,
    /// Whether a name is first looked for where `install` keeps a copy. Those that earlier releases wrote do not.
    pub prefers_kept: bool,
    /// How to install it again, if it is another client's registration that this client runs too.
    pub owners_advice: Option<String>,
    /// The client runs registrations with the same identity once.
    pub identity: String,
    /// What is wrong with this one. Another may still protect.
    pub problems: Vec<Problem>,
}

impl Registration {
    /// One with nothing wrong.
    pub fn new(scope: Scope, file: &Path, program: String) -> Self {
        let (file, identity) = (file.to_owned(), program.clone());
        Self { scope, file, identity, program, prefers_kept: true, owners_advice: None, problems: Vec::new() }
    }

    /// The fix for anything that installing it again mends.
    pub fn reinstall_advice(&self, client: &Client) -> String {
        self.owners_advice.clone().unwrap_or_else(|| client.reinstall_advice(self.scope))
    }

    /// The file that the client would start.
    pub fn locate(&self, client: &Client, site: &Site<'_>) -> Result<PathBuf, Problem> {
        let name = self.program.as_str();
        let (found, fix) = if name.contains('/') {
            let mut roots = client.project_variables.iter().flat_map(|it| [format!("${it}/"), format!("${{{it}}}/")]);
            let path = site.workspace.root.join(roots.find_map(|root| name.strip_prefix(&root)).unwrap_or(name));
            (path.is_file().then_some(path), self.reinstall_advice(client))
        } else {
            let kept = Some(site.home.join(binary::KEPT_IN).join(name)).filter(|it| self.prefers_kept && it.is_file());
            let fix = match site.running == Path::new(&site.binary) {
                true => format!("put {} on PATH as {name}", site.binary),
                false => self.reinstall_advice(client),
            };
            (kept.or_else(|| site.find_program(name)), fix)
        };
        let message = format!("{} runs {name}, which is not there", site.show(&self.file));
        found.ok_or_else(|| Problem::off("missing-binary", message, fix))
    }
}

/// Reads each of the client's settings files, and finds our registrations in them. `flaws` gives the problems of one
/// registration that only this client has, from the content of its file.
pub fn scan(
    client: &Client,
    format: &HooksFormat,
    site: &Site<'_>,
    flaws: impl Fn(&Registration, &Value) -> Vec<Problem>,
) -> (Inspection, Vec<(PathBuf, Value)>) {
    let (mut found, mut layers) = (Inspection::default(), Vec::new());
    for (scope, file) in client.files(site) {
        let Some(settings) = read(format, &file, site, &mut found) else { continue };
        if let Some(mut ours) = find(client, format, site, scope, &file, &settings) {
            ours.problems.extend(flaws(&ours, &settings));
            found.registrations.push(ours);
        }
        layers.push((file, settings));
    }
    (found, layers)
}

/// The value that the last layer to set the flag at `pointer` gives it, and that layer's file.
pub fn flag<'a>(layers: &'a Layers, pointer: &str) -> Option<(&'a Path, bool)> {
    layers.iter().rev().find_map(|(file, settings)| Some((file.as_path(), settings.pointer(pointer)?.as_bool()?)))
}

/// For a client that takes the folder it is started in to be the project.
pub fn skipped_in_subfolder(client: &Client, scope: Scope, site: &Site<'_>) -> Option<Problem> {
    let message = format!("started in this subfolder, {} skips the project's settings", client.title);
    let fix = format!("start it in the project's top folder, or {}", client.reinstall_advice(Scope::User));
    let skipped = scope == Scope::Project && site.workspace.cwd != site.workspace.root;
    skipped.then(|| Problem::off("subdirectory", message, fix))
}

/// For a registration that is run by a client, `title`, which refuses a tool when its hook cannot be started.
pub fn fails_closed(
    format: &HooksFormat,
    ours: &Registration,
    settings: &Value,
    site: &Site<'_>,
    title: &str,
    fix: &str,
) -> Option<Problem> {
    let fails_open = |hook: Hook<'_>| command::line(hook.handler).is_some_and(|it| it.ends_with(command::FAIL_OPEN));
    let file = site.show(&ours.file);
    let message = format!("the command in {file} blocks every tool in {title} for anyone who lacks the binary");
    (!format.our_hooks(settings, site).all(fails_open)).then(|| Problem::warning("fails-closed", message, fix))
}

/// For a `file` in the flat layout, which its client skips if it has a version that the client does not know.
pub fn unknown_version(settings: &Value, file: &str) -> Option<Problem> {
    let version = settings.get("version").filter(|version| **version != VERSION)?;
    let message = format!("{file} is ignored, hooks and all: its `version` is {version}");
    Some(Problem::off("invalid-file", message, format!("make `version` {VERSION}")))
}

/// The content of `file`. If the client could not read it either, that is added to the problems.
pub fn read(format: &HooksFormat, file: &Path, site: &Site<'_>, found: &mut Inspection) -> Option<Value> {
    let report = |error| {
        let ours = text::read_file(file).is_ok_and(|text| text.is_some_and(|text| text.contains(command::PROGRAM)));
        let message = format!("{} is ignored, hooks and all: {error:#}", site.show(file));
        let problem = if ours { Problem::off } else { Problem::warning };
        found.problems.push(problem("invalid-file", message, "mend that file"));
    };
    format.read(file).map_err(report).ok()
}

/// Our registration in `settings`, if there is one.
pub fn find(
    client: &Client,
    format: &HooksFormat,
    site: &Site<'_>,
    scope: Scope,
    file: &Path,
    settings: &Value,
) -> Option<Registration> {
    let ours: Vec<Hook<'_>> = format.our_hooks(settings, site).collect();
    let on = |wanted: &Subscription| ours.iter().filter(|hook| hook.event == wanted.event).collect::<Vec<_>>();
    let guards = |wanted: &Subscription| wanted.moment == Moment::BeforeShell;
    let main = format.events.iter().filter(|wanted| guards(wanted)).flat_map(on).next().or(ours.first())?;
    let mut found = Registration::new(scope, file, format.program(main.handler, site)?);
    found.prefers_kept = main.handler.to_string().contains(binary::KEPT_IN);
    let (shown, fix) = (site.show(file), client.reinstall_advice(scope));

    let mut report = |id, lack: &str, has_flaw: &dyn Fn(&Subscription) -> bool| {
        let flawed: Vec<_> = format.events.iter().filter(|wanted| has_flaw(wanted)).collect();
        let events: Vec<_> = flawed.iter().map(|wanted| wanted.event).collect();
        let problem = if flawed.iter().any(|wanted| guards(wanted)) { Problem::off } else { Problem::warning };
        if !flawed.is_empty() {
            found.problems.push(problem(id, format!("{shown} {lack} {}", events.join(", ")), fix.clone()));
        }
    };
    report("missing-events", "does not register hookwright for", &|wanted| on(wanted).is_empty());
    report("narrowed", "has a `matcher`, `if`, `async` or `once` that lets calls past hookwright on", &|wanted| {
        !on(wanted).is_empty() && on(wanted).iter().all(|hook| is_narrowed(hook, wanted))
    });

    // The self-test starts only the program for tools, and other events may name another, as they do beside scripts.
    let programs: BTreeSet<_> = ours.iter().filter_map(|hook| format.program(hook.handler, site)).collect();
    for other in programs.into_iter().filter(|program| *program != found.program) {
        found.problems.extend(Registration::new(scope, file, other).locate(client, site).err());
    }

    if format.events.iter().any(|wanted| on(wanted).len() > 1) {
        found.problems.push(Problem::warning("registered-twice", format!("{shown} names hookwright twice"), &fix));
    }
    Some(found)
}

fn is_narrowed(hook: &Hook<'_>, wanted: &Subscription) -> bool {
    let is_set = |key: &&str| hook.handler.get(key).is_some_and(|value| *value != false);
    !wanted.is_met_by(hook.matcher) || NARROWING_KEYS.iter().any(is_set)
}
