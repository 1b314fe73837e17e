//! Decides whether a call failed, and which of its steps is to blame.
//!
//! The exit status is not enough. A pipe into `tail` hides a failure, `grep` exits 1 for "no match", and the status
//! never says which step of a line went wrong. So the output is read too, with care not to take an error in a log that
//! is being shown for one that is happening.

use super::step::{Step, Word, file_name};
use super::trigger::{self, Mistake, Trigger};
use super::workdir::Workdir;
use super::{imports, path_variable, rule};
use crate::diagnose::{self, Cause, ErrorMatch};
use crate::model::Status;
use crate::programs::{self, Role};
use crate::text;

/// How far from the end of the output a fatal error may be.
const LAST_LINES: usize = 6;

const LONGEST_ERROR: usize = 300;

/// Ended from outside: by `timeout`, Ctrl-C, `kill -9`, a closed pipe or `kill`.
const CUT_SHORT: [i32; 5] = [124, 130, 137, 141, 143];

/// The verdict on a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Assessment {
    /// Neither the status nor the visible output shows a failure.
    Passed,
    Failed(Failure),
    /// Neither: an interrupt, a question answered "no", CI that is pending, a job still running.
    Inconclusive,
}

/// A failure, and the step that is to blame.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// Which step is to blame.
    pub step: usize,
    pub cause: Cause,
    /// The line of output that says most.
    pub error: String,
    /// Identifies the error, whichever command prints it.
    pub signature: String,
    /// The line's exit status: 0 if the failure was hidden.
    pub exit: i32,
    /// What in the step the error blames, if it names anything.
    pub trigger: Option<Trigger>,
}

impl Failure {
    /// Whether the shell could not parse the line, so that no one step is to blame.
    pub fn is_about_whole_line(&self) -> bool {
        self.cause == Cause::Quoting && self.trigger.is_none()
    }

    /// The failure, given the whole of its line. A program is not missing if the line threw its own `PATH` away.
    pub fn in_line(self, command: &str) -> Self {
        if self.cause == Cause::Program && path_variable::is_lost_in(command, &self.error) {
            return Self { cause: Cause::Quoting, signature: self.error.clone(), trigger: None, ..self };
        }
        self
    }
}

/// Reads the result of a line. `modules` gives what a step would load.
pub fn assess(
    steps: &[Step],
    status: Status,
    output: &str,
    workdir: &Workdir,
    modules: &dyn Fn(&Step) -> Vec<String>,
) -> Assessment {
    let exit = match status {
        Status::Exit(code) if !CUT_SHORT.contains(&code) => Some(code),
        Status::Benign | Status::Unknown => None,
        _ => return Assessment::Inconclusive,
    };
    if steps.is_empty() {
        return Assessment::Inconclusive;
    }
    let failed = exit.is_some_and(|code| code != 0);
    let suspects: Vec<_> =
        (0..steps.len()).filter(|&at| exit != Some(0) || !steps[at].wiring.proven_by_success).collect();
    let investigation = Investigation { steps, suspects, exit: exit.unwrap_or(0), output, workdir, modules };
    let errors = if investigation.suspects.is_empty() { Vec::new() } else { diagnose::find_errors(output) };

    match investigation.culprit(&errors) {
        Some(failure) => Assessment::Failed(failure),
        None if failed && !investigation.is_answer() => Assessment::Failed(investigation.unexplained()),
        None if exit == Some(0) => Assessment::Passed,
        None => Assessment::Inconclusive,
    }
}

/// Reads the result of a line that is known to have failed. There is at least one step.
pub fn assess_failure(steps: &[Step], exit: i32, output: &str, workdir: &Workdir) -> Failure {
    let modules = |step: &Step| imports::WrittenFiles::default().modules(step, workdir);
    let investigation =
        Investigation { steps, suspects: (0..steps.len()).collect(), exit, output, workdir, modules: &modules };
    investigation.culprit(&diagnose::find_errors(output)).unwrap_or_else(|| investigation.unexplained())
}

/// Whether a line's status answers a question, rather than reporting a fault.
pub fn is_answer(steps: &[Step], exit: i32, output: &str) -> bool {
    let deciders = || steps.iter().filter(|step| step.wiring.fails_line);
    let asks = exit == 1 && deciders().any(|step| step.is(Role::Question));
    let is_quiet = output.trim().is_empty();
    deciders().any(|step| step.is(Role::CiWatcher))
        || asks && (is_quiet || !deciders().any(|step| step.does_work() && !step.is(Role::Question)))
        || is_quiet && deciders().all(|step| step.is_viewer() && !step.wiring.shows_errors)
}

struct Investigation<'a> {
    steps: &'a [Step],
    /// The steps that may have failed.
    suspects: Vec<usize>,
    exit: i32,
    output: &'a str,
    workdir: &'a Workdir,
    modules: &'a dyn Fn(&Step) -> Vec<String>,
}

impl Investigation<'_> {
    fn suspects(&self) -> impl DoubleEndedIterator<Item = (usize, &Step)> + Clone {
        self.suspects.iter().map(|&at| (at, &self.steps[at]))
    }

    fn failure(&self, step: usize, error: &ErrorMatch, mistake: Option<Mistake>) -> Failure {
        let trigger = mistake.map(|mistake| Trigger::new(mistake, &self.steps[step]));
        let line = text::clip(error.line, LONGEST_ERROR).into_owned();
        Failure { step, cause: error.cause, error: line, signature: error.signature(), exit: self.exit, trigger }
    }

    fn culprit(&self, errors: &[ErrorMatch]) -> Option<Failure> {
        let named = errors.iter().find_map(|error| self.named_culprit(error));
        named.or_else(|| self.forbidden_flag(errors)).or_else(|| self.likely_culprit(errors))
    }

    /// The failure of a step whose flag is ruled out here: "Squash merges are not allowed" for `--squash`. That is a
    /// setting of this project's, whatever the step was used on.
    fn forbidden_flag(&self, errors: &[ErrorMatch]) -> Option<Failure> {
        if self.exit == 0 || errors.iter().any(|error| error.cause != Cause::Unknown) {
            return None;
        }
        let mut lines = self.output.lines().rev().take(LAST_LINES).map(str::trim);
        let error =
            ErrorMatch { cause: Cause::Setup, line: lines.find(|line| diagnose::forbids(line))?, subject: None };
        self.suspects().filter(|(_, step)| step.does_work() && !step.checks()).find_map(|(at, step)| {
            let mut named = trigger::pieces(step).filter(|(_, piece)| rule::names_flag(error.line, piece, false));
            // With two flags named, it is their meeting that is ruled out.
            let (head, flag) = named.next().filter(|_| named.next().is_none())?;
            let mut failure = self.failure(at, &error, Some(Mistake::Word { head, word: flag.to_owned() }));
            failure.trigger.iter_mut().for_each(|trigger| trigger.dir = Some(step.dir.clone()));
            Some(failure)
        })
    }

    /// The failure of the step that contains the word that `error` complains of.
    fn named_culprit(&self, error: &ErrorMatch) -> Option<Failure> {
        let mut suspects: Vec<_> = self.suspects().filter(|(_, step)| self.may_have_printed(step, error)).collect();
        suspects.sort_by_key(|(_, step)| !is_reported_by(step, error));
        suspects.into_iter().find_map(|(at, step)| {
            let mistake = self.wrappers_mistake(step, error).or_else(|| self.mistake(step, error))?;
            Some(self.failure(at, error, Some(mistake)))
        })
    }

    /// The mistake of one of the step's wrappers, if the error is about that wrapper itself.
    fn wrappers_mistake(&self, step: &Step, error: &ErrorMatch) -> Option<Mistake> {
        let is_named = |wrapper: &&Step| match error.cause {
            Cause::Program => error.subject.is_some(),
            Cause::Usage => is_reported_by(wrapper, error),
            _ => false,
        };
        step.wiring.wrappers.iter().filter(is_named).find_map(|wrapper| self.mistake(wrapper, error))
    }

    /// Whether `error` can be the step's own message, rather than text that it was asked to show.
    fn may_have_printed(&self, step: &Step, error: &ErrorMatch) -> bool {
        let blamed_by_status = self.exit != 0 && may_decide(step);
        step.does_work() || blamed_by_status || is_reported_by(step, error) || is_from_shell(error)
    }

    fn mistake(&self, step: &Step, error: &ErrorMatch) -> Option<Mistake> {
        match (error.cause, error.subject) {
            (Cause::Program, Some(name)) => {
                (step.program() == name).then(|| Mistake::Program { name: name.to_owned() })
            }
            // Some shells and clients leave the name out.
            (Cause::Program, None) if self.steps.iter().filter(|step| step.does_work()).eq([step]) => {
                Some(Mistake::Program { name: step.program().to_owned() })
            }
            (Cause::Module, Some(name)) => {
                let loaded = imports::package(name).filter(|package| *package == name || name.contains('/'));
                match loaded.filter(|package| (self.modules)(step).iter().any(|module| module == package)) {
                    Some(name) => {
                        Some(Mistake::Module { interpreter: step.program().to_owned(), name: name.to_owned() })
                    }
                    None => rejected_word(step, name.trim_end_matches(".__main__")),
                }
            }
            (Cause::Usage, Some(word)) => surplus_operand(step, error, word).or_else(|| rejected_word(step, word)),
            (Cause::Setup, Some(word)) => rejected_word(step, word),
            (Cause::Quoting, Some(text)) => misread_text(step, text, is_from_shell(error)),
            (Cause::Path, _) => self.missing_path(step, error.line),
            _ => None,
        }
    }

    fn missing_path(&self, step: &Step, line: &str) -> Option<Mistake> {
        let is_named = |word: &Word| {
            let full = self.workdir.absolute(self.workdir.resolve(&step.dir, &word.text));
            names(line, &word.text) || names(line, &full.to_string_lossy())
        };
        let head = step.head_positions();
        let is_path = |at: usize, word: &Word| match at {
            0 => word.text.contains('/') && !step.is_interpreter(),
            _ => trigger::may_be_path(word) && (step.is_interpreter() || !head.contains(&at)),
        };
        // The program is tried last, since it may only be the one that reports the error: `./run.sh: data.csv: No such
        // file`.
        let (at, word) = step.words.iter().enumerate().rev().find(|&(at, word)| is_path(at, word) && is_named(word))?;
        if at == 0 && line.starts_with(&word.text) {
            return None;
        }
        let program = if at == 0 { "" } else { step.name() };
        let path = self.workdir.resolve(&step.dir, &word.text);
        // A path that was to be deleted and is already gone is no mistake to warn of.
        (!path.is_empty() && !matches!(program, "rm" | "rmdir"))
            .then(|| Mistake::Path { program: program.to_owned(), path })
    }

    /// The failure of the step that most likely printed the most informative of `errors`, none of which names a word of
    /// any step.
    fn likely_culprit(&self, errors: &[ErrorMatch]) -> Option<Failure> {
        // A red test may quote any error at all; only a missing program or module outranks it.
        let is_red = errors.iter().any(|error| error.cause == Cause::Code && !error.is_traceback());
        let outranked =
            |error: &ErrorMatch| is_red && !matches!(error.cause, Cause::Program | Cause::Module | Cause::Code);
        errors.iter().filter(|error| !outranked(error)).find_map(|error| {
            let reporter = self.suspects().find(|(_, step)| is_reported_by(step, error));
            let (at, _) = reporter.or_else(|| self.quoted_by(error)).or_else(|| self.likely_worker(error))?;
            Some(self.failure(at, &error.explained(self.output), None))
        })
    }

    /// The step whose operand `error` quotes, in a line that failed.
    fn quoted_by(&self, error: &ErrorMatch) -> Option<(usize, &Step)> {
        let is_quoted =
            |word: &Word| ['\'', '"'].iter().any(|mark| error.line.contains(&format!("{mark}{}{mark}", word.text)));
        let mut speakers = self.suspects().filter(|(_, step)| may_decide(step) && step.operands().any(is_quoted));
        speakers.next().filter(|_| self.exit != 0 && error.cause != Cause::Code && !self.is_answer())
    }

    /// The last step that may have failed the line. A filter in a pipe seldom fails without giving its name.
    fn last_decider(&self) -> Option<(usize, &Step)> {
        let mut deciders = self.suspects().filter(|(_, step)| may_decide(step));
        deciders.clone().rfind(|(_, step)| !step.wiring.is_piped_into).or_else(|| deciders.next_back())
    }

    /// The last step that starts a pipeline or stands alone.
    fn last_source(&self) -> Option<(usize, &Step)> {
        self.suspects().rfind(|(_, step)| !step.wiring.is_piped_into)
    }

    fn likely_worker(&self, error: &ErrorMatch) -> Option<(usize, &Step)> {
        if self.exit == 0 && !self.proves_failure(error) {
            return None;
        }
        let workers = self.suspects().filter(|(_, step)| step.does_work());

        let named = workers.clone().rfind(|(_, step)| self.output.contains(&step.head()));
        let checker = workers.clone().rfind(|(_, step)| error.cause == Cause::Code && step.checks());
        let by_status =
            || self.last_decider().or_else(|| self.last_source()).filter(|_| self.exit != 0 && !self.is_answer());
        checker.or(named).or_else(|| workers.clone().next_back()).or_else(by_status)
    }

    /// Whether `error` proves a failure although the line exited 0. A stray "permission denied" is often only a
    /// warning, `--help` prints a usage too, and a program that went on after "error:" has recovered.
    fn proves_failure(&self, error: &ErrorMatch) -> bool {
        match error.cause {
            Cause::Path | Cause::Access => false,
            Cause::Unknown => {
                !error.is_usage_text()
                    && self.output.trim_end().lines().rev().take(LAST_LINES).any(|line| line.trim() == error.line)
            }
            _ => true,
        }
    }

    fn is_answer(&self) -> bool {
        is_answer(self.steps, self.exit, self.output)
    }

    fn unexplained(&self) -> Failure {
        let mut deciders = self.suspects().filter(|(_, step)| step.wiring.fails_line);
        let worker = deciders.rfind(|(_, step)| step.does_work());
        let blamed = worker.or_else(|| self.last_decider()).or_else(|| self.last_source());
        let at = blamed.map_or(self.steps.len() - 1, |(at, _)| at);
        self.failure(at, &ErrorMatch::last_line_of(self.output), None)
    }
}

/// Whether the line's status may be the step's. `head` or `tail` at the end of a pipe has nothing to fail on.
fn may_decide(step: &Step) -> bool {
    step.wiring.fails_line && !(step.wiring.is_piped_into && step.is(Role::PassThrough))
}

/// Whether the message starts with the name of the step's program, as a Unix tool's errors do.
fn is_reported_by(step: &Step, error: &ErrorMatch) -> bool {
    error.reporter().is_some_and(|reporter| file_name(reporter) == file_name(step.program()))
}

/// Whether a shell printed it, rather than a program that the shell ran.
fn is_from_shell(error: &ErrorMatch) -> bool {
    // Inside `eval`, zsh calls itself `(eval)`.
    error.line.split_once(':').is_some_and(|(name, _)| name == "(eval)" || programs::is(name, Role::Shell))
}

/// Whether `line` has `word` on its own, not as part of a longer path.
fn names(line: &str, word: &str) -> bool {
    namings(line, word).any(|(_, after)| !after.starts_with('/'))
}

/// The text before and after each place where `line` has `path`, alone or as the start of a longer one.
pub fn namings<'a>(line: &'a str, path: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let is_edge = |c: char| c.is_whitespace() || ":'\"`‘’".contains(c);
    let places = line.match_indices(path).map(move |(at, _)| (&line[..at], &line[at + path.len()..]));
    places.filter(move |(before, after)| {
        let is_prose = before.ends_with(' ') && after.starts_with(' ') && path.chars().all(char::is_alphabetic);
        !is_prose
            && (before.is_empty() || before.ends_with(is_edge))
            && (after.is_empty() || after.starts_with(is_edge) || after.starts_with('/'))
    })
}

/// The piece of an argument that the error calls `word`, perhaps without its dashes or value.
fn rejected_word(step: &Step, word: &str) -> Option<Mistake> {
    let word = word.split('=').next().unwrap_or(word);
    let letter = word.trim_start_matches('-').parse::<char>().ok();
    let is_undashed =
        |piece: &str| piece.starts_with('-') && piece.trim_start_matches('-') == word.trim_start_matches('-');
    let is_bundled = |piece: &str| {
        piece.len() <= "-abc".len()
            && letter.is_some_and(|letter| Word::typed(piece).short_flags().any(|flag| flag == letter))
    };
    let (head, piece) = trigger::pieces(step)
        .find(|(_, piece)| *piece == word)
        .or_else(|| trigger::pieces(step).find(|(_, piece)| is_undashed(piece)))
        .or_else(|| trigger::pieces(step).find(|(_, piece)| is_bundled(piece)))?;
    Some(Mistake::Word { head, word: piece.to_owned() })
}

/// The mistake of giving too many operands. An "unexpected" one is rejected for its position, not for its text.
fn surplus_operand(step: &Step, error: &ErrorMatch, word: &str) -> Option<Mistake> {
    let count = step.operands().position(|operand| operand.text == word)? + 1;
    (count > 1 && error.may_be_surplus()).then(|| Mistake::Operands { head: step.head(), count })
}

/// The mistake of writing characters that are read as a pattern. For example, zsh refuses a glob that matches nothing.
fn misread_text(step: &Step, text: &str, by_shell: bool) -> Option<Mistake> {
    let word = step.args().iter().find(|word| word.text.contains(text))?;
    let text = match text.find(['*', '?', '[']).filter(|_| by_shell) {
        Some(at) if word.is_flag() => &text[..=at],
        // A program that takes files was given a real glob, which may match next time.
        Some(_) if step.is(Role::Housekeeping) || step.head() == step.program() => return None,
        // So may a star in any operand, and in quotes it would mean something else: git then looks in subfolders too.
        Some(at) if text[at..].starts_with('*') => return None,
        Some(at) => &text[at..=at],
        None if by_shell => return None,
        None => text,
    };
    Some(Mistake::Text { head: step.head(), text: text.to_owned(), unquoted: by_shell })
}

#[cfg(test)]
mod tests {
    use super::super::step::parse;
    use super::*;

    fn assessment(line: &str, status: Status, output: &str) -> Assessment {
        assess(&parse(line), status, output, &Workdir::example(), &|step| {
            step.args().iter().map(|word| word.text.clone()).collect()
        })
    }

    /// The blamed head, the cause and the trigger's topic.
    fn blame(line: &str, exit: i32, output: &str) -> (String, Cause, Option<String>) {
        let Assessment::Failed(failure) = assessment(line, Status::Exit(exit), output) else {
            panic!("{line} did not fail")
        };
        (
            parse(line)[failure.step].head(),
            failure.cause,
            failure.trigger.map(|trigger| trigger.topic().replace('\n', " | ")),
        )
    }

    #[test]
    fn blames_the_step_and_word_that_the_error_names() {
        let cases = [
            ("cd web && pnpm build", "bash: line 1: pnpm: command not found", "pnpm build", "program pnpm"),
            ("cd web && pnpm build", "bash: line 1: cd: web: No such file or directory", "cd", "path web"),
            ("sed -n 1p a | cat -vA", "cat: illegal option -- A", "cat", "word cat | -vA"),
            ("git fetch && npm run lint", "npm error Missing script: \"lint\"", "npm run lint", "word npm run | lint"),
            (
                "gh pr view --json url,threads",
                "Unknown JSON field: \"threads\"",
                "gh pr view",
                "word gh pr view | threads",
            ),
            ("python -m pytest", "/usr/bin/python: No module named pytest", "python -m pytest", "module pytest"),
            ("rg -n file src tests", "rg: tests: No such file or directory (os error 2)", "rg", "path tests"),
            ("bin/test a", "zsh:1: no such file or directory: bin/test", "bin/test a", "path bin/test"),
        ];
        for (line, output, head, topic) in cases {
            let (blamed, _, found) = blame(line, 1, output);
            assert_eq!((&*blamed, found.as_deref()), (head, Some(topic)), "{line}");
        }
    }

    #[test]
    fn hears_a_failure_behind_a_pipe() {
        assert_eq!(
            blame("cargo test 2>&1 | tail -5", 0, "test result: FAILED. 1 passed"),
            ("cargo test".into(), Cause::Code, None)
        );
        assert_eq!(blame("just ci; echo done", 0, "bash: just: command not found\ndone").1, Cause::Program);
    }

    #[test]
    fn a_red_test_outranks_the_errors_it_quotes() {
        let output = "open config.yml: no such file or directory\n--- FAIL: TestLoad";
        assert_eq!(blame("go test ./... && git commit -m x", 1, output), ("go test".into(), Cause::Code, None));
    }

    #[test]
    fn shown_text_is_not_a_failure() {
        for line in ["cat ci.log | tail", "gh run view 7 --log | tail", "git log -p | head", "make"] {
            let output = "bash: tsc: command not found\n--- FAIL: TestLoad";
            assert_eq!(assessment(line, Status::Exit(0), output), Assessment::Passed, "{line}");
        }
    }

    #[test]
    fn answers_and_interrupts_are_not_failures() {
        let cases = [
            ("git status && grep -n todo src/a.rs", 1, "On branch main"),
            ("ls | grep x", 1, ""),
            ("which hk", 1, "hk not found"),
            ("ls notes 2>/dev/null", 2, ""),
            ("gh pr checks 7", 8, "build\tpending\t0"),
            ("npm run dev", 130, ""),
        ];
        for (line, exit, output) in cases {
            assert_eq!(assessment(line, Status::Exit(exit), output), Assessment::Inconclusive, "{line}");
        }
    }
}
