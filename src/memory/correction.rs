//! Corrections: what a person said to use instead of what.
//!
//! There are few of them and nearly every call must see them, so they are kept in one small JSON
//! file rather than in SQLite.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::lesson::Id;
use super::step::Step;
use super::{imports, store};
use crate::programs::{self, Change};
use crate::records::{self, faults};
use crate::sys::dirs::Dirs;
use crate::sys::{clock, files};
use crate::{secrets, text};

const LONGEST_TEXT: usize = 2000;

/// The type of a correction about which program to run.
pub const TOOL_PREFERENCE: &str = "tool-preference";

/// terraphim's types, each with whether it is about what is written in files. Any other is kept as `other:NAME`.
const TYPES: [(&str, bool); 6] = [
    (TOOL_PREFERENCE, false),
    ("workflow-step", false),
    ("code-pattern", true),
    ("naming", true),
    ("fact-correction", true),
    ("style-preference", true),
];

/// "Use `corrected` instead of `original`." All text is redacted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    pub id: Id,
    /// The project it holds in, or `None` for all of them.
    pub project: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub original: String,
    pub corrected: String,
    pub context: Option<String>,
    /// Whether commands are rewritten, rather than the model told.
    pub apply: bool,
    /// When it was made, in milliseconds since the epoch.
    pub at: u64,
}

impl Correction {
    /// A correction that hints. A later one of the same `original` in the same project replaces it.
    pub fn new(project: Option<String>, kind: &str, original: &str, corrected: &str, context: Option<&str>) -> Self {
        let clean = |text: &str| text::clip(&secrets::redact(text.trim()), LONGEST_TEXT).into_owned();
        let known = TYPES.iter().map(|(name, _)| *name).find(|name| name.eq_ignore_ascii_case(kind));
        let original = clean(original);
        Self {
            id: Id::of(&["correction", project.as_deref().unwrap_or_default(), &original]),
            project,
            kind: known.map_or_else(|| format!("other:{}", clean(kind.trim_start_matches("other:"))), str::to_owned),
            original,
            corrected: clean(corrected),
            context: context.map(clean).filter(|context| !context.is_empty()),
            apply: false,
            at: clock::now_ms(),
        }
    }

    pub fn describe(&self) -> String {
        let context = self.context.as_ref().map(|context| format!(" {context}")).unwrap_or_default();
        format!("use `{}` instead of `{}`.{context}", self.corrected, self.original)
    }

    /// Whether its type is about what is written, rather than what is run.
    pub fn is_about_files(&self) -> bool {
        TYPES.contains(&(&self.kind, true))
    }

    /// Whether its type is none of the known ones.
    pub fn is_of_other_type(&self) -> bool {
        TYPES.iter().all(|(name, _)| *name != self.kind)
    }

    /// Whether `step` has the original, and not the correction: as its program and first words under any
    /// spelling or, for a flag, anywhere.
    pub(super) fn concerns_step(&self, step: &Step) -> bool {
        let words: Vec<_> = std::iter::once(step.name()).chain(step.args().iter().map(|word| &*word.text)).collect();
        // A hint looks through the same wrappers as a rewrite does.
        programs::layers(&words, Change::User).any(|start| self.concerns_command(&words[start..], step))
            || self.concerns_library_in(step)
    }

    /// Whether `step` installs the original as a package, or writes or runs code that imports it.
    fn concerns_library_in(&self, step: &Step) -> bool {
        let is_it = |word: &str| {
            let version = word.char_indices().skip(1).find(|(_, c)| "@=<>~[".contains(*c));
            imports::is_same_package(version.map_or(word, |(at, _)| &word[..at]), &self.original)
        };
        let inline = step.args().iter().filter(|_| step.is_interpreter()).map(|word| &word.text);
        // A program may be installed for a reason other than running it: `pip install --upgrade pip`.
        let is_added = || programs::find(&self.original).is_none() && step.installs();
        step.args().iter().skip(1).any(|word| is_it(&word.text)) && is_added()
            || inline.chain([&step.wiring.input]).any(|code| self.is_imported_by(code))
    }

    fn is_imported_by(&self, code: &str) -> bool {
        !code.is_empty() && imports::package(&self.original).is_some() && imports::imports(code, &self.original)
    }

    fn concerns_command(&self, words: &[&str], step: &Step) -> bool {
        let has = |phrase: &str| {
            let wanted: Vec<_> = phrase.split_whitespace().collect();
            let is_at = |at: usize| {
                let is_same = |(n, wanted): (usize, &&str)| {
                    words.get(at + n).is_some_and(|word| word.eq_ignore_ascii_case(wanted))
                        || at + n == 0 && step.program() == *wanted
                };
                wanted.iter().enumerate().all(is_same)
            };
            !wanted.is_empty() && if phrase.starts_with('-') { (1..words.len()).any(is_at) } else { is_at(0) }
        };
        // The correction may put a variable or a wrapper before the original.
        let has_prefix = !step.variables.is_empty() || words.len() < step.words.len();
        let is_corrected = has(&self.corrected) && self.corrected.len() > self.original.len()
            || has_prefix && step.text().starts_with(&self.corrected);
        let is_respelled = || programs::respelling(&self.original, &self.corrected, words).is_some();
        (has(&self.original) || is_respelled() || self.concerns_past_flags(words)) && !is_corrected
    }

    /// Whether the command has the original once the flags before its subcommand are left out: `pip -q install`.
    fn concerns_past_flags(&self, words: &[&str]) -> bool {
        // A correction that has flags may be asking for the very ones that would be left out.
        if !words.iter().any(|word| programs::is_flag(word)) || self.corrected.split(' ').any(programs::is_flag) {
            return false;
        }
        let command = programs::canonical(words);
        command.verb.filter(|&verb| verb > 1).is_some_and(|verb| {
            let bare = [&words[..=command.start], &words[command.start + verb..]].concat();
            programs::respelling(&self.original, &self.corrected, &bare).is_some()
        })
    }

    /// Whether text that is being written has the original, other than inside the correction. For a correction
    /// that is not about files, only an import of it counts.
    pub(super) fn concerns_text(&self, text: &str) -> bool {
        let beyond = |text: &str| contains_whole(text, &self.original);
        if !self.is_about_files() {
            self.is_imported_by(text)
        } else if self.corrected.contains(&self.original) {
            text.split(&self.corrected).any(beyond)
        } else {
            beyond(text)
        }
    }
}

/// Whether `text` has `phrase`, other than as part of a longer word.
pub(super) fn contains_whole(text: &str, phrase: &str) -> bool {
    let is_wordy = |c: char| c.is_alphanumeric() || c == '_';
    let joins = |left: &str, right: &str| left.ends_with(is_wordy) && right.starts_with(is_wordy);
    !phrase.is_empty()
        && text
            .match_indices(phrase)
            .any(|(at, _)| !joins(&text[..at], phrase) && !joins(phrase, &text[at + phrase.len()..]))
}

#[derive(Serialize, Deserialize)]
struct Stored {
    corrections: Vec<Correction>,
}

impl records::Record for Stored {}

/// The file of corrections.
pub fn file(dirs: &Dirs) -> PathBuf {
    store::folder(dirs).join("corrections.json")
}

/// Every project's corrections, oldest first.
pub fn all(dirs: &Dirs) -> Result<Vec<Correction>> {
    Ok(records::read(&file(dirs))?.map(|stored: Stored| stored.corrections).unwrap_or_default())
}

/// The corrections that hold in `project`. Its own replace the machine's of the same original.
pub fn in_force(dirs: &Dirs, project: &str) -> Result<Vec<Correction>> {
    let (mut own, general): (Vec<_>, Vec<_>) =
        all(dirs)?.into_iter().partition(|correction| correction.project.is_some());
    own.retain(|correction| correction.project.as_deref() == Some(project));
    let general: Vec<_> =
        general.into_iter().filter(|general| own.iter().all(|own| own.original != general.original)).collect();
    own.extend(general);
    Ok(own)
}

/// Stores `new`, in place of any older correction that it repeats or reverses.
pub fn add(dirs: &Dirs, new: &[Correction]) -> Result<()> {
    update(dirs, |corrections| {
        for new in new {
            let reverses = |old: &Correction| {
                old.project == new.project && old.original == new.corrected && old.corrected == new.original
            };
            let clashes = |old: &Correction| old.id == new.id || reverses(old);
            if !corrections.iter().any(|old| clashes(old) && old.at > new.at) {
                corrections.retain(|old| !clashes(old));
                corrections.push(new.clone());
            }
        }
    })
}

/// Changes the corrections under a lock. A file that is not JSON is set aside; a newer one is an error.
pub fn update(dirs: &Dirs, change: impl FnOnce(&mut Vec<Correction>)) -> Result<()> {
    let (folder, file) = (store::folder(dirs), file(dirs));
    let lock = files::create_private_dir(&folder).and_then(|()| File::open(&folder));
    let lock = lock.and_then(|lock| files::lock(&lock, Duration::from_secs(5)).map(|()| lock));
    let _lock = lock.with_context(|| format!("cannot write {}", file.display()))?;
    let mut corrections = match all(dirs) {
        Err(error) if records::is_damaged(&error) => {
            let aside = file.with_extension(format!("json.damaged-{}", clock::now_ms()));
            fs::rename(&file, &aside)?;
            faults::note("memory", format!("{error:#}; it is kept as {}", aside.display()));
            Vec::new()
        }
        read => read?,
    };
    change(&mut corrections);
    records::write(&file, &Stored { corrections })
}

#[cfg(test)]
mod tests {
    use super::super::step::parse;
    use super::*;

    #[test]
    fn concerns_a_step_that_runs_the_original() {
        let cases = [
            ("npm", "bun", "cd web && npm install", true),
            ("npm", "bun", "cat .npmrc; echo npm", false),
            ("make check", "just verify", "/usr/bin/make check -j4", true),
            ("make check", "just verify", "make build", false),
            ("cargo test", "cargo test --locked", "cargo test --locked a", false),
            ("cargo build", "SQLX_OFFLINE=true cargo build", "SQLX_OFFLINE=true cargo build", false),
            ("apt install", "sudo apt install", "sudo apt install jq", false),
            ("pip install", "uv add", "pip3 -q install six", true),
            ("pip install", "uv add", "python3 -m pip -q install six", true),
            ("pip install", "uv add", "pip -q show install", false),
            ("git checkout", "git switch", "git -C web checkout main", true),
            ("git checkout", "git switch", "git -C checkout status", false),
            ("git log", "git --no-pager log", "git -C web --no-pager log", false),
            ("--force", "--force-with-lease", "git push --force", true),
        ];
        for (original, corrected, line, expected) in cases {
            let correction = Correction::new(None, TOOL_PREFERENCE, original, corrected, None);
            assert_eq!(parse(line).iter().any(|step| correction.concerns_step(step)), expected, "{line}");
        }
    }

    #[test]
    fn concerns_text_with_the_original_as_whole_words() {
        let correction = Correction::new(None, "naming", "user", "user account", None);
        assert!(correction.concerns_text("delete the user."));
        assert!(!correction.concerns_text("users, and a user account"));
    }
}
