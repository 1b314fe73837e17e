//! Which modules a step would load, whether it names them, has its code inline, or runs a script
//! that the session wrote.
//!
//! Scripts are read as they are written, not from the disk as they are run. That costs a call
//! nothing, and works as well on history whose files are long gone.

use serde::{Deserialize, Serialize};

use super::notes::push_bounded;
use super::step::Step;
use super::workdir::Workdir;
use crate::{secrets, text};

/// Only the start of a script is read: that is where it loads and configures things.
const WINDOW: usize = 8 * 1024;
const MOST_NAMES: usize = 48;

/// The files that a session has recently written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WrittenFiles {
    /// Scripts, and the modules that each loads.
    scripts: Vec<(String, Vec<String>)>,
    /// Names of files and folders, any of which may be a module.
    made: Vec<String>,
}

impl WrittenFiles {
    /// Notes that the file at the stored `path` was changed. `content` is its new text, if that is known.
    pub fn write(&mut self, path: &str, content: Option<&str>) {
        self.scripts.retain(|(script, _)| script != path);
        if let Some(content) = content.filter(|_| is_script(path)) {
            push_bounded(&mut self.scripts, (path.to_owned(), modules(content)), 3);
            self.make(path);
        }
    }

    /// Notes what `step` does to files.
    pub fn follow(&mut self, step: &Step, workdir: &Workdir) {
        step.makes().for_each(|path| self.make(path));
        if step.edits() {
            let content = Some(&*step.wiring.input).filter(|input| !input.is_empty() && step.name() == "cat");
            for path in step.wiring.outputs.iter().chain(step.operands().map(|word| &word.text)) {
                self.write(&workdir.resolve(&step.dir, path), content);
            }
        }
    }

    fn make(&mut self, path: &str) {
        for name in path.split('/').filter_map(package) {
            if !self.made.iter().any(|made| made == name) {
                push_bounded(&mut self.made, name.to_owned(), 24);
            }
        }
    }

    /// Whether `step` runs a script that the session wrote.
    pub fn is_run_by(&self, step: &Step, workdir: &Workdir) -> bool {
        self.script_of(step, workdir).is_some()
    }

    fn script_of(&self, step: &Step, workdir: &Workdir) -> Option<&[String]> {
        let path = workdir.resolve(&step.dir, &step.args().first()?.text);
        self.scripts.iter().find(|(script, _)| *script == path).map(|(_, names)| &names[..])
    }

    /// The modules that `step` would load, other than the session's own.
    pub fn modules(&self, step: &Step, workdir: &Workdir) -> Vec<String> {
        let mut names = match step.args() {
            _ if !step.is_interpreter() => return Vec::new(),
            [flag, module, ..] if flag.text == "-m" => package(&module.text).map(str::to_owned).into_iter().collect(),
            [flag, code, ..] if matches!(&*flag.text, "-c" | "-e" | "-p") => modules(&code.text),
            [script, ..] if is_script(&script.text) => self.script_of(step, workdir).unwrap_or_default().to_vec(),
            _ => modules(&step.wiring.input),
        };
        names.retain(|name| !self.made.contains(name));
        names
    }
}

/// Whether a file of this name is a script that [`modules`] understands.
pub fn is_script(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| matches!(extension, "py" | "js" | "mjs" | "cjs" | "rb"))
}

/// The names that `source` imports or has in quotes. Quoted names count because JavaScript and Ruby import that way,
/// and Python frameworks are told that way what to load. A quoted name that is only assigned to a variable does not.
fn modules(source: &str) -> Vec<String> {
    let source = secrets::redact(text::head(source, WINDOW));
    let imported = statements(&source).flat_map(python_imports);
    let quoted = source.lines().flat_map(|line| {
        let pieces = || line.split(['\'', '"']);
        let quotations = pieces().zip(pieces().skip(1)).step_by(2);
        quotations.filter(|(before, _)| !before.trim_end().ends_with('=')).map(|(_, name)| name)
    });

    let mut names: Vec<String> = Vec::new();
    for name in imported.chain(quoted).filter_map(package) {
        if names.len() < MOST_NAMES && !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
    }
    names
}

fn statements(source: &str) -> impl Iterator<Item = &str> {
    source.split(['\n', ';']).map(str::trim)
}

/// The modules of `import a, b as c` or of `from a import b`.
fn python_imports(statement: &str) -> impl Iterator<Item = &str> {
    let from = statement.strip_prefix("from ").and_then(|rest| rest.split_once(" import")).map(|(module, _)| module);
    let is_javascript = statement.contains(" from ") || statement.contains('{');
    let list = from.or(statement.strip_prefix("import ").filter(|_| !is_javascript));
    list.into_iter().flat_map(|list| list.split(',')).filter_map(|item| item.split_whitespace().next())
}

/// Whether `source` imports the package `name`, in Python, JavaScript, Ruby, Rust or Go. A mention is not enough.
pub fn imports(source: &str, name: &str) -> bool {
    let is_it = |module: &str| package(module).is_some_and(|package| is_same_package(package, name));
    // Most text does not have the name at all, which is much quicker to find out.
    let stem = name.split(['-', '_']).next().unwrap_or(name);
    let has_stem = source.contains(stem) || source.contains(&stem.to_ascii_lowercase());
    let mut in_go_list = false;
    has_stem
        && statements(source).filter(|it| !it.starts_with(['#', '*']) && !it.starts_with("//")).any(|statement| {
            in_go_list = statement == "import (" || in_go_list && !statement.starts_with(')');
            let by_path = ["use ", "pub use ", "extern crate "].iter().find_map(|verb| statement.strip_prefix(verb));
            let by_path = by_path.and_then(|rest| rest.split("::").next());
            let pieces = || statement.split(['\'', '"']);
            let mut quoted = pieces().zip(pieces().skip(1)).step_by(2);
            python_imports(statement).chain(by_path).any(is_it)
                || quoted.any(|(before, module)| {
                    let verb = before.trim_end().trim_end_matches('(').rsplit([' ', '=', '(', '}']).next();
                    let is_imported = in_go_list || matches!(verb, Some("from" | "import" | "require"));
                    // A Go module's name starts with its host.
                    let is_hosted = module.split('/').next().is_some_and(|host| host.len() > 2 && host.contains('.'));
                    is_imported && (is_it(module) || is_hosted && module.split('/').skip(1).any(|part| part == name))
                })
        })
}

/// Whether two names are one package's. Registries ignore case, and code has `_` for a package's `-`.
pub fn is_same_package(a: &str, b: &str) -> bool {
    let folded = |c: char| if c == '-' { '_' } else { c.to_ascii_lowercase() };
    a.chars().map(folded).eq(b.chars().map(folded))
}

/// The installable part of a module's name: `yaml` of `yaml.nodes`, `@scope/name` of `@scope/name/file`.
pub fn package(module: &str) -> Option<&str> {
    let fits = |c: char| c.is_ascii_alphanumeric() || "_-@/.".contains(c);
    if !module.starts_with(|c: char| c == '@' || c.is_ascii_alphabetic())
        || module.len() > 100
        || !module.chars().all(fits)
    {
        return None;
    }
    let end = module.match_indices(['/', '.']).nth(usize::from(module.starts_with('@')));
    Some(end.map_or(module, |(at, _)| &module[..at]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_imported_and_quoted_names() {
        let python = "import os; import yaml.nodes\nfrom shop import cart\nAPPS = ['billing']\nlabel = 'orders'\nprint('all done')";
        assert_eq!(modules(python), ["os", "yaml", "shop", "billing"]);
        assert_eq!(modules("require('@acme/mail/send'); require('./local')"), ["@acme/mail"]);
    }
}
