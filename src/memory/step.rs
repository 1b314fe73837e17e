//! A command line as the memory sees it: the programs it runs, each with its words and folder.
//!
//! Lessons are about steps, not lines, so that `cd web && npm test | tail` and `npm test` run from
//! `web` are the same thing.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::workdir::Workdir;
use crate::diagnose::Cause;
use crate::programs::table::conventions::{
    ACTIVATING, CHECKING, GENERATING, INSTALLING, MENDING, PREPARING, RUNNING, STARTING, has_part,
};
use crate::programs::{self, Arg, Change, Job, Known, Role};
use crate::shell::{self, Join, Nesting, Outline, Simple, Token};
use crate::text;

/// Bounds on the work that one line can ask for.
const MOST_STEPS: usize = 64;
const MOST_WRAPPERS: usize = 4;
const MOST_WORDS: usize = 128;
const LONGEST_WORD: usize = 8 << 10;

const LONGEST_STORED_WORD: usize = 400;

/// A program in one of these folders is the system's own, and so is the one that the table of programs describes.
const SYSTEM_FOLDERS: &[&str] = &["/bin/", "/sbin/", "/usr/", "/opt/homebrew/"];

/// One program run by a line. Its words stay as they were typed, because a lesson about `python` being missing says
/// nothing about `python3`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The program and its arguments, past wrappers such as `env` and `timeout`. Never empty.
    pub words: Vec<Word>,
    /// `NAME=value`, as typed, whether before the program or exported earlier in the line.
    pub variables: Vec<String>,
    /// Earlier steps of the line that change its environment: `source .venv/bin/activate`.
    pub setup: Vec<String>,
    /// The folder that it runs in, as a stored path (see [`Workdir`]).
    pub dir: String,
    #[serde(skip)]
    pub wiring: Wiring,
}

/// A word of a step. It is stored as typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Word {
    /// Without quotes.
    pub text: String,
    /// As typed.
    pub typed: String,
}

/// How a step is connected to files and to the rest of its line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wiring {
    /// The wrappers before its program, outermost first, each as a step of its own. They can be missing, or reject a
    /// flag, like any program.
    pub wrappers: Vec<Step>,
    /// Files that its output is sent to.
    pub outputs: Vec<String>,
    /// Its heredoc.
    pub input: String,
    /// Whether an exit status of 0 for the line proves that this step succeeded.
    pub proven_by_success: bool,
    /// Whether a failure of this step makes the whole line fail.
    pub fails_line: bool,
    /// Whether it runs unless an earlier step fails, and its error messages reach the output that the hook sees.
    pub shows_errors: bool,
    /// Whether its input comes from a pipe.
    pub is_piped_into: bool,
    /// Whether the line tolerates its failure (`|| true`, `2>/dev/null`), or may not run it at all.
    pub is_optional: bool,
}

/// The steps of `line`, when it is started in `workdir`.
pub fn steps(line: &str, workdir: &Workdir) -> Vec<Step> {
    steps_in(&shell::outline_in(workdir.shell, line), line, workdir)
}

/// As [`steps`], for a line that has been parsed.
pub fn steps_in(outline: &Outline, line: &str, workdir: &Workdir) -> Vec<Step> {
    let mut inherited = Step { dir: workdir.start(), ..Step::default() };
    let mut steps = Vec::new();
    let commands = &outline.commands;
    for (index, simple) in commands.iter().enumerate().take(MOST_STEPS) {
        if simple.nesting >= Nesting::Function {
            continue;
        }
        let typed =
            |token: &Token| text::head(line.get(token.span.clone()).unwrap_or(&token.text), LONGEST_WORD).to_owned();
        let word = |token: &Token| Word { text: text::head(&token.text, LONGEST_WORD).to_owned(), typed: typed(token) };
        let step_of =
            |tokens: &[Token]| Step { words: tokens.iter().take(MOST_WORDS).map(word).collect(), ..inherited.clone() };
        let layers: Vec<_> = simple.commands(Change::Nothing).collect();
        let Some(launched) = layers.last() else { continue };
        let mut step = step_of(launched);
        let before = simple.words[..simple.words.len() - launched.len()].iter();
        let assignments = simple.assignments.iter().chain(before.filter(|word| programs::is_assignment(&word.text)));
        step.variables.extend(assignments.take(MOST_WORDS).map(typed));
        step.wiring = wiring(simple, &commands[index + 1..]);
        let wrappers = layers.windows(2).take(MOST_WRAPPERS).map(|pair| step_of(wrapper_words(pair[0], pair[1])));
        step.wiring.wrappers = wrappers.map(|it| Step { variables: step.variables.clone(), ..it }).collect();

        match (step.program(), step.args()) {
            ("cd" | "pushd", [.., to]) => inherited.dir = workdir.resolve(&inherited.dir, &to.text),
            ("export", args) => inherited.variables.extend(args.iter().take(8).map(|word| short(&word.typed))),
            ("source" | "." | "eval", _) => inherited.setup.push(short(&step.text())),
            (_, [verb, ..]) if programs::is_in(&verb.text, ACTIVATING) => inherited.setup.push(short(&step.text())),
            _ => {}
        }
        steps.push(step);
    }
    steps
}

/// The step of a stored command that has only one.
pub fn alone(command: &str) -> Option<Step> {
    let words = shlex::split(command)?.into_iter().skip_while(|word| programs::is_assignment(word));
    let words: Vec<_> = words.map(|text| Word { typed: shell::quote(&text).into_owned(), text }).collect();
    (!words.is_empty()).then(|| Step { words, ..Step::default() })
}

fn short(text: &str) -> String {
    text::clip(text, LONGEST_STORED_WORD).into_owned()
}

/// The words by which lessons about the wrapper in `outer`, which runs `inner`, are found. Without flags that is only its
/// name. With flags it is the whole command, which is also how format version 1 stored the lessons of such a line.
fn wrapper_words<'a>(outer: &'a [Token], inner: &[Token]) -> &'a [Token] {
    let has_flags = outer[..outer.len() - inner.len()].iter().any(|word| programs::is_flag(&word.text));
    if has_flags { outer } else { &outer[..1] }
}

fn wiring(simple: &Simple, later: &[Simple]) -> Wiring {
    let mut wiring =
        Wiring { proven_by_success: simple.proven_by_success, fails_line: simple.fails_line, ..Wiring::default() };
    wiring.is_piped_into = simple.before == Join::Pipe;
    let (mut diverted, mut merged, mut silenced) = (false, false, false);
    for redirect in &simple.redirects {
        match (redirect.fd, redirect.operator) {
            (Some(2), ">&") => merged = true,
            (Some(2), _) | (_, "&>" | "&>|" | "&>>") => silenced = true,
            (_, ">" | ">>" | ">|") => {
                diverted = true;
                wiring
                    .outputs
                    .extend((!redirect.target.text.starts_with("/dev/")).then(|| redirect.target.text.clone()));
            }
            _ => wiring.input.extend(redirect.body.as_ref().map(|body| &*body.text)),
        }
    }
    let mut pipeline =
        later.iter().filter(|next| next.nesting != Nesting::Substitution).take_while(|next| next.before == Join::Pipe);
    let filtered = pipeline.any(|next| !next.program().is_some_and(|program| programs::is(program, Role::PassThrough)));
    let runs = simple.nesting <= Nesting::Group && simple.before != Join::Or && simple.after != Join::Background;
    wiring.shows_errors = runs && !silenced && !(merged && (diverted || filtered));
    let is_discarded = simple.redirects.iter().any(|redirect| silenced && redirect.target.text == "/dev/null");

    wiring.is_optional =
        is_discarded || simple.nesting == Nesting::Control || [simple.before, simple.after].contains(&Join::Or);
    wiring
}

impl Step {
    /// A step of these words, each as typed.
    pub fn of_words(words: &[String]) -> Self {
        Self { words: words.iter().map(|word| Word::typed(word)).collect(), ..Self::default() }
    }

    /// The program as typed, with its folder if it has one.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| &word.text)
    }

    /// The program without its folder, if that is a system one. A project's `bin/test` is not `test`.
    pub fn name(&self) -> &str {
        let program = self.program();
        if SYSTEM_FOLDERS.iter().any(|folder| program.starts_with(folder)) { file_name(program) } else { program }
    }

    /// The program's entry in the table, unless it is a project's own file of that name.
    fn known(&self) -> Option<Known> {
        Some(self.name()).filter(|name| !name.contains('/')).and_then(programs::find)
    }

    /// Whether it has `role`, given its arguments.
    pub fn is(&self, role: Role) -> bool {
        !self.name().contains('/') && programs::roles(&self.words).has(role)
    }

    /// The step, and then each of its wrappers.
    pub fn with_wrappers(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.wiring.wrappers)
    }

    pub fn args(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The step as it could be typed again.
    pub fn text(&self) -> String {
        let words = self.words.iter().map(|word| &*word.typed);
        self.variables.iter().map(String::as_str).chain(words).collect::<Vec<_>>().join(" ")
    }

    /// The step without its wiring and with its long words cut, to be stored.
    pub fn abridged(&self) -> Self {
        let cut = |word: &Word| match word.typed.len() {
            ..=LONGEST_STORED_WORD => word.clone(),
            _ => Word::typed(&shell::quote(&text::clip(&word.text, LONGEST_STORED_WORD / 4))),
        };
        let clipped = |texts: &[String]| texts.iter().map(|text| short(text)).collect();
        let words = self.words.iter().map(cut).collect();
        Self {
            words,
            variables: clipped(&self.variables),
            setup: clipped(&self.setup),
            dir: self.dir.clone(),
            wiring: Wiring::default(),
        }
    }

    /// Whether the program runs a script that it is given.
    pub fn is_interpreter(&self) -> bool {
        programs::is(self.program(), Role::Interpreter)
    }

    /// How many words name the program: three in `python -m pytest`, else one.
    pub fn launcher_length(&self) -> usize {
        match self.args() {
            [flag, _, ..] if flag.text == "-m" && self.is_interpreter() => 3,
            _ => 1,
        }
    }

    /// The step's *head*, which is its program and subcommands: `cargo test`, `npm run lint`, `python manage.py`.
    pub fn head(&self) -> String {
        self.head_before(self.words.len())
    }

    /// As much of the head as comes before word number `end`.
    pub fn head_before(&self, end: usize) -> String {
        let positions = self.head_positions().into_iter().take_while(|&at| at < end);
        positions.map(|at| &*self.words[at].text).collect::<Vec<_>>().join(" ")
    }

    /// Which words make up the head.
    pub fn head_positions(&self) -> Vec<usize> {
        let mut positions: Vec<_> = (0..self.launcher_length()).collect();
        let roles = self.known().map(|known| known.roles).unwrap_or_default();
        if positions.len() > 1 || roles.has(Role::Viewer) || roles.has(Role::Housekeeping) {
            return positions;
        }
        if self.is_interpreter() {
            positions.extend(self.args().first().filter(|script| !script.is_flag()).map(|_| 1));
            return positions;
        }
        let mut wanted = 1 + usize::from(roles.has(Role::TwoDeep));
        for (at, word) in self.words.iter().enumerate().skip(1) {
            if word.is_subcommand() {
                positions.push(at);
                wanted -= usize::from(!(positions.len() == 2 && wanted == 1 && programs::is_in(&word.text, RUNNING)));
            } else if !word.is_flag() && !self.words[at - 1].is_flag() {
                break;
            }
            if wanted == 0 {
                break;
            }
        }
        positions
    }

    /// The words that are neither head nor flag.
    pub fn operands(&self) -> impl Iterator<Item = &Word> {
        let head = self.head_positions();
        self.words
            .iter()
            .enumerate()
            .filter(move |(at, word)| !head.contains(at) && !word.is_flag())
            .map(|(_, word)| word)
    }

    /// Whether it only shows text, which may well hold errors that are not its own.
    pub fn is_viewer(&self) -> bool {
        self.is(Role::Viewer)
    }

    /// Whether it does the line's real work, rather than showing or arranging things.
    pub fn does_work(&self) -> bool {
        !self.is_viewer() && !self.is(Role::Housekeeping)
    }

    /// Whether it writes a file's text from the shell, as a file tool would.
    pub fn edits(&self) -> bool {
        // To `sed`, `perl` and their like, `-i` means "in place".
        let edits_in_place = |known: Known| {
            let has_flag = known.syntax.lists(if known.is(Role::Interpreter) { "-i" } else { "--in-place" });
            has_flag && known.syntax.parse(self.args()).has("-i")
        };
        self.known().is_some_and(edits_in_place)
            || self.is(Role::Patches)
            || !self.wiring.outputs.is_empty() && self.is_viewer()
    }

    /// Whether it tests, lints or builds the code.
    pub fn checks(&self) -> bool {
        let head = self.head();
        Job::of(&self.words).is_some() || CHECKING.split(' ').any(|word| head.contains(word))
    }

    /// Whether a warning about `cause` would tell the agent nothing new. A hint reaches the model only together with
    /// the command's result. By then a cheap probe, such as `cd`, `find` or a viewer in a pipeline, has printed its own
    /// error in plain sight. If a fix is known, it is given after the failure instead.
    pub fn needs_no_warning(&self, cause: Cause) -> bool {
        let is_probe = matches!(self.name(), "cd" | "find") || self.is_viewer() && !self.wiring.fails_line;
        is_probe && self.wiring.shows_errors && cause != Cause::Program
    }

    /// Whether it fetches programs or modules: `pip install`, `npm ci`, `uv add`.
    pub fn installs(&self) -> bool {
        self.install_verb().is_some()
    }

    /// Which word says that it installs. Only to a package manager do `add` and `get` mean that.
    fn install_verb(&self) -> Option<usize> {
        let tool = programs::find(&self.words.get(self.launcher_length() - 1)?.text);
        let manages = tool.is_some_and(|known| known.is(Role::PackageManager) || !known.manifests.is_empty());
        let is_verb = |word: &Word| word.text == "install" || manages && programs::is_in(&word.text, INSTALLING);
        let at = self.args().iter().take(self.launcher_length() + 1).position(is_verb)?;
        self.does_work().then_some(at + 1)
    }

    /// The packages that it installs by name, without their versions. A folder or a file of requirements is not one.
    pub fn packages(&self) -> impl Iterator<Item = &str> {
        let words = self.install_verb().map_or(&[][..], |at| &self.words[at + 1..]);
        let names = words.iter().filter(|word| !word.is_flag() && !word.text.ends_with(".txt"));
        let names = names.filter_map(|word| word.text.trim_start_matches('@').split(['@', '=', '<', '>', '[']).next());
        names.filter(|name| !name.starts_with('.'))
    }

    /// Whether one of its first words has a part that is in `list`: `fix` in `npm run lint:fix`.
    pub fn says(&self, list: &str) -> bool {
        self.words.iter().take(4).any(|word| has_part(&word.text, list))
    }

    /// Whether it looks like setup for later steps, such as an install, a build or a login.
    pub fn prepares(&self) -> bool {
        self.installs()
            || !self.is_viewer() && [GENERATING, MENDING, STARTING, PREPARING].iter().any(|list| self.says(list))
    }

    /// The word that names the project's own program which it runs: `./cmd/shop` in `go run ./cmd/shop`.
    pub fn own_tool(&self) -> Option<&Word> {
        let runs_scripts = || !self.is_interpreter() && self.known().is_some_and(|known| known.language.is_some());
        // Later operands are the program's own.
        let start = self.head_positions().last()? + 1;
        let first = self.words.get(start).filter(|word| !word.is_flag());
        if self.is(Role::RunsSource) {
            let mut launching = self.words[start..].iter().take_while(|word| word.text != "--");
            let is_named = self.args().iter().any(|word| word.text == "--");
            return first.or_else(|| launching.find(|word| !word.is_flag() && (is_named || word.text.contains('.'))));
        }
        first.filter(|word| runs_scripts() && !self.is_viewer() && start == 1 && word.text.contains('.'))
    }

    /// Whether it has a program of someone else's run its words: `docker exec`, `uv run`.
    pub fn launches(&self) -> bool {
        let verb = self.head_positions().get(1).map(|&at| &*self.words[at].text);
        self.known().is_some_and(|known| !known.wrappers.is_empty())
            && verb.is_some_and(|it| programs::is_in(it, RUNNING))
    }

    /// The parts of the line that decide which programs and modules this step finds. Empty for most steps.
    pub fn environment(&self) -> String {
        let is_search_path = |variable: &&String| variable_name(variable).ends_with("PATH");
        let parts = self.setup.iter().chain(self.variables.iter().filter(is_search_path));
        parts.map(String::as_str).collect::<Vec<_>>().join("; ")
    }

    /// Which words send a runner to another package: `-C web`, `--workspace=web`.
    pub fn package_words(&self) -> Option<Range<usize>> {
        let known = self.known().filter(|known| !known.package_flags.is_empty())?;
        let args = known.syntax.parse(self.args());
        let uses = known.package_flags.iter().flat_map(|flag| args.uses(flag)).filter(|flag| flag.value.is_some());
        uses.map(|flag| flag.words.start + 1..flag.words.end + 1).min_by_key(|words| words.start)
    }

    /// The files and folders that it makes, as typed.
    pub fn makes(&self) -> impl Iterator<Item = &str> {
        let operands: Vec<_> = match self.known() {
            Some(known) if known.is(Role::Makes) => self.operands().collect(),
            Some(known) if known.is(Role::Copies) => self.operands().last().into_iter().collect(),
            _ => Vec::new(),
        };
        self.wiring.outputs.iter().map(String::as_str).chain(operands.into_iter().map(|word| &*word.text))
    }
}

impl Word {
    /// A word that needs no quotes, or has them already.
    pub fn typed(typed: &str) -> Self {
        let text = shlex::split(typed).map_or_else(|| typed.to_owned(), |words| words.join(" "));
        Self { text, typed: typed.to_owned() }
    }

    pub fn is_flag(&self) -> bool {
        programs::is_flag(&self.text)
    }

    fn is_subcommand(&self) -> bool {
        let fits = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '_' | ':');
        self.text.len() <= 32 && self.text.starts_with(|c: char| c.is_ascii_lowercase()) && self.text.chars().all(fits)
    }

    /// The letters of `-la`.
    pub fn short_flags(&self) -> impl Iterator<Item = char> {
        self.text.strip_prefix('-').unwrap_or_default().chars().take_while(char::is_ascii_alphanumeric)
    }

    /// The parts of the word that an error message may name: the whole word or, in `--json=a,b`, the flag and each list
    /// item.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        let is_plain = self.text.len() <= 300 && !self.text.contains(char::is_whitespace);
        self.text.split(['=', ',']).filter(move |piece| is_plain && !piece.is_empty())
    }
}

impl Arg for Word {
    fn text(&self) -> &str {
        &self.text
    }

    fn tail(&self, start: usize) -> Self {
        Self::typed(&shell::quote(&self.text[start..]))
    }
}

impl From<String> for Word {
    fn from(typed: String) -> Self {
        Self::typed(&typed)
    }
}

impl From<Word> for String {
    fn from(word: Word) -> Self {
        word.typed
    }
}

/// The name in `NAME=value`.
pub fn variable_name(assignment: &str) -> &str {
    assignment.split('=').next().unwrap_or(assignment)
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
pub fn parse(line: &str) -> Vec<Step> {
    steps(line, &Workdir::example())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_head_is_the_program_and_its_subcommands() {
        let cases = [
            ("cargo test parser --lib", "cargo test"),
            ("git -C ../other status", "git status"),
            ("npm run lint -- --fix", "npm run lint"),
            ("gh pr view 12", "gh pr view"),
            ("gh run view 12", "gh run view"),
            ("timeout 60 env CI=1 python3 -m pytest tests", "python3 -m pytest"),
            ("python manage.py test", "python manage.py"),
            ("grep todo src", "grep"),
            ("command -v rg", "command rg"),
        ];
        for (line, head) in cases {
            assert_eq!(parse(line)[0].head(), head);
        }
    }

    #[test]
    fn a_step_inherits_folder_and_environment_from_its_line() {
        let steps = parse("cd web && . .venv/bin/activate && export CI=1 && PYTHONPATH=src pytest");
        let last = steps.last().unwrap();
        assert_eq!((&*last.dir, &*last.text()), ("web", "CI=1 PYTHONPATH=src pytest"));
        assert_eq!(last.environment(), ". .venv/bin/activate; PYTHONPATH=src");
    }

    #[test]
    fn knows_when_an_error_would_be_heard() {
        let cases = [
            ("make 2>&1 | tail", true),
            ("make | grep x", true),
            ("make 2>&1 | grep x", false),
            ("make 2>/dev/null", false),
            ("make > log 2>&1", false),
        ];
        for (line, shows_errors) in cases {
            assert_eq!(parse(line)[0].wiring.shows_errors, shows_errors, "{line}");
        }
    }
}
