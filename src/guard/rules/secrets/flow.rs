//! Following secrets through a line: from files and variables, through pipes, substitutions and filters, to the
//! agent, a file or another host.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::commit::Staging;
use super::leak::{Leak, leaks_at, stored};
use super::{secret_files, unmasked};
use crate::guard::catalog::secrets::{PRINT, SEND, WRITE};
use crate::guard::effects::flows;
use crate::guard::forecast::Found;
use crate::guard::{Judge, Step, Touched};
use crate::model::Effect;
use crate::model::effect::{Carrier, Filter, Flow, Recipient, Sink, Source};
use crate::programs::{self, Role};
use crate::secrets;
use crate::shell::{Invocation, Output};

/// One stream carries at most this many secrets. The first is enough for a verdict.
const MAX_LEAKS: usize = 8;

/// Where the line so far has put secrets.
#[derive(Debug, Default)]
pub struct Tracker {
    pub(super) streams: Streams,
    /// The secrets that the line has written to each file.
    pub(super) files: HashMap<PathBuf, Vec<Leak>>,
    pub(super) staging: Vec<Staging>,
    /// The work tree and the stagings of the last commit that was scanned.
    pub(super) last_scan: Option<(PathBuf, Vec<Staging>)>,
    /// The files whose present text the line replaces or edits.
    pub(super) rewritten: HashSet<PathBuf>,
    pub(super) edits_ignore_rules: bool,
    pub(super) looked: Cell<unmasked::Looked>,
    /// Whether `set -x` is on.
    is_tracing: bool,
}

/// The streams of one walk.
#[derive(Debug, Default)]
pub(super) struct Streams {
    /// What each invocation has piped, given to a substitution or read into variables.
    pub outputs: HashMap<usize, Vec<Leak>>,
    /// What has been printed, if this is code that another program runs. It becomes that program's output.
    pub printed: Option<Vec<Leak>>,
}

pub fn observe(judge: &mut Judge<'_>, step: &Step<'_>) {
    if let Some(call) = step.shell() {
        judge.secrets.is_tracing = flows::sets_tracing(call.invocation).unwrap_or(judge.secrets.is_tracing);
        if judge.secrets.is_tracing && !judge.in_script() {
            let traced: Vec<Source> = flows::traced(call.invocation).collect();
            print(judge, step, leaks_through(judge, step, &traced, &Filter::Whole));
        }
    }
    for effect in step.effects {
        match effect {
            Effect::Read(Flow { sources, filter, sink }) if !matches!(sink, Sink::Nothing) => {
                let leaks = sources.iter().flat_map(|source| {
                    let mut leaks = leaks_at(judge, step, source, filter);
                    if !leaks.is_empty() && is_missing(judge, step, source) {
                        leaks.clear();
                    }
                    leaks
                });
                deliver(judge, step, sink, through(leaks.chain(unmasked::leaks(judge, step, sources)), filter));
                unmasked::mention_limit(judge);
            }
            Effect::Send { sources, recipient } => {
                send(judge, recipient, &leaks_through(judge, step, sources, &Filter::Whole));
            }
            _ => {}
        }
    }
    for touch in step.touches.iter().filter(|touch| touch.how == Touched::Replaced) {
        let Some(from) = &touch.from else { continue };
        // A move has already happened in the forecast, so its source is found through its destination.
        let mut leaks = judge.secrets.files.get(from).cloned().unwrap_or_default();
        leaks.extend(
            Some(judge.origin(&touch.path))
                .filter(|origin| *origin != touch.path)
                .and_then(|origin| stored(judge, &origin)),
        );
        if !leaks.is_empty() {
            check_destination(judge, &touch.path, &leaks);
            judge.secrets.files.insert(touch.path.clone(), leaks);
        }
    }
}

/// Runs `follow` on code that the step's program runs, whose output and writes are that program's.
pub fn inside(judge: &mut Judge<'_>, step: &Step<'_>, follow: impl FnOnce(&mut Judge<'_>)) {
    let outer =
        std::mem::replace(&mut judge.secrets.streams, Streams { printed: Some(Vec::new()), ..Streams::default() });
    let written = judge.judgement.written.len();
    follow(judge);
    let paths = judge.judgement.written[written..].to_vec();
    if let Some(call) = step.shell() {
        super::writes::check_pieces(judge, call.invocation, &paths);
    }
    let inner = std::mem::replace(&mut judge.secrets.streams, outer);
    deliver(judge, step, &Sink::Stdout, inner.printed.unwrap_or_default());
}

/// The secrets in `sources` of which a value gets through `filter`.
fn leaks_through(judge: &Judge<'_>, step: &Step<'_>, sources: &[Source], filter: &Filter) -> Vec<Leak> {
    through(sources.iter().flat_map(|source| leaks_at(judge, step, source, filter)), filter)
}

/// Whether `source` is a file that is not there, and that nothing earlier in the line may have made.
fn is_missing(judge: &Judge<'_>, step: &Step<'_>, source: &Source) -> bool {
    let Some(path) = unmasked::file_of(step, source).and_then(|file| judge.locate(step.location, file)) else {
        return false;
    };
    let makes_no_secret = |earlier: &Invocation| {
        let roles = programs::roles(&earlier.words);
        earlier.wraps || earlier.words.is_empty() || roles.has(Role::ReadOnly) || roles.has(Role::Housekeeping)
    };
    // What is in `/proc` and `/dev` depends on who looks.
    let is_fixed = !path.starts_with("/proc") && !path.starts_with("/dev");
    is_fixed
        && judge.forecast.find(&path) == Found::Absent
        && !judge.secrets.files.contains_key(&path)
        && step.shell().is_none_or(|call| call.earlier().iter().all(makes_no_secret))
}

fn through(leaks: impl Iterator<Item = Leak>, filter: &Filter) -> Vec<Leak> {
    let apply = |mut leak: Leak| {
        if matches!(filter, Filter::Select(..)) {
            // One line picked out of a store is one credential.
            leak.credential.get_or_insert_default();
        }
        Leak { lines: filter.apply(leak.lines), ..leak }
    };
    leaks.map(apply).filter(|leak| leak.lines.show_a_value()).take(MAX_LEAKS).collect()
}

fn deliver(judge: &mut Judge<'_>, step: &Step<'_>, sink: &Sink, leaks: Vec<Leak>) {
    let call = step.shell();
    // What a file tool or inline code prints is not redirected by anything of its own.
    match (sink, call.map_or(&Output::Shown, |call| &call.invocation.stdout)) {
        _ if leaks.is_empty() => {}
        (Sink::Nothing, _) => {}
        (Sink::Stdout, Output::Shown) => print(judge, step, leaks),
        (Sink::Stdout, Output::Pipe | Output::Captured) | (Sink::Variables, _) => {
            if let Some(call) = call {
                judge.secrets.streams.outputs.entry(call.index).or_default().extend(leaks);
            }
        }
        (Sink::Stdout, Output::File(file)) | (Sink::File(file) | Sink::Archive(file), _) => {
            let socket = ["/dev/tcp/", "/dev/udp/"].iter().find_map(|prefix| file.as_str().strip_prefix(prefix));
            if let Some(address) = socket {
                send(judge, &Recipient { address: file.with_text(address), carrier: Carrier::Post }, &leaks);
            } else if ["/dev/stdout", "/dev/stderr", "/dev/tty"].contains(&file.as_str()) {
                print(judge, step, leaks);
            } else if let Some(path) = judge.locate(step.location, file) {
                if !matches!(sink, Sink::Archive(_)) {
                    check_destination(judge, &path, &leaks);
                }
                judge.secrets.files.entry(path).or_default().extend(leaks);
            }
        }
    }
}

fn print(judge: &mut Judge<'_>, step: &Step<'_>, leaks: Vec<Leak>) {
    let verb = if step.is_file_tool() { "shows" } else { "prints" };
    match &mut judge.secrets.streams.printed {
        Some(printed) => printed.extend(leaks),
        None => {
            leaks.iter().for_each(|leak| judge.object_advising(&PRINT, format!("{verb} {}", leak.name), leak.advice))
        }
    }
}

fn send(judge: &mut Judge<'_>, recipient: &Recipient, leaks: &[Leak]) {
    let is_use = |leak: &Leak| match (&leak.credential, recipient.carrier) {
        (Some(source), _) => recipient.may_have(source),
        // A file that is put into a header must hold a single token, and so is judged as one.
        (None, Carrier::Login) => recipient.may_have(""),
        // Deploying a project to one's own host takes its settings along.
        (None, Carrier::Account) => leak.incidental,
        (None, _) => false,
    };
    for leak in leaks.iter().filter(|leak| !leak.only_if_shown && !recipient.is_local() && !is_use(leak)) {
        judge.object(&SEND, format!("sends {} to {}", leak.name, recipient.host()));
    }
}

/// Objects to copying a secret into a file that git would commit. A file with a secret's name is left to the commit
/// rule, which knows it by that name.
fn check_destination(judge: &mut Judge<'_>, path: &Path, leaks: &[Leak]) {
    let is_source = !secrets::is_secret_file(path)
        && judge.classifier.project_of(path).is_some()
        && !secret_files::is_fixture(judge, path)
        && !is_named_temporary(path);
    if let Some(leak) = leaks
        .iter()
        .find(|leak| !leak.incidental && !leak.only_if_shown)
        .filter(|_| is_source && secret_files::may_be_committed(judge, path))
    {
        judge.object(&WRITE, format!("copies {} into {}, which git does not ignore", leak.name, judge.show(path)));
    }
}

/// Whether the name is one for the first half of `filter FILE > TEMP && mv TEMP FILE`.
fn is_named_temporary(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split(['.', '_', '-']).any(|word| matches!(word, "tmp" | "temp"))
}
