//! What a command must have in it to repeat a mistake.
//!
//! A trigger is as narrow as the error allows: one flag of one subcommand, one path given to one
//! program. Each has a topic, and [`topics`] lists every topic that a step could match, so that
//! finding a step's lessons is a handful of exact lookups however many lessons there are.

use serde::{Deserialize, Serialize};

use super::rule;
use super::step::{Step, Word};
use super::workdir::Workdir;
use crate::programs::Role;
use crate::text;

/// A bound on the lookups that one step can ask for.
const MOST_TOPICS: usize = 96;

/// Stands for any number or hash in [`Mistake::Words`].
const ANY_ID: &str = "<n>";
const ID_SEPARATORS: [char; 3] = ['/', '#', '='];

/// A mistake, together with the folder and environment in which it fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    #[serde(flatten)]
    pub mistake: Mistake,
    /// The folder in which it fails, if the folder matters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dir: Option<String>,
    /// The [`Step::environment`] in which it fails. For a rejected word, this also has the flags that pick a package,
    /// since another package has other scripts.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub environment: String,
}

/// The part of a step that is at fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "when", rename_all = "kebab-case")]
pub enum Mistake {
    /// A program that is not on the `PATH`.
    Program { name: String },
    /// A module that this interpreter cannot load.
    Module { interpreter: String, name: String },
    /// A flag, subcommand, script or list item that the head does not take.
    Word { head: String, word: String },
    /// A path that is not there, given to this program, or run itself if `program` is empty.
    Path { program: String, path: String },
    /// More operands than the head takes.
    Operands { head: String, count: usize },
    /// Characters in an argument that the program misreads, or that the shell does if `unquoted`.
    Text { head: String, text: String, unquoted: bool },
    /// The head itself, whatever its arguments, because it needs a variable, a folder or another runner.
    Head { head: String },
    /// Exactly these words, when nothing narrower is known to be at fault.
    Words { head: String, words: Vec<String> },
}

/// A step to match against triggers, with the facts about it that its words do not give.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub step: &'a Step,
    /// The modules that it would load.
    pub modules: &'a [String],
    pub workdir: &'a Workdir,
}

impl Trigger {
    /// The trigger for `mistake`, limited to the folder and environment of `step` where those matter.
    pub fn new(mistake: Mistake, step: &Step) -> Self {
        let (by_folder, by_environment) = match &mistake {
            Mistake::Program { .. } => (false, true),
            // Node looks for packages from the current folder up.
            Mistake::Module { .. } => (step.name() == "node", true),
            Mistake::Path { .. } | Mistake::Operands { .. } | Mistake::Text { .. } => (false, false),
            Mistake::Word { .. } => (belongs_to_project(step), true),
            Mistake::Head { .. } | Mistake::Words { .. } => (true, true),
        };
        let mut environment = if by_environment { step.environment() } else { String::new() };
        if let (Mistake::Word { .. }, Some(package)) = (&mistake, step.package_words()) {
            environment.extend(step.words[package].iter().flat_map(|word| [" ", word.text.as_str()]));
        }
        // A flag that one of the project's programs rejects says nothing of the others.
        if let (Mistake::Word { word, .. }, Some(tool)) = (&mistake, step.own_tool())
            && tool.text != *word
        {
            environment.extend([" ", tool.text.trim_start_matches("./").trim_end_matches('/')]);
        }
        Self { mistake, dir: by_folder.then(|| step.dir.clone()), environment }
    }

    /// The step's own words, for a failure that names no culprit. A number or hash stands for any other, unless `error`
    /// is about one of them.
    pub fn words_of(step: &Step, error: &str) -> Self {
        let texts = || step.words.iter().map(|word| &word.text);
        let is_named =
            texts().flat_map(|word| word.split(ID_SEPARATORS)).any(|it| is_id(it) && rule::mentions(error, it));
        let words = if is_named { texts().cloned().collect() } else { texts().map(|word| without_ids(word)).collect() };
        Self::new(Mistake::Words { head: step.head(), words }, step)
    }

    /// Whether the cause lies with the machine, and so holds in every project.
    pub fn is_machine_wide(&self) -> bool {
        let general = matches!(
            self.mistake,
            Mistake::Program { .. } | Mistake::Word { .. } | Mistake::Text { .. } | Mistake::Operands { .. }
        );
        general && self.dir.is_none() && self.environment.is_empty() && !self.program().contains('/')
    }

    /// The program that it is about, as typed.
    pub fn program(&self) -> &str {
        match &self.mistake {
            Mistake::Program { name } | Mistake::Module { interpreter: name, .. } => name,
            Mistake::Path { program, path } => {
                if program.is_empty() {
                    path
                } else {
                    program
                }
            }
            Mistake::Word { head, .. }
            | Mistake::Operands { head, .. }
            | Mistake::Text { head, .. }
            | Mistake::Head { head }
            | Mistake::Words { head, .. } => head.split(' ').next().unwrap_or(head),
        }
    }

    /// What a text must mention to be about this mistake.
    pub fn names(&self) -> Vec<&str> {
        match &self.mistake {
            Mistake::Program { name } | Mistake::Module { name, .. } => vec![name],
            Mistake::Path { path, .. } if path.contains('/') => vec![path],
            Mistake::Path { program, path } => vec![program, path],
            Mistake::Word { head, word } => vec![head, word],
            Mistake::Words { words, .. } => words.iter().map(String::as_str).collect(),
            Mistake::Operands { head, .. } | Mistake::Text { head, .. } | Mistake::Head { head } => vec![head],
        }
    }

    /// The one among a matching step's [`topics`] that finds this trigger.
    pub fn topic(&self) -> String {
        match &self.mistake {
            Mistake::Program { name } => program_topic(name),
            Mistake::Module { name, .. } => module_topic(name),
            Mistake::Word { head, word } => word_topic(head, word),
            Mistake::Path { path, .. } => path_topic(path),
            Mistake::Operands { head, .. } | Mistake::Text { head, .. } | Mistake::Head { head } => head_topic(head),
            Mistake::Words { words, .. } => words_topic(words.iter().map(String::as_str)),
        }
    }

    /// The mistake in words: "`cargo test` does not take `--lib`".
    pub fn describe(&self) -> String {
        let mistake = match &self.mistake {
            Mistake::Program { name } => format!("`{name}` is not installed"),
            Mistake::Module { interpreter, name } => format!("`{interpreter}` cannot load `{name}`"),
            Mistake::Word { head, word } => format!("`{head}` fails with `{word}`"),
            Mistake::Path { path, .. } => format!("`{path}` does not exist"),
            Mistake::Operands { head, count } => format!("`{head}` does not take {count} operands"),
            Mistake::Text { head, text, unquoted: true } => format!("`{head}` needs `{text}` in quotes"),
            Mistake::Text { head, text, .. } => format!("`{head}` misreads `{text}`"),
            Mistake::Head { head } => format!("plain `{head}` fails"),
            Mistake::Words { words, .. } => format!("`{}` fails", text::clip(&words.join(" "), 120)),
        };
        match self.dir.as_deref() {
            None | Some("") => mistake,
            Some(dir) => format!("{mistake} in `{dir}`"),
        }
    }

    pub fn matches(&self, candidate: Candidate) -> bool {
        let step = candidate.step;
        let is_elsewhere = self.dir.as_ref().is_some_and(|dir| *dir != step.dir);
        if is_elsewhere || self.environment != Self::new(self.mistake.clone(), step).environment {
            return false;
        }
        match &self.mistake {
            Mistake::Program { name } => step.program() == name,
            Mistake::Module { interpreter, name } => step.program() == interpreter && candidate.modules.contains(name),
            Mistake::Word { head, word } => pieces(step).any(|(before, piece)| before == *head && piece == word),
            Mistake::Path { program, path } => paths(candidate).any(|(by, given)| by == program && given == *path),
            Mistake::Operands { head, count } => step.head() == *head && sure_operands(step) >= *count,
            Mistake::Text { head, text, unquoted } => {
                let has_text = |word: &Word| word.text.contains(text) && (!unquoted || word.text == word.typed);
                step.head() == *head && step.args().iter().any(has_text)
            }
            Mistake::Head { head } => step.head() == *head,
            Mistake::Words { words, .. } => {
                let fits = |(word, own): (&Word, &String)| word.text == *own || without_ids(&word.text) == *own;
                step.words.len() == words.len() && step.words.iter().zip(words).all(fits)
            }
        }
    }
}

/// Every topic under which a lesson about this step could be kept.
pub fn topics(candidate: Candidate) -> Vec<String> {
    let step = candidate.step;
    let own = [
        program_topic(step.program()),
        head_topic(&step.head()),
        words_topic(step.words.iter().map(|word| &*word.text)),
    ];
    let general = step.words.iter().any(|word| word.text.contains(|c: char| c.is_ascii_digit())).then(|| {
        let words: Vec<_> = step.words.iter().map(|word| without_ids(&word.text)).collect();
        words_topic(words.iter().map(String::as_str))
    });
    own.into_iter()
        .chain(general)
        .chain(candidate.modules.iter().map(|name| module_topic(name)))
        .chain(pieces(step).map(|(head, word)| word_topic(&head, word)))
        .chain(paths(candidate).map(|(_, path)| path_topic(&path)))
        .take(MOST_TOPICS)
        .collect()
}

pub fn program_topic(name: &str) -> String {
    format!("program {name}")
}

pub fn module_topic(name: &str) -> String {
    format!("module {name}")
}

fn head_topic(head: &str) -> String {
    format!("head {head}")
}

fn word_topic(head: &str, word: &str) -> String {
    format!("word {head}\n{word}")
}

pub fn path_topic(path: &str) -> String {
    format!("path {path}")
}

fn words_topic<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.fold("words".to_owned(), |topic, word| topic + "\n" + word)
}

fn is_id(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()) || text::is_hash(part)
}

/// `word` with [`ANY_ID`] for each number and hash in it: `12`, `#12`, `repos/a/pulls/12`.
pub fn without_ids(word: &str) -> String {
    let pieces = word.split_inclusive(ID_SEPARATORS).flat_map(|piece| {
        let part = piece.trim_end_matches(ID_SEPARATORS);
        [if is_id(part) { ANY_ID } else { part }, &piece[part.len()..]]
    });
    pieces.collect()
}

/// Whether two words differ at most in their numbers and hashes.
pub fn is_same_but_for_ids(a: &str, b: &str) -> bool {
    without_ids(a) == without_ids(b)
}

/// Each piece of each argument, with as much of the head as comes before it.
pub fn pieces(step: &Step) -> impl Iterator<Item = (String, &str)> {
    let args = step.words.iter().enumerate().skip(1);
    args.flat_map(move |(at, word)| {
        let head = step.head_before(at);
        word.pieces().map(move |piece| (head.clone(), piece))
    })
}

/// Each word that may be a path, resolved, with the program that is given it.
fn paths<'a>(Candidate { step, workdir, .. }: Candidate<'a>) -> impl Iterator<Item = (&'a str, String)> {
    let run = step.words.iter().take(1).filter(|word| word.text.contains('/')).map(|word| ("", word));
    let given = step.args().iter().filter(|word| may_be_path(word)).map(|word| (step.name(), word));
    run.chain(given).map(move |(program, word)| (program, workdir.resolve(&step.dir, &word.text)))
}

pub fn may_be_path(word: &Word) -> bool {
    !word.is_flag() && (1..=300).contains(&word.text.len()) && !word.text.contains(['\n', '$', '|', '*', '\\'])
}

/// How many operands come before any `--`, leaving out those that may be a flag's value.
fn sure_operands(step: &Step) -> usize {
    let start = step.head_positions().last().copied().unwrap_or_default();
    let pairs = step.words[start..].windows(2).take_while(|pair| pair[1].text != "--");
    pairs.filter(|pair| !pair[0].is_flag() && !pair[1].is_flag()).count()
}

/// Whether the project decides what the step's program accepts.
pub fn belongs_to_project(step: &Step) -> bool {
    step.program().contains('/') || step.is_interpreter() || step.is(Role::ProjectRunner) || step.launches()
}
