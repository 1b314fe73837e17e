//! Applies the rules to each step of a tool call, in the order in which the steps would run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::forecast::{Forecast, Found};
use super::host::{self, Disk};
use super::rules::git::GitForecast;
use super::rules::secrets::Tracker;
use super::rules::switch::OwnPlaces;
use super::target::{Location, Target};
use super::{Actor, ShellCall, Step, Touch, Touched};
use super::{Inputs, Judgement, Objection, Reasoning, catalog, effects, mentions, rules};
use crate::check::Context;
use crate::journal::OwnWork;
use crate::model::{Effect, Loss, Rule, Stake, Verdict};
use crate::paths::Resolver;
use crate::programs::Word;
use crate::shell::{self, Walk};
use crate::workspace::Classifier;

/// How deep code may start shells that run code that starts shells.
const MAX_DEPTH: usize = 4;

/// The state of judging one tool call.
pub struct Judge<'a> {
    pub cx: Context<'a>,
    pub classifier: Classifier<'a>,
    pub(super) resolver: Resolver,
    pub(super) own_work: Rc<OwnWork<'a>>,
    /// The files as the invocations so far would leave them.
    pub(super) forecast: Forecast,
    /// The repositories as they would leave them.
    pub(super) repos: GitForecast,
    /// Where they would have put secrets.
    pub(super) secrets: Tracker,
    pub(super) own_places: OwnPlaces,
    pub(super) processes: rules::processes::Table,
    pub(super) judgement: Judgement,
    /// Changes that lose nothing. They are saved only together with a real loss, so that undo restores the whole.
    harmless_changes: Vec<Loss>,
    /// The paths that the current step changes.
    pub(super) touches: Vec<Touch>,
    /// The script or recipe that the current step is in.
    script: Option<Arc<str>>,
    explaining: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn new(cx: &Context<'a>) -> Self {
        let own_work = Rc::new(OwnWork::new(cx));
        Self {
            cx: *cx,
            classifier: Classifier::new(cx.workspace, &cx.settings.guard.disposable).with_ownership(own_work.clone()),
            resolver: Resolver::default(),
            own_work,
            forecast: Forecast::default(),
            repos: GitForecast::default(),
            secrets: Tracker::default(),
            own_places: OwnPlaces::default(),
            processes: Default::default(),
            judgement: Judgement::default(),
            harmless_changes: Vec::new(),
            touches: Vec::new(),
            script: None,
            explaining: false,
        }
    }

    pub(super) fn explaining(self) -> Self {
        Self { explaining: true, ..self }
    }

    /// Judges a shell command.
    pub(super) fn run(mut self, command: &str) -> Judgement {
        let event = self.cx.event;
        let walk = shell::walk_in(event.shell, command, event.command_dir(), &mut self.disk(Location::default()));
        self.follow(&walk, 0);
        self.finish()
    }

    /// Judges the effects of a tool that is not a shell.
    pub(super) fn run_effects(mut self, actor: Actor<'_>, effects: &[Effect]) -> Judgement {
        let location = Location { dir: Some(&self.cx.event.cwd), remote: None };
        self.apply(Step::new(actor, location, effects), 0);
        self.finish()
    }

    fn finish(mut self) -> Judgement {
        if !self.judgement.losses.is_empty() {
            let is_grave = self.judgement.losses.iter().any(Loss::must_be_saved);
            self.judgement.losses.extend(self.harmless_changes.into_iter().map(|change| match change {
                Loss::Path(path) if !is_grave => Loss::Expendable(path, Stake::Scratch),
                change => change,
            }));
        }
        // Git's commands touch no path by name, so theirs are known only from the losses.
        let Judgement { losses, footprint: crate::model::Footprint { changes, mentions, .. }, .. } =
            &mut self.judgement;
        if !losses.is_empty() {
            let touched: HashSet<&Path> = changes.iter().map(PathBuf::as_path).collect();
            let is_untouched = |path: &&Path| !path.ancestors().any(|above| touched.contains(above));
            let more: Vec<_> = losses.iter().filter_map(Loss::path).filter(is_untouched).map(Path::to_owned).collect();
            changes.extend(more);
            let saved: HashSet<&Path> = losses.iter().filter_map(Loss::path).collect();
            mentions.retain(|path| !path.ancestors().any(|above| saved.contains(above)));
        }
        self.judgement
    }

    fn follow(&mut self, walk: &Walk, depth: usize) {
        for (index, invocation) in walk.invocations.iter().enumerate() {
            if self.is_out_of_time() {
                break;
            }
            let call = ShellCall { walk, index, invocation };
            let effects = effects::of(invocation, &Inputs { judge: self, call, started_by_code: depth > 0 });
            self.script.clone_from(&invocation.script);
            self.judgement.footprint.mentions.extend(mentions::of(invocation, &self.cx.workspace.root));
            self.apply(Step::new(Actor::Shell(call), invocation.into(), &effects), depth);
        }
        self.script = None;
        if !walk.gaps.is_empty() {
            self.also_change(Loss::Unlisted(None));
        }
        rules::shell::gaps(self, &walk.gaps);
    }

    /// Applies the rules to one step, and then to whatever it runs. `depth` counts the shells that code has started.
    fn apply(&mut self, step: Step<'_>, depth: usize) {
        if self.explaining {
            self.judgement.reasoning.extend(Reasoning::of(&step, self.script.as_deref()));
        }
        let folders = &mut self.judgement.footprint.folders;
        if let Some(dir) =
            step.location.dir.filter(|dir| step.location.remote.is_none() && !folders.iter().any(|it| it == dir))
        {
            folders.push(dir.to_owned());
        }
        rules::consequences(self, &step);
        let touches = std::mem::take(&mut self.touches);
        for Touch { path, how, .. } in &touches {
            self.judgement.footprint.changes.push(path.clone());
            self.judgement.footprint.deletions += usize::from(*how == Touched::Deleted);
            self.judgement.footprint.moves_away.extend((*how == Touched::MovedAway).then(|| path.clone()));
        }
        rules::observe(self, &Step { touches: &touches, ..step });
        for effect in step.effects {
            match effect {
                Effect::Code { .. } if self.is_out_of_time() => break,
                Effect::Code { script, dir, effects } => self.inside(&step, |judge| {
                    // Code's lists are followed only so far.
                    if effects.len() >= crate::interpret::MAX_ITEMS {
                        judge.also_change(Loss::Unlisted(None));
                    }
                    judge.script = script.clone().or(judge.script.take());
                    let moved = dir.as_ref().map(|dir| shell::resolve(step.location.dir, dir.as_str()));
                    let dir = moved.as_ref().map_or(step.location.dir, Option::as_deref);
                    judge.apply(Step::new(Actor::Code, Location { dir, ..step.location }, effects), depth);
                }),
                Effect::Shell(code) => self.start(&step, depth, |dir, disk| shell::walk(code.as_str(), dir, disk)),
                Effect::Run(words) => self.start(&step, depth, |dir, disk| shell::walk_words(words, dir, disk)),
                _ => {}
            }
        }
    }

    /// Judges, by `body`, something that `step` runs. What that prints and writes is the step's own output.
    fn inside(&mut self, step: &Step<'_>, body: impl FnOnce(&mut Judge<'_>)) {
        let script = self.script.clone();
        rules::secrets::inside(self, step, |judge| {
            body(judge);
            judge.script = script;
        });
    }

    /// Judges a command that `step` starts, which runs where the step does and in the same script.
    fn start(&mut self, step: &Step<'_>, depth: usize, walk: impl FnOnce(&Path, &mut Disk<'_>) -> Walk) {
        if depth == MAX_DEPTH {
            self.also_change(Loss::Unlisted(None));
            // As with the walk's own limits, what cannot be followed inside a script is no definite loss.
            if !self.in_script() {
                let what =
                    format!("command has code start shells more than {MAX_DEPTH} deep, so it could not be checked");
                self.object(&catalog::shell::COMMAND_LIMIT, what);
            }
            return;
        }
        let nowhere = Path::new(host::NOWHERE);
        let mut walk = walk(step.location.dir.unwrap_or(nowhere), &mut self.disk(step.location));
        for invocation in &mut walk.invocations {
            invocation.dir.take_if(|dir| dir.starts_with(nowhere));
            invocation.script = invocation.script.take().or_else(|| self.script.clone());
            invocation.remote = invocation.remote.take().or_else(|| step.location.remote.cloned());
        }
        walk.gaps.iter_mut().for_each(|gap| gap.script = gap.script.take().or_else(|| self.script.clone()));
        self.inside(step, |judge| judge.follow(&walk, depth + 1));
    }

    /// What the shell's walk may see from `location`.
    pub(super) fn disk(&self, location: Location<'_>) -> Disk<'_> {
        Disk::new(&self.cx, &self.classifier).remote(location.remote.is_some())
    }

    /// Whether the time is up. If so it objects, because a client that stops waiting lets the command run unchecked.
    pub(super) fn is_out_of_time(&mut self) -> bool {
        let is_late = self.cx.time_left().is_zero();
        if is_late {
            self.object(&catalog::shell::COMMAND_LIMIT, "command could not be checked within the time limit");
        }
        is_late
    }

    /// Whether the rule is switched on. A family whose rules are off by default asks before it does any work.
    pub fn is_on(&self, rule: &Rule) -> bool {
        rule.verdict(self.cx.settings) != Verdict::Pass
    }

    /// Reports that the current step breaks `rule`. `what` completes "this ...".
    pub fn object(&mut self, rule: &Rule, what: impl Into<String>) {
        self.object_with(rule.objection(self.cx.settings, what));
    }

    /// As [`Judge::object`], where the rule's own advice would not fit the command.
    pub fn object_advising(&mut self, rule: &Rule, what: impl Into<String>, advice: &str) {
        self.object_with(Objection { advice: advice.to_owned(), ..rule.objection(self.cx.settings, what) });
    }

    /// Reports a breach of a rule that is not built in.
    pub fn object_with(&mut self, mut objection: Objection) {
        if objection.verdict == Verdict::Pass {
            return self.note(|| format!("{} matches, but is off", objection.rule));
        }
        if let Some(script) = &self.script {
            objection.offences.iter_mut().for_each(|offence| *offence = format!("{offence}, in `{script}`"));
        }
        if let Some(reasoning) = self.judgement.reasoning.last_mut().filter(|it| !it.rules.contains(&objection.rule)) {
            reasoning.rules.push(objection.rule.clone());
        }
        self.judgement.add(objection);
    }

    /// Records a fact for `explain`. On the hook path `text` is never called.
    pub fn note(&mut self, text: impl FnOnce() -> String) {
        if let Some(reasoning) = self.judgement.reasoning.last_mut() {
            reasoning.notes.push(text());
        }
    }

    /// Whether only a definite loss counts, as it does inside a script, a recipe or interpreter code.
    pub fn in_script(&self) -> bool {
        self.script.is_some()
    }

    /// The local file that opening `word` would reach, if that can be told.
    pub fn locate<'l>(&self, location: impl Into<Location<'l>>, word: &Word) -> Option<PathBuf> {
        match self.target(location, word, true) {
            Target::Local(path) => Some(path),
            _ => None,
        }
    }

    /// The file, as it is on disk now, whose content the line so far has copied or moved to `path`.
    pub fn origin(&self, path: &Path) -> PathBuf {
        match self.forecast.find(path) {
            Found::Real(origin) | Found::Copy(origin) => origin,
            Found::Absent | Found::Gone | Found::Made { .. } => path.to_owned(),
        }
    }

    /// The present text of the local file that `word` names, unless it holds secrets or is huge.
    pub fn read<'l>(&self, location: impl Into<Location<'l>>, word: &Word) -> Option<String> {
        host::read(&self.origin(&self.locate(location, word)?))
    }

    /// Whether the resolved `path` is in a folder that the user has granted in the client. This is slow, so it is
    /// asked last.
    pub fn is_granted(&self, path: &Path) -> bool {
        self.cx.event.setup(self.cx.workspace).granted.iter().any(|folder| path.starts_with(folder))
    }

    /// `path` as a message names it.
    pub fn show(&self, path: &Path) -> String {
        self.cx.workspace.display(path)
    }

    /// Records something that git could not restore.
    pub(super) fn lose(&mut self, loss: Loss) {
        self.judgement.losses.push(loss);
    }

    /// Records what is worth a copy of the disposable `path`, which goes without a question.
    pub(super) fn lose_output(&mut self, path: &Path) {
        let copies = self.classifier.worth_a_copy(path);
        let is_own = !copies.is_empty() && self.classifier.is_made(path);
        let stake = if is_own { Stake::Scratch } else { Stake::Doubtful };
        self.judgement.losses.extend(copies.into_iter().map(|path| Loss::Expendable(path, stake)));
    }

    /// Records a change that needs no undoing by itself.
    pub(super) fn also_change(&mut self, change: Loss) {
        self.harmless_changes.push(change);
    }

    pub(super) fn touch(&mut self, path: &Path, how: Touched, from: Option<&Path>) {
        if how.writes() {
            self.judgement.written.push(path.to_owned());
        }
        self.touches.push(Touch { path: path.to_owned(), how, from: from.map(Path::to_owned), changes: None });
    }
}
