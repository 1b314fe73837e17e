//! Whether a preference that the user has stated is about how to work, or only about the code at hand.
//!
//! "Use httpx instead of requests" holds from now on. "Use `text-sm` instead of `text-xs`" asks for one edit.

use std::time::Duration;

use super::imports;
use super::preference::Preference;
use super::workdir::Workdir;
use crate::git::Repo;
use crate::git::runner::Git;
use crate::programs::intent::Words;
use crate::{programs, text};

/// With one of these, the user has said that it is to last.
const STANDING: [&str; 7] =
    ["always", "never", "from now on", "stop using", "everywhere", "in this project", "in this repo"];

/// With one of these, an order about something that is no tool names the place of an edit.
const PLACES: [&str; 6] = [" for the ", " on the ", " in the ", " here", " there", " on line "];

/// Nouns for what an element looks like.
const LOOKS: &str = "class classname css color colour font margin padding border icon variant";

/// Files in which a word is a class, a colour or a tag, unless it is imported.
const MARKUP: [&str; 8] = ["*.css", "*.scss", "*.less", "*.html", "*.jsx", "*.tsx", "*.vue", "*.svelte"];

const PATIENCE: Duration = Duration::from_secs(1);

/// Whether `stated` asks for one edit, and so is not to be kept.
pub fn is_one_off(stated: &Preference, workdir: &Workdir) -> bool {
    let names = [stated.original, stated.corrected];
    let sentence = stated.sentence.to_ascii_lowercase();
    let is_command = |name: &str| name.starts_with("--") || name.split(' ').next().and_then(programs::find).is_some();
    if STANDING.iter().any(|phrase| sentence.contains(phrase))
        || names.into_iter().any(|name| is_command(name) || is_dependency(name, workdir))
    {
        return false;
    }
    names.into_iter().any(is_value)
        || are_variants(stated.original, stated.corrected)
        || PLACES.iter().any(|phrase| sentence.contains(phrase))
        || Words::of([&*sentence]).has(LOOKS)
        || is_in_markup(stated.original, workdir)
}

/// Whether one of the project's manifests has the name as a word of its own.
fn is_dependency(name: &str, workdir: &Workdir) -> bool {
    let manifests = programs::all().flat_map(|program| program.manifests);
    let mut texts = manifests.filter_map(|file| text::read_file(&workdir.absolute(file)).ok()?);
    let is_separator = |c: char| !c.is_alphanumeric() && !"-_@/.".contains(c);
    texts.any(|text| text.split(is_separator).any(|word| imports::is_same_package(word, name)))
}

/// Whether a name is written as no tool or library is: `#fff`, `.card`, `16px`, `mt-4`, `md:flex` or `userId`.
fn is_value(name: &str) -> bool {
    let has_hump = name.starts_with(char::is_lowercase) && name.contains(char::is_uppercase) && !name.contains(' ');
    name.starts_with(['#', '<'])
        || name.starts_with('.') && !name.contains('/')
        || name.contains([':', '[', '%']) && !name.contains(' ')
        || name.split('-').any(|part| part.starts_with(|c: char| c.is_ascii_digit()))
        || has_hump
}

/// Whether two names are one class with different endings: `text-sm` and `text-xs`, or `rounded` and `rounded-lg`.
fn are_variants(a: &str, b: &str) -> bool {
    let is_class = |name: &str| name.chars().all(|c| c.is_ascii_lowercase() || c == '-' || c == ' ');
    is_class(a) && is_class(b) && (a.contains('-') || b.contains('-')) && a.split('-').next() == b.split('-').next()
}

fn is_in_markup(name: &str, workdir: &Workdir) -> bool {
    let Some(repo) = Repo::at(&workdir.root) else { return false };
    let search = ["grep", "--no-color", "-h", "-I", "-w", "-F", "-e", name, "--"].into_iter().chain(MARKUP);
    let found = Git::new(&repo).within(PATIENCE).text(search);
    found.is_ok_and(|lines| !lines.is_empty() && !imports::imports(&lines, name))
}
