//! Whether a word with an unquoted wildcard can only have been meant as it stands, and how it is then written.
//!
//! A word that may be meant as a pattern for file names, such as that of `ls *.go`, has no such meaning: quotes would
//! only exchange one error for another.

use std::path::{Path, PathBuf};

use super::words::Edit;
use crate::check::Context;
use crate::guard;
use crate::programs::{self, Change, Role, Word};
use crate::shell::{self, Simple, Token};

/// Flags whose value is a pattern for the program to match, in every program that has them.
const PATTERN_FLAGS: &str = "--include --exclude --exclude-dir --glob --iglob --filter --grep";

/// Where a command runs.
pub struct Place<'a> {
    pub cx: &'a Context<'a>,
    pub dir: &'a Path,
    /// The folders that the line has made so far.
    pub made: &'a mut Vec<PathBuf>,
}

/// A word with its quotes.
pub struct Quoted {
    pub edit: Edit,
    /// Whether its meaning is known only from the disk. If it matches other files, it may be meant to.
    pub is_path: bool,
    /// Whether an ordinary file could match it, as one could `*.go`. None is called `--include=a.go`.
    pub may_name_files: bool,
}

/// Whether [`quoted`] may find a meaning. This looks at no file.
pub fn may_have(simple: &Simple, token: &Token) -> bool {
    let text = &token.text;
    text.contains(['[', '(']) || is_address(text) || flag_length(simple, text).is_some() || is_pattern(simple, token)
}

/// `token`, which is a word of `simple`, with the quotes that make it stand for itself, if that is its one meaning.
pub fn quoted(line: &str, simple: &Simple, token: &Token, place: Place<'_>) -> Option<Quoted> {
    let (text, has_braces) = (token.text.as_str(), before_braces(&token.text).is_some());
    let found = |edit, is_path, may_name_files| Quoted { edit, is_path, may_name_files };
    let edit = |text: String| Edit { span: token.span.clone(), text };
    // In `pip install a[b]>=1` the rest of the word is read as a redirection.
    if line[token.span.end..].starts_with(['<', '>']) {
        return None;
    }
    if is_address(text) {
        return address(line, token).filter(|_| !has_braces).map(|edit| found(edit, false, false));
    }
    if !token.literal {
        return None;
    }
    if let Some((flag, value)) = flag_length(simple, text).map(|length| text.split_at(length)) {
        // The braces of `--include=*.{js,ts}` are for the shell, which makes two flags of it.
        let value = match has_braces {
            true if token.quoted || value.contains(['?', '[', '(']) || value.contains("**") => return None,
            true => value.replace('*', "'*'"),
            false => shell::quote(value).into_owned(),
        };
        return Some(found(edit(format!("{flag}{value}")), false, false));
    }
    if is_pattern(simple, token) {
        let is_whole = !has_braces && !text.starts_with('~');
        return is_whole.then(|| found(edit(shell::quote(text).into_owned()), false, !is_package(simple, text)));
    }
    path(line, simple, token, place).map(|text| found(edit(text), true, false))
}

/// The text before the braces, if the word has some that the shell may expand.
pub fn before_braces(text: &str) -> Option<&str> {
    let mut groups = text.split('{').skip(1).filter_map(|rest| rest.rsplit_once('}'));
    let expands = groups.any(|(inside, _)| inside.contains(',') || inside.contains(".."));
    text.split('{').next().filter(|_| expands)
}

/// The `?name=` that starts the query of an address.
pub fn query_key(text: &str) -> Option<&str> {
    let query = &text[text.find('?').filter(|at| !text[..*at].ends_with('$'))?..];
    key_length(&query[1..]).map(|length| &query[..=length])
}

/// The length of the `name=` that `text` starts with.
fn key_length(text: &str) -> Option<usize> {
    let name = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_-.[]%".contains(c))?;
    (name > 0 && text[name..].starts_with('=')).then_some(name + 1)
}

/// A URL, or a path with a query such as `repos/a/b/pulls?state=open`.
fn is_address(text: &str) -> bool {
    let has_query = || query_key(text).is_some() && text.split('?').next().is_some_and(|path| !path.contains('*'));
    text.starts_with("http://") || text.starts_with("https://") || text.contains('?') && has_query()
}

/// Quotes an address together with the `&name=value` parts after it, which the shell would run as commands.
fn address(line: &str, token: &Token) -> Option<Edit> {
    let mut span = token.span.clone();
    while line[span.end..].strip_prefix('&').is_some_and(|rest| key_length(rest).is_some()) {
        let rest = &line[span.end + 1..];
        span.end += 1 + rest.find(|c: char| c.is_whitespace() || "&;|)".contains(c)).unwrap_or(rest.len());
    }
    let (typed, after) = (&line[span.clone()], &line[span.end..]);
    let is_cut = after.strip_prefix('&').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    if is_cut || typed.starts_with('~') {
        return None;
    }
    if token.literal && span == token.span {
        return Some(Edit { span, text: shell::quote(&token.text).into_owned() });
    }
    // Between double quotes, a plain variable means in zsh what it does without them.
    let is_variable = |rest: &str| rest.trim_start_matches('{').starts_with(|c: char| c.is_ascii_alphabetic());
    let is_plain = !typed.contains(['\'', '"', '`', '\\', '(', '<', '>', '!']) && before_braces(typed).is_none();
    let quote = if typed.contains('$') { '"' } else { '\'' };
    (is_plain && typed.split('$').skip(1).all(is_variable))
        .then(|| Edit { span, text: format!("{quote}{typed}{quote}") })
}

/// The length of the flag that `text` starts with, if a value is joined to it: `--include=` or the `-g` of `-g*.go`.
fn flag_length(simple: &Simple, text: &str) -> Option<usize> {
    let name = text.strip_prefix('-')?.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))? + 1;
    if name > 1 && text[name..].starts_with('=') {
        return Some(name + 1);
    }
    text.get(..2).filter(|flag| takes_pattern(simple, flag)).map(str::len)
}

fn takes_pattern(simple: &Simple, flag: &str) -> bool {
    let own = programs_of(simple).any(|(known, _)| known.pattern_flags.contains(&flag));
    own || programs::is_in(flag, PATTERN_FLAGS)
}

/// The entries of the command's program and of its wrappers, each with the words after it.
fn programs_of(simple: &Simple) -> impl Iterator<Item = (programs::Known, &[Token])> {
    simple.commands(Change::Environment).filter_map(|words| Some((programs::find(&words.first()?.text)?, &words[1..])))
}

/// Whether the word is a pattern that the program matches itself, a name of a package, or some of git's refs.
fn is_pattern(simple: &Simple, token: &Token) -> bool {
    let Some(at) = simple.words.iter().position(|word| word.span == token.span).filter(|at| *at > 0) else {
        return false;
    };
    let is_expression = |(known, args): (programs::Known, &[Token])| {
        known.pattern_first && {
            let args = known.syntax.parse(args);
            // No expression starts with a star, so that is a list of files, and the expression was forgotten.
            args.operands.first().is_some_and(|first| first.span == token.span && !token.text.starts_with('*'))
                && !args.has_any(&["-e", "-f", "--files"])
        }
    };
    takes_pattern(simple, &simple.words[at - 1].text)
        || programs_of(simple).any(is_expression)
        || is_package(simple, &token.text)
        || token.text.starts_with("refs/") && programs_of(simple).any(|(known, _)| known.name == "git")
}

/// Whether a package manager is given `.[dev]`, `httpx[http2]==0.28` or `@shop/cart@workspace:*`.
fn is_package(simple: &Simple, text: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.,/@".contains(c));
    let has_extras = text.split_once('[').and_then(|(name, rest)| Some((name, rest.split_once(']')?))).is_some_and(
        |(name, (extras, version))| {
            is_name(name)
                && !name.ends_with('/')
                && is_name(extras)
                && extras.starts_with(char::is_alphabetic)
                && (version.is_empty() || version.starts_with(['=', '~', '!', '@']))
        },
    );
    let has_range = text.rsplit_once('@').is_some_and(|(name, range)| is_name(name) && !range.contains('/'));
    (has_extras || has_range) && programs_of(simple).last().is_some_and(|(known, _)| known.is(Role::PackageManager))
}

/// Quotes a path with brackets in its names, such as `app/[id]/page.tsx`, if the last such name is there. A path may
/// also follow a revision, as in `HEAD:app/[id]`, or precede the name of a test, as in `test_a.py::test_b[1]`.
fn path(line: &str, simple: &Simple, token: &Token, Place { cx, dir, made }: Place<'_>) -> Option<String> {
    let text = token.text.as_str();
    let bracket = text.rfind([']', ')'])?;
    let (named, rest) = text.split_at(text[bracket..].find('/').map_or(text.len(), |slash| bracket + slash));
    let in_home = named.strip_prefix("~/").filter(|_| line[token.span.clone()].starts_with('~'));
    let locate = |path: &str| match (in_home, &cx.workspace.home) {
        (Some(_), Some(home)) => crate::paths::normalize(&home.join(path.trim_start_matches("~/"))),
        _ => crate::paths::normalize(&dir.join(path)),
    };
    let is_there = |path: &str| {
        let path = locate(path);
        path.symlink_metadata().is_ok() || made.iter().any(|folder| folder.starts_with(&path))
    };
    let is_test = named.split_once("::").is_some_and(|(file, _)| locate(file).is_file());
    let is_in_revision = named.split_once(':').is_some_and(|(_, path)| path.contains(['[', '(']) && is_there(path));
    let is_made = simple.program() == Some("mkdir") && is_route(text);
    if !(is_there(named) || is_test || is_in_revision || is_made) || before_braces(named).is_some() {
        return None;
    }
    made.extend(is_made.then(|| locate(text)));
    let quote = |path: &str| match in_home {
        Some(_) => format!("~/{}", shell::quote(&path[2..])),
        None => shell::quote(path).into_owned(),
    };
    if !rest.contains(['*', '?', '{']) {
        return Some(quote(text));
    }
    // What follows the brackets is a real pattern, and stays one.
    let matches = || {
        let pattern = Word::glob(&rest[1..]);
        guard::with_disk(cx, |disk| shell::expand_glob(&pattern, Some(&locate(named)), disk)) != [pattern]
    };
    (!token.quoted && (!rest.contains(['*', '?']) || matches())).then(|| quote(named) + rest)
}

/// Whether every name of the path that has a wildcard is one as routers use them: `[id]`, `[...slug]` or `(shop)`.
fn is_route(path: &str) -> bool {
    path.split('/').filter(|name| name.contains(['*', '?', '[', '('])).all(|name| {
        let inside = name.trim_matches(['[', ']', '(', ')']);
        let word = inside.trim_start_matches("...");
        name.starts_with(['[', '('])
            && name.ends_with([']', ')'])
            && word.starts_with(char::is_alphabetic)
            && word.split('-').all(|part| part.len() > 1 && part.chars().all(|c| c.is_alphanumeric() || c == '_'))
    })
}
