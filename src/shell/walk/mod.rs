//! Follows a command line as bash or zsh would, without running any of it.
//!
//! The walk carries a small set of [`State`]s, one for each way things may have gone so far: a
//! `cd` that worked and one that did not, each side of an `if`. A command is expanded once in
//! each. Where the walk cannot tell it keeps both ways or leaves a stretch of text unknown, so it
//! may report a command that will not run, and must not drop one that will.

mod budget;
mod builtins;
mod children;
mod conditions;
mod control;
mod expand;
mod files;
mod find;
mod loops;
mod options;
mod output;
mod pattern;
mod recipes;
mod redirects;
mod regex;
mod simple;
mod state;
mod streams;
mod variables;
mod wrappers;
mod zsh;

pub use recipes::{RECIPE_RUNNERS, package_globs, recipe_names};

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::syntax::{self, tree::Script};
use super::{Dialect, Gap, Host, Input, Invocation, Limit, MAX_BYTES, Output, Problem, Remote, Walk, resolve};
use crate::programs::{Source, Word};
use budget::Budget;
use files::Files;
use state::{State, States};

/// As [`walk_in`], for a command that is given to `sh` or bash.
pub fn walk(command: &str, start_dir: &Path, host: &mut dyn Host) -> Walk {
    walk_in(Dialect::Bash, command, start_dir, host)
}

/// Finds every program that `command` may run when it starts in `start_dir`.
pub fn walk_in(dialect: Dialect, command: &str, start_dir: &Path, host: &mut dyn Host) -> Walk {
    let uses_last_argument = command.contains("$_") || command.contains("${_}");
    let walker = Walker { dialect, uses_last_argument, ..Walker::new(host) };
    walker.run(start_dir, |walker, state, frame| walker.code(command, state, frame))
}

/// As [`walk()`], for a program that is started with these words and no shell.
pub fn walk_words(words: &[Word], start_dir: &Path, host: &mut dyn Host) -> Walk {
    Walker::new(host).run(start_dir, |walker, state, frame| {
        let words = words.iter().flat_map(|word| walker.expand_glob(word, state.dir.as_deref())).collect();
        walker.invoke(words, Vec::new(), false, state, frame)
    })
}

/// The paths that a [glob](Word::glob) matches from `dir`. Any other word, and a glob that matches nothing, is kept.
pub fn expand_glob(word: &Word, dir: Option<&Path>, host: &mut dyn Host) -> Vec<Word> {
    Walker::new(host).expand_glob(word, dir)
}

struct Walker<'h> {
    host: &'h mut dyn Host,
    /// That of the line itself. The code that it starts may be in another.
    dialect: Dialect,
    budget: Budget,
    invocations: Vec<Rc<Invocation>>,
    gaps: Vec<Gap>,
    left_a_glob: bool,
    files: Files,
    /// What each invocation prints, once that has been asked.
    outputs: HashMap<usize, Option<Word>>,
    /// The variables that the line sets, in any state.
    assigned: HashSet<String>,
    /// The aliases that `git config` sets in the line.
    git_aliases: HashMap<String, Word>,
    /// The functions, aliases and scripts that the walk is inside, so that it enters none twice.
    active: Vec<String>,
    /// Whether `$_` is worth keeping. It changes with every command, which keeps states apart.
    uses_last_argument: bool,
}

/// What a command inherits from the code around it, and cannot change for that code.
#[derive(Clone, Default)]
struct Frame {
    stdin: Input,
    stdout: Output,
    /// Whether a pipe of this very command gives its input, and takes its output.
    piped: (bool, bool),
    parent: Option<usize>,
    remote: Option<Arc<Remote>>,
    script: Option<Arc<str>>,
    span: Range<usize>,
    /// Whether the code is not the line's own text, so that its spans mean nothing there.
    foreign: bool,
    /// Where the unknown stretches in the code's own text came from.
    hole_sources: Vec<Source>,
    depth: usize,
    /// How many loops `break` and `continue` can leave from here.
    loops: usize,
    /// Whether a failure is tested for, and so does not trigger `set -e`.
    tested: bool,
    certain: bool,
    /// Whether an `&` lies between here and the start of the enclosing function.
    background: bool,
}

impl Frame {
    fn uncertain(&self) -> Self {
        Self { certain: false, ..self.clone() }
    }

    fn tested(&self) -> Self {
        Self { tested: true, ..self.clone() }
    }

    fn in_loop(&self) -> Self {
        Self { loops: self.loops + 1, ..self.clone() }
    }

    fn deeper(&self) -> Self {
        Self { depth: self.depth + 1, ..self.clone() }
    }
}

impl<'h> Walker<'h> {
    fn new(host: &'h mut dyn Host) -> Self {
        Self {
            host,
            dialect: Dialect::Bash,
            budget: Budget::for_line(),
            invocations: Vec::new(),
            gaps: Vec::new(),
            left_a_glob: false,
            files: Files::default(),
            outputs: HashMap::new(),
            assigned: HashSet::new(),
            git_aliases: HashMap::new(),
            active: Vec::new(),
            uses_last_argument: false,
        }
    }

    /// Walks `body` in a new shell that starts in `start_dir`.
    fn run(mut self, start_dir: &Path, body: impl Fn(&mut Self, State, &Frame) -> States) -> Walk {
        let frame = Frame { certain: true, ..Frame::default() };
        let dir = start_dir.is_absolute().then(|| resolve(Some(start_dir), ".")).flatten();
        let start = State::new(dir, options::ShellOptions::of(self.dialect));
        self.subshell(start, &frame, |walker, state| body(walker, state, &frame));
        if self.budget.is_spent() {
            self.note(Problem::Limit(Limit::Work), &frame);
        }
        Walk {
            invocations: self.invocations.into_iter().map(Rc::unwrap_or_clone).collect(),
            gaps: self.gaps,
            left_a_glob: self.left_a_glob,
        }
    }

    /// Parses `text` and walks it in the shell that `state` describes.
    fn code(&mut self, text: &str, state: State, frame: &Frame) -> States {
        if !self.budget.spend(text.len().min(MAX_BYTES)) {
            return vec![state];
        }
        self.script(&syntax::parse(text, state.options.dialect, frame.depth), state, frame)
    }

    /// Walks code that an expansion runs on the side.
    fn side_code(&mut self, text: &str, state: State, frame: &Frame) -> States {
        let inner = Frame { foreign: true, ..frame.deeper().uncertain() };
        self.enter(String::new(), 0, state, (frame, &inner), |walker, state| walker.code(text, state, &inner))
    }

    fn script(&mut self, script: &Script, state: State, frame: &Frame) -> States {
        if let Some(problem) = &script.problem {
            self.note(problem.clone(), frame);
        }
        self.list(&script.list, vec![state], frame)
    }

    fn note(&mut self, problem: Problem, frame: &Frame) {
        let gap = Gap { problem, script: frame.script.clone() };
        if self.gaps.last() != Some(&gap) {
            self.gaps.push(gap);
        }
    }

    /// Records an invocation and returns its index. States that differ in nothing it can see
    /// give the same invocation in a row, which is recorded once.
    fn emit(&mut self, invocation: Invocation) -> usize {
        let repeat = self.invocations.last().is_some_and(|last| **last == invocation);
        // A repeat whose output is used is kept: a loop may print the same text twice, and each `mktemp` differs.
        if !repeat || invocation.stdout != Output::Shown {
            self.host.observe(&invocation);
            self.invocations.push(Rc::new(invocation));
        }
        self.invocations.len() - 1
    }
}
