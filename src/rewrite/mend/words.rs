//! Finds the commands of a line that zsh is certain to refuse, and quotes their words.

use std::ops::Range;
use std::path::PathBuf;

use super::meaning::{self, Place};
use crate::check::Context;
use crate::guard;
use crate::programs::{self, Role, Word};
use crate::shell::{self, Dialect, Invocation, Outline, Simple, Token, Walk};

/// The options that a line may set and still be mended. None of them changes how a pattern is read.
const NEUTRAL_OPTIONS: &str = "e u x v errexit unset xtrace verbose pipefail";

/// A line with quotes added.
pub struct Mended {
    pub line: String,
    /// Each word as it was typed, and as it is now.
    pub changes: Vec<(String, String)>,
}

/// New text for some bytes of the line.
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

/// The quotes for the words of one command that have wildcards.
#[derive(Default)]
struct Globs {
    edits: Vec<Edit>,
    /// Whether one of the words is certain to match nothing.
    is_refused: bool,
}

/// The mended line, if zsh would refuse a command of `line` and all its words at fault have one meaning.
pub fn mend(cx: &Context<'_>, line: &str, outline: &Outline) -> Option<Mended> {
    let dialect = cx.event.shell;
    let is_suspect = |simple: &Simple| {
        tokens(simple).any(|token| is_equals(dialect, line, token) || token.wild && meaning::may_have(simple, token))
    };
    if outline.problem.is_some() || !outline.commands.iter().any(is_suspect) || sets_options(dialect, outline) {
        return None;
    }
    let walk = guard::walk(cx, line, cx.event.command_dir());
    let (mut edits, mut made) = (Vec::new(), Vec::new());
    for simple in outline.commands.iter().filter(|simple| is_suspect(simple)) {
        let equals = tokens(simple).filter(|token| is_equals(dialect, line, token));
        let equals: Vec<_> = equals.map(|token| quote_equals(line, token)).collect();
        let has_globs = tokens(simple).any(|token| token.wild);
        let globs = if has_globs { quote_globs(cx, line, simple, &walk, &mut made) } else { Some(Default::default()) };
        if let Some(Globs { edits: globs, .. }) = globs.filter(|globs| globs.is_refused || !equals.is_empty()) {
            edits.extend(globs.into_iter().chain(equals));
        }
    }
    apply(line, edits).filter(|mended| shell::outline_in(dialect, &mended.line).problem.is_none())
}

/// The words of a command that zsh expands to file names: its arguments, and the files that it redirects to.
fn tokens(simple: &Simple) -> impl Iterator<Item = &Token> {
    let files = simple.redirects.iter().filter(|redirect| !redirect.operator.starts_with("<<"));
    simple.args().iter().chain(files.map(|redirect| &redirect.target)).filter(|token| !token.span.is_empty())
}

fn sets_options(dialect: Dialect, outline: &Outline) -> bool {
    outline.commands.iter().any(|simple| {
        let program = simple.program().unwrap_or_default();
        let options = dialect.options_set_by(program, simple.args());
        program == "emulate" || options.iter().any(|(name, _)| !programs::is_in(name, NEUTRAL_OPTIONS))
    })
}

/// Zsh puts the path of the program `name` in place of `=name`, and no program's name starts with `=`.
fn is_equals(dialect: Dialect, line: &str, token: &Token) -> bool {
    dialect == Dialect::Zsh && !token.wild && line[token.span.clone()].starts_with("==")
}

fn quote_equals(line: &str, token: &Token) -> Edit {
    let typed = &line[token.span.clone()];
    let is_plain = token.literal && !token.quoted && !typed.contains('{');
    let (quoted, rest) = typed.split_at(typed.find(|c| c != '=').filter(|_| !is_plain).unwrap_or(typed.len()));
    // Two quotes in a row would be one literal quote under `RC_QUOTES`.
    let text = if rest.starts_with('\'') { format!("\"{quoted}\"{rest}") } else { format!("'{quoted}'{rest}") };
    Edit { span: token.span.clone(), text }
}

/// `None` if the command may be refused even with quotes: it is not known where it runs, or a pattern that matches
/// nothing is a real one. `made` has the folders that the mended commands before it make.
fn quote_globs(cx: &Context<'_>, line: &str, simple: &Simple, walk: &Walk, made: &mut Vec<PathBuf>) -> Option<Globs> {
    let is_run = |call: &&Invocation| call.span == simple.span && call.parent.is_none();
    let runs: Vec<_> = walk.invocations.iter().filter(is_run).collect();
    let dir = runs.first()?.dir.as_deref().filter(|_| !walk.left_a_glob)?;
    runs.iter().all(|run| run.dir.as_deref() == Some(dir)).then_some(())?;
    let mut earlier = walk.invocations.iter().take_while(|call| !is_run(call));
    let follows_writer = earlier.any(|call| !programs::roles(&call.words).has(Role::ReadOnly));

    let (mut edits, mut is_refused) = (Vec::new(), false);
    for token in tokens(simple).filter(|token| token.wild) {
        let is_unmatched = runs.iter().all(|run| is_unmatched(token, run));
        match meaning::quoted(line, simple, token, Place { cx, dir, made }) {
            Some(quoted) if is_unmatched || !quoted.is_path => {
                // An earlier command may make a file that such a word matches.
                is_refused |= is_unmatched && !(follows_writer && quoted.may_name_files);
                edits.push(quoted.edit);
            }
            None if is_unmatched => return None,
            _ => {}
        }
    }
    Some(Globs { edits, is_refused })
}

/// Whether the walk has left `token` as a pattern, as it does with one that matches nothing.
fn is_unmatched(token: &Token, run: &Invocation) -> bool {
    let typed = token.text.as_str();
    let stands_for_it = |word: &Word| match typed.strip_prefix('~') {
        _ if !token.literal => meaning::query_key(typed).is_some_and(|key| word.text.contains(key)),
        Some(rest) => word.text.ends_with(rest),
        None => meaning::before_braces(typed).map_or(word.text == typed, |start| word.text.starts_with(start)),
    };
    let mut words = run.words.iter().chain(run.redirects.iter().map(|redirect| &redirect.target));
    words.any(|word| word.is_glob() && stands_for_it(word))
}

/// Of two edits that overlap, the first in the line is made.
fn apply(line: &str, mut edits: Vec<Edit>) -> Option<Mended> {
    edits.sort_by_key(|edit| edit.span.start);
    let (mut mended, mut copied) = (Mended { line: String::new(), changes: Vec::new() }, 0);
    for Edit { span, text } in edits {
        if let Some(between) = line.get(copied..span.start) {
            mended.line.extend([between, &text]);
            copied = span.end;
            let change = (line[span].to_owned(), text);
            if !mended.changes.contains(&change) {
                mended.changes.push(change);
            }
        }
    }
    mended.line.push_str(&line[copied..]);
    (!mended.changes.is_empty()).then_some(mended)
}
