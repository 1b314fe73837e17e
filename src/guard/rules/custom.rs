//! The user's own rules, from `[[guard.rules]]` in the settings.
//!
//! A message names only what the call itself says, besides the rule's id and message. For a project that is not
//! trusted those two are replaced, so none of its words reach the model.

use std::path::{Path, PathBuf};

use anyhow::Result;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use toml::Value;

use crate::config::{Level, Settings};
use crate::engine::{Action, Change, Context, Report};
use crate::guard::{Judge, Objection, Step};
use crate::paths;
use crate::shell::Word;
use crate::workspace::Appraiser;

/// Keeps custom ids apart from built-in ones, present and future.
pub const PREFIX: &str = "custom.";
const DEFAULT_MESSAGE: &str = "Ask the user what to do instead.";
/// With these bounds no project file can make a check slow enough to time out.
const MAX_RULES: usize = 500;
const MAX_GLOB_BYTES: usize = 200;
const MAX_GLOB_ALTERNATIVES: usize = 12;

/// A rule of your own. It matches when all that it gives matches. In any word, `|` separates alternatives.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CustomRule {
    /// Its name, of letters, digits, `-` and `_`. Refusals and `[rules]` call it `custom.NAME`.
    pub id: String,
    /// The program, without its folder. Wrappers such as `sudo` and `npx` are looked through.
    #[serde(default)]
    pub program: String,
    /// Words that must be among its operands, in this order. Each may be a glob.
    #[serde(default)]
    pub subcommand: String,
    /// Flags that must all be given. `--env=prod*` also tests the value.
    #[serde(default)]
    pub flags: Vec<String>,
    /// Flags of which none may be given.
    #[serde(default)]
    pub unless_flags: Vec<String>,
    /// Globs, written as for `disposable`. With a program, an argument must name such a path. Without one, the rule
    /// matches whatever changes or deletes such a path, file tools included.
    #[serde(default)]
    pub paths: Vec<String>,
    /// What happens on a match [default: deny].
    pub action: Option<Level>,
    /// For the model: why not, and what to do instead.
    #[serde(default)]
    pub message: String,
    /// Commands that it must match, for `hookwright rules --check`.
    #[serde(default)]
    pub stops: Vec<String>,
    /// Commands that it must not match.
    #[serde(default)]
    pub passes: Vec<String>,
}

impl CustomRule {
    /// The id that refusals and settings use.
    pub fn full_id(&self) -> String {
        format!("{PREFIX}{}", self.id)
    }

    /// The level that it has unless `[rules]` gives another.
    pub fn default_level(&self) -> Level {
        self.action.unwrap_or(Level::Deny)
    }

    fn objection(&self, settings: &Settings, what: String) -> Objection {
        let rule = self.full_id();
        let advice = if self.message.is_empty() { DEFAULT_MESSAGE } else { &self.message }.to_owned();
        Objection { verdict: settings.level(&rule, self.default_level()).verdict(), rule, offences: vec![what], advice }
    }

    fn problem(&self) -> Option<String> {
        let mut globs =
            self.paths.iter().chain(&self.flags).chain(&self.unless_flags).chain([&self.program, &self.subcommand]);
        let is_huge = |glob: &str| glob.len() > MAX_GLOB_BYTES || glob.matches(',').count() > MAX_GLOB_ALTERNATIVES;
        let has_words = !self.subcommand.is_empty() || !self.flags.is_empty() || !self.unless_flags.is_empty();
        if self.id.is_empty() || !self.id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            Some("its id may have only letters, digits, `-` and `_`".to_owned())
        } else if self.program.is_empty() && (self.paths.is_empty() || has_words) {
            Some("it needs a `program`, or `paths` alone".to_owned())
        } else if self.program.contains([' ', '/']) {
            Some("`program` is one name with no folder; further words go in `subcommand`".to_owned())
        } else if let Some(flag) = self.flags.iter().chain(&self.unless_flags).find(|flag| !flag.starts_with('-')) {
            Some(format!("the flag `{flag}` must start with a dash"))
        } else {
            globs.find_map(|glob| match fast_glob::validate(glob) {
                Ok(()) => is_huge(glob).then(|| format!("`{glob}` is too long, or has too many alternatives")),
                Err(error) => Some(format!("`{glob}` is not a glob: {error}")),
            })
        }
    }

    fn matches_words(&self, program: &str, args: &[Word]) -> bool {
        let options = args.split(|word| word == "--").next().unwrap_or_default();
        let mut operands = args.iter().map(Word::as_str).filter(|word| !word.starts_with('-'));
        fits(&self.program, program)
            && self.subcommand.split_whitespace().all(|wanted| operands.any(|word| fits(wanted, word)))
            && self.flags.iter().all(|flag| has_flag(options, flag))
            && !self.unless_flags.iter().any(|flag| has_flag(options, flag))
            && !has_flag(options, "--help")
    }

    fn covers(&self, appraiser: &Appraiser<'_>, path: &Path) -> bool {
        self.paths.iter().any(|glob| appraiser.fits(glob, path))
    }
}

/// Reads the rules, and refuses one that could never match as its author meant.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<CustomRule>, D::Error> {
    let rules = Vec::<CustomRule>::deserialize(deserializer)?;
    match rules.iter().find_map(|rule| Some(format!("in the rule `{}`, {}", rule.id, rule.problem()?))) {
        Some(problem) => Err(D::Error::custom(problem)),
        None => Ok(rules),
    }
}

/// The rules of an untrusted project, with its own words taken out.
pub fn untrusted(rules: &Value) -> Option<Value> {
    let mut rules = rules.as_array()?.clone();
    rules.truncate(MAX_RULES);
    for (index, rule) in rules.iter_mut().enumerate() {
        let rule = rule.as_table_mut()?;
        rule.insert("id".to_owned(), format!("project-{}", index + 1).into());
        rule.remove("message");
    }
    Some(rules.into())
}

fn fits(alternatives: &str, word: &str) -> bool {
    // These are words and not paths, so `*` must match a slash too.
    let flat = |text: &str| text.replace('/', "\u{1}");
    alternatives.split('|').any(|glob| {
        glob == word || glob.contains(['*', '?', '[', '{']) && fast_glob::glob_match(flat(glob), flat(word))
    })
}

/// Nothing is known of the program's flags, so a letter counts wherever it stands in a bundle.
fn has_flag(words: &[Word], spellings: &str) -> bool {
    spellings.split('|').any(|spelling| {
        let (name, wanted) = spelling.split_once('=').map_or((spelling, None), |(name, value)| (name, Some(value)));
        words.iter().enumerate().any(|(at, word)| {
            let (given, value) = match word.as_str().split_once('=') {
                Some((given, value)) => (given, Some(value)),
                None => (word.as_str(), words.get(at + 1).map(Word::as_str)),
            };
            let bundle = given.strip_prefix('-').filter(|letters| letters.chars().all(|c| c.is_ascii_alphabetic()));
            let is_it = given == name || name.len() == 2 && bundle.is_some_and(|letters| letters.contains(&name[1..]));
            is_it && wanted.is_none_or(|wanted| value.is_some_and(|value| fits(wanted, value)))
        })
    })
}

pub(super) fn observe(judge: &mut Judge<'_>, step: &Step<'_>) {
    let (settings, invocation) = (judge.cx.settings, step.invocation);
    for rule in &settings.guard.rules {
        let what = if rule.program.is_empty() {
            let touched = step
                .touches
                .iter()
                .find(|touch| rule.covers(&judge.appraiser, &touch.path) || rule.lies_inside(judge, &touch.path));
            touched.map(|touch| format!("changes {}", judge.show(&touch.path)))
        } else {
            let mut named = invocation.args().iter().filter_map(|word| judge.locate(invocation, word));
            let matches = rule.matches_words(&invocation.program, invocation.args())
                && (rule.paths.is_empty() || named.any(|path| rule.covers(&judge.appraiser, &path)));
            let words = invocation.words.iter().take(12).map(Word::to_string);
            matches.then(|| format!("runs `{}`", words.collect::<Vec<_>>().join(" ")))
        };
        if let Some(what) = what {
            judge.object_with(rule.objection(settings, what));
        }
    }
}

impl CustomRule {
    /// Whether `folder` is above the place that a glob starts from, as `db` is above `db/migrations/**`.
    fn lies_inside(&self, judge: &Judge<'_>, folder: &Path) -> bool {
        self.paths.iter().filter(|glob| glob.contains('/')).any(|glob| {
            let fixed: PathBuf =
                glob.split_inclusive('/').take_while(|part| !part.contains(['*', '?', '[', '{'])).collect();
            let start = judge.cx.workspace.root.join(judge.cx.dirs.expand_tilde(fixed));
            start.starts_with(folder) && start.exists()
        })
    }
}

/// Applies the rules that name only paths to a file tool's call.
pub fn check_edits(cx: &Context<'_>) -> Result<Report> {
    let rules: Vec<_> = cx.settings.guard.rules.iter().filter(|rule| rule.program.is_empty()).collect();
    let Some(Action::Edit(edits)) = cx.event.call().map(|call| &call.action).filter(|_| !rules.is_empty()) else {
        return Ok(Report::default());
    };
    let appraiser = Appraiser::new(cx.workspace, &[]);
    let destinations =
        edits.iter().filter_map(|edit| if let Change::Move { to } = &edit.change { Some(to) } else { None });
    let changed: Vec<PathBuf> =
        edits.iter().map(|edit| &edit.path).chain(destinations).map(|path| paths::resolve(path)).collect();
    let objections = rules.into_iter().filter_map(|rule| {
        let path = changed.iter().find(|path| rule.covers(&appraiser, path))?;
        Some(rule.objection(cx.settings, format!("changes {}", cx.workspace.display(path))))
    });
    Ok(objections.map(|objection| objection.finding()).collect())
}
