//! The shape of an entry in the table.

use super::sql::SqlClient;
use super::{Consequence, Job, Password, Role, Roles, Setup, Subcommand, Syntax, Wrapper};

/// All that is known about one program, or about several that are alike in everything here.
#[derive(Debug, Clone, Copy)]
pub struct Program {
    /// Spaces separate different programs, and `|` joins the names of one: `"pip|pip3 pipx"`. The first of those is
    /// its canonical name.
    pub names: &'static str,
    /// Its flags, and those of the subcommands that the entry speaks of.
    pub syntax: Syntax,
    /// What it is, whatever its arguments. [`roles`](super::roles()) also counts the subcommand.
    pub roles: Roles,
    /// The ways in which it runs another command. The first that fits counts.
    pub wrappers: &'static [Wrapper],
    /// Its own subcommands, written like `names`: `"install|i|add publish"`. It needs those that have aliases, and
    /// all of them if any other word would name a script, a task or an alias.
    pub verbs: &'static str,
    /// What some of its subcommands or flags do.
    pub subcommands: &'static [Subcommand],
    /// How it runs the scripts of `package.json`, if it does.
    pub scripts: Option<Scripts>,
    /// How it is given SQL, if it runs any.
    pub sql: Option<&'static SqlClient>,
    /// The language of the code that it runs, if that is one that we read.
    pub language: Option<Language>,
    /// What it is run for. For a [`Role::Dispatcher`], this holds only when no target names another job.
    pub job: Option<Job>,
    /// Globs for the flags or targets with which it runs tests, besides the names that [`Job`] knows for all programs.
    pub test_words: &'static [&'static str],
    /// The files in which a project declares its scripts, targets or dependencies, in the order it looks for them.
    pub manifests: &'static [&'static str],
    /// Globs, separated by spaces, for the files that only say how it tests, lints or builds.
    pub settings: &'static str,
    /// The commands with which `init` has it check a project. Of two programs for one aim, the earlier entry wins.
    pub setups: &'static [Setup],
    /// The files which show that a project's dependencies are managed with it.
    pub lock_files: &'static [&'static str],
    /// Words that have no bearing on whether a run passes. One that ends in `=` takes any value.
    pub neutral: &'static [&'static str],
    /// Flags whose value sends it to the scripts or targets of another package.
    pub package_flags: &'static [&'static str],
    /// The subcommand that installs the dependencies which the project declares.
    pub installs_with: &'static str,
    /// Flags whose value is a pattern that it matches itself, so that the shell must leave it alone.
    pub pattern_flags: &'static [&'static str],
    /// Whether its first operand is such a pattern, or an expression, unless a flag gives one.
    pub pattern_first: bool,
    /// Where it takes a password without calling it one. The redactor hides those.
    pub passwords: &'static [Password],
    /// Commands that show what the entry means. A test checks each.
    pub examples: &'static [Example],
}

/// How a package manager finds the script to run. In its syntax, `--dir` names the flag that gives the package's
/// folder, and `--workspace`, `--workspaces`, `--filter` and `--recursive` those that pick other packages.
#[derive(Debug, Clone, Copy)]
pub struct Scripts {
    /// The verbs, besides `run`, that run the script of their own name.
    pub shortcuts: &'static str,
    /// Whether any word that is not a verb names a script or an installed program, which gets all the words after it.
    pub by_name: bool,
}

/// A language whose inline code and scripts are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    /// TypeScript too: type annotations are passed over as unknown names.
    JavaScript,
    Ruby,
    Perl,
    Php,
    Awk,
}

/// A command line, and what the table must make of it.
#[derive(Debug, Clone, Copy)]
pub enum Example {
    /// Seen through all its wrappers, the first runs the second.
    Runs(&'static str, &'static str),
    /// The two have one canonical form.
    Same(&'static str, &'static str),
    /// It has this consequence, in one of its readings.
    Causes(&'static str, Consequence),
    /// It has no consequence in any reading.
    Harmless(&'static str),
    /// It has this role.
    Is(&'static str, Role),
    /// It lacks this role.
    IsNot(&'static str, Role),
}

/// An entry that says nothing yet. The methods of [`Program`] fill it in.
pub(super) const fn program(names: &'static str) -> Program {
    Program {
        names,
        syntax: Syntax::UNKNOWN,
        roles: Roles::of(&[]),
        wrappers: &[],
        verbs: "",
        subcommands: &[],
        scripts: None,
        sql: None,
        language: None,
        job: None,
        test_words: &[],
        manifests: &[],
        settings: "",
        setups: &[],
        lock_files: &[],
        neutral: &[],
        package_flags: &[],
        installs_with: "install",
        pattern_flags: &[],
        pattern_first: false,
        passwords: &[],
        examples: &[],
    }
}

/// Each of these sets the field that it is named after.
impl Program {
    pub(super) const fn syntax(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    pub(super) const fn roles(self, roles: &[Role]) -> Self {
        Self { roles: self.roles.and(Roles::of(roles)), ..self }
    }

    pub(super) const fn wrappers(self, wrappers: &'static [Wrapper]) -> Self {
        Self { wrappers, ..self }
    }

    pub(super) const fn verbs(self, verbs: &'static str) -> Self {
        Self { verbs, ..self }
    }

    pub(super) const fn subcommands(self, subcommands: &'static [Subcommand]) -> Self {
        Self { subcommands, ..self }
    }

    pub(super) const fn scripts(self, scripts: Scripts) -> Self {
        Self { scripts: Some(scripts), ..self }
    }

    pub(super) const fn sql(self, sql: &'static SqlClient) -> Self {
        Self { sql: Some(sql), ..self }
    }

    pub(super) const fn language(self, language: Language) -> Self {
        Self { language: Some(language), ..self }
    }

    pub(super) const fn job(self, job: Job) -> Self {
        Self { job: Some(job), ..self }
    }

    pub(super) const fn test_words(self, test_words: &'static [&'static str]) -> Self {
        Self { test_words, ..self }
    }

    pub(super) const fn manifests(self, manifests: &'static [&'static str]) -> Self {
        Self { manifests, ..self }
    }

    pub(super) const fn settings(self, settings: &'static str) -> Self {
        Self { settings, ..self }
    }

    pub(super) const fn setups(self, setups: &'static [Setup]) -> Self {
        Self { setups, ..self }
    }

    pub(super) const fn lock_files(self, lock_files: &'static [&'static str]) -> Self {
        Self { lock_files, ..self }
    }

    pub(super) const fn neutral(self, neutral: &'static [&'static str]) -> Self {
        Self { neutral, ..self }
    }

    pub(super) const fn package_flags(self, package_flags: &'static [&'static str]) -> Self {
        Self { package_flags, ..self }
    }

    pub(super) const fn installs_with(self, installs_with: &'static str) -> Self {
        Self { installs_with, ..self }
    }

    pub(super) const fn pattern_flags(self, pattern_flags: &'static [&'static str]) -> Self {
        Self { pattern_flags, ..self }
    }

    pub(super) const fn pattern_first(self) -> Self {
        Self { pattern_first: true, ..self }
    }

    pub(super) const fn passwords(self, passwords: &'static [Password]) -> Self {
        Self { passwords, ..self }
    }

    pub(super) const fn examples(self, examples: &'static [Example]) -> Self {
        Self { examples, ..self }
    }
}

impl Program {
    /// The canonical name of its first program.
    pub fn name(&self) -> &'static str {
        self.names.split(['|', ' ']).next().unwrap_or(self.names)
    }

    /// Whether it has this role whatever its arguments.
    pub const fn is(&self, role: Role) -> bool {
        self.roles.has(role)
    }

    /// The canonical spelling of `word`, if that is one of its verbs: `install` for npm's `i`.
    pub fn verb(&self, word: &str) -> Option<&'static str> {
        let mut verbs = super::list::entries_holding(self.verbs, word);
        verbs.find(|spellings| spellings.split('|').any(|spelling| spelling == word))?.split('|').next()
    }
}
