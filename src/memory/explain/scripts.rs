//! A script, target or task does not exist, and the project has one with nearly that name, or has it at its root.

use std::path::Path;

use super::{Explanation, Suspect};
use crate::diagnose::{Cause, ErrorMatch};
use crate::memory::names::{changes_much, is_near};
use crate::memory::scripts;
use crate::shell::{self, Token};
use crate::text;

/// Flags that send a runner to another package or another file, whose names are not looked up.
const ELSEWHERE: &[&str] = &[
    "--workspace",
    "--workspaces",
    "--workspace-root",
    "--filter",
    "--recursive",
    "--file",
    "--justfile",
    "--working-directory",
];

/// Flags that give it the folder to work in.
const FOLDER: [&str; 3] = ["--dir", "--directory", "--cd"];

pub(super) fn near_name(suspect: &Suspect, error: &ErrorMatch) -> Option<Explanation> {
    let runner = suspect.known().filter(|_| matches!(error.cause, Cause::Usage | Cause::Setup))?;
    let args = runner.syntax.parse(suspect.args());
    let is_elsewhere = args.flags.iter().any(|flag| flag.is_listed && ELSEWHERE.iter().any(|it| args.has(it)));
    if is_elsewhere || args.operand(0).starts_with("workspace") {
        return None;
    }
    let folder = FOLDER.iter().find_map(|flag| args.value(flag));
    let dir = crate::paths::normalize(&suspect.dir.join(folder.map_or("", |folder| &folder.text)));
    let names_in = |dir: &Path| scripts::names(runner, dir);
    let word: &Token = match error.subject {
        Some(name) => args.operands.iter().find(|word| word.text == name)?,
        // With no file at all, the error names no target.
        None => args.operands.first().filter(|_| error.cause == Cause::Setup && names_in(&dir).is_empty())?,
    };
    let (typed, names) = (word.text.as_str(), names_in(&dir));
    if names.iter().any(|name| name == typed) || changes_much(typed) {
        return None;
    }
    let lacks = format!("`{}` has no `{typed}` in {}", runner.name, suspect.named(&dir));

    let near: Vec<_> = names.iter().filter(|name| is_near(typed, name)).collect();
    if let [name] = near[..] {
        // npm runs only a few scripts without `run`, and Bun's `test` and `build` are its own.
        let is_first = args.operands.first().is_some_and(|first| first.span == word.span);
        let needs_run = is_first && (runner.verb(name).is_some() || runner.scripts.is_some_and(|it| !it.by_name));
        let edit = (word.span.clone(), format!("{}{}", if needs_run { "run " } else { "" }, shell::quote(name)));
        let command = suspect.again(suspect.dir, &[edit]).filter(|_| !changes_much(name))?;
        return Some(Explanation { why: format!("{lacks}, but it has `{name}`."), command: Some(command) });
    }
    let root = suspect.root();
    if folder.is_none() && !suspect.has_moved && dir != root && names_in(root).iter().any(|name| name == typed) {
        let why = format!("{lacks}, but it has one at the project's root.");
        return Some(Explanation { why, command: Some(suspect.again(root, &[])?) });
    }
    // `test:unit` may be only a part of what `test` was to do, so the choice is the model's.
    let is_part = |name: &&String| name.strip_prefix(typed).is_some_and(|rest| rest.starts_with([':', '-', '_']));
    let listed: Vec<_> = names.iter().filter(|name| is_part(name) || near.contains(name)).collect();
    let listed = text::some_of(listed.iter().map(|name| format!("`{name}`")));
    (!listed.is_empty()).then(|| Explanation { why: format!("{lacks}. It has {listed}."), command: None })
}
