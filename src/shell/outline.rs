//! The simple commands of a line as they are written, and how each bears on its exit status.
//!
//! Nothing is expanded and nothing is looked up, so an outline costs one parse.

use std::ops::Range;

use super::syntax::tree::{self, Chain, Command, Expansion, Gate, Kind, Part, Pipeline};
use super::syntax::{self, zsh::qualifiers};
use super::{Dialect, Problem};
use crate::programs::{self, Arg, Change};

/// The result of [`outline`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outline {
    /// In the order they are written, each before the commands in its substitutions.
    pub commands: Vec<Simple>,
    /// Why some of the line is missing from `commands`.
    pub problem: Option<Problem>,
    /// Whether a word may run code that is not among `commands`, as zsh's `*(e:code:)` and `${(e)name}` do.
    pub hides_code: bool,
    /// The variables that its `for` and `select` loops set.
    pub loop_variables: Vec<String>,
}

/// A simple command: `NAME=value program argument > file`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Simple {
    /// Its bytes in the line, without the bodies of its heredocs.
    pub span: Range<usize>,
    /// The `NAME=value` words before the program.
    pub assignments: Vec<Token>,
    /// The program and its arguments. Empty for a bare assignment or redirection.
    pub words: Vec<Token>,
    /// Its own redirections.
    pub redirects: Vec<Redirection>,
    /// The operator before it.
    pub before: Join,
    /// The operator after it.
    pub after: Join,
    /// What it stands inside.
    pub nesting: Nesting,
    /// Whether its pipeline starts with `!`.
    pub negated: bool,
    /// If the line exits 0, this ran and exited 0. True of both in `a && b`, of neither in `a || b`.
    pub proven_by_success: bool,
    /// If this runs and fails, so does the line. False where a pipe, `;`, `||` or `&` hides its
    /// status; `set -e` and `set -o pipefail` are allowed for.
    pub fails_line: bool,
}

impl Simple {
    /// The program's name without its folder, if it is written out.
    pub fn program(&self) -> Option<&str> {
        self.words.first().filter(|word| word.literal)?.text.rsplit('/').next()
    }

    /// The words after the program.
    pub fn args(&self) -> &[Token] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Its words from each program on: all of them, then those that a wrapper runs, and so on. Only wrappers that change
    /// at most `most` are looked through.
    pub fn commands(&self, most: Change) -> impl Iterator<Item = &[Token]> {
        programs::layers(&self.words, most).map(|start| &self.words[start..])
    }

    /// The words of the command that does the work, past wrappers that change nothing, such as `env` and `timeout`.
    pub fn launched(&self) -> &[Token] {
        self.commands(Change::Nothing).last().unwrap_or_default()
    }
}

/// A word as it is written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    /// Its bytes in the line, quotes included. Empty inside backticks that hold escapes.
    pub span: Range<usize>,
    /// Its text without quotes and escapes. Expansions stay as they are written.
    pub text: String,
    /// Whether it holds no `$` expansion or substitution.
    pub literal: bool,
    /// Whether any of it is quoted or escaped.
    pub quoted: bool,
    /// Whether a `*`, `?`, `[` or `(` stands outside its quotes, which may make it a pattern for file names.
    pub wild: bool,
}

impl Arg for Token {
    fn text(&self) -> &str {
        &self.text
    }

    /// The span stays that of the whole word, since quotes may stand anywhere in it.
    fn tail(&self, start: usize) -> Self {
        Self { span: self.span.clone(), text: self.text[start..].to_owned(), ..*self }
    }
}

/// A redirection as it is written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redirection {
    /// Its bytes in the line, without a heredoc's body.
    pub span: Range<usize>,
    /// The descriptor before the operator.
    pub fd: Option<u32>,
    /// `>`, `>>`, `>|`, `>&`, `&>`, `&>>`, `<`, `<&`, `<>`, `<<`, `<<-` or `<<<`. Zsh's other spellings
    /// are given as one of these, or as `&>|`.
    pub operator: &'static str,
    /// The file, descriptor, here-string or heredoc delimiter.
    pub target: Token,
    /// A heredoc's body.
    pub body: Option<Token>,
}

/// What stands between two commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Join {
    /// Nothing: the line, a substitution, or a part of an `if`, `case` or loop starts or ends.
    Edge,
    /// `;` or a newline.
    Sequence,
    /// `&&`.
    And,
    /// `||`.
    Or,
    /// `|` or `|&`.
    Pipe,
    /// `&`.
    Background,
}

/// What a command stands inside. Where several apply, it is the last in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nesting {
    /// Nothing.
    Top,
    /// `( )` or `{ }`.
    Group,
    /// An `if`, a `case` or a loop.
    Control,
    /// A function's definition.
    Function,
    /// A command or process substitution.
    Substitution,
}

/// Lists the simple commands in a line for `sh` or bash. An agent's command needs [`outline_in`].
pub fn outline(line: &str) -> Outline {
    outline_in(Dialect::Bash, line)
}

/// Lists the simple commands in `line`.
pub fn outline_in(dialect: Dialect, line: &str) -> Outline {
    let script = syntax::parse(line, dialect, 0);
    let mut builder = Builder {
        line,
        dialect,
        hides_code: false,
        commands: Vec::new(),
        loop_variables: Vec::new(),
        errexit: false,
        pipefail: false,
        may_have_left: false,
    };
    builder.list(
        &script.list,
        Position { proven: true, fails: true, tested: false, always: true, ..Position::inside(Nesting::Top) },
    );
    let Builder { commands, hides_code, loop_variables, .. } = builder;
    Outline { commands, problem: script.problem, hides_code, loop_variables }
}

/// What a piece of the tree inherits from all that is around it.
#[derive(Clone, Copy)]
struct Position {
    before: Join,
    after: Join,
    nesting: Nesting,
    negated: bool,
    proven: bool,
    fails: bool,
    /// Whether `set -e` cannot end the line from here.
    tested: bool,
    /// Whether it runs, in the shell around it, whatever the commands before it do.
    always: bool,
}

impl Position {
    /// A place whose status says nothing about the line's.
    fn inside(nesting: Nesting) -> Self {
        let edge = Join::Edge;
        Self {
            before: edge,
            after: edge,
            nesting,
            negated: false,
            proven: false,
            fails: false,
            tested: true,
            always: false,
        }
    }
}

struct Builder<'a> {
    line: &'a str,
    dialect: Dialect,
    hides_code: bool,
    commands: Vec<Simple>,
    loop_variables: Vec<String>,
    errexit: bool,
    pipefail: bool,
    /// Whether an earlier `exit` or `exec` may have ended the line with status 0.
    may_have_left: bool,
}

impl Builder<'_> {
    fn list(&mut self, list: &[Chain], outer: Position) {
        let mut before = outer.before;
        for (index, chain) in list.iter().enumerate() {
            let last = index + 1 == list.len();
            let after = match (chain.background, last) {
                (true, _) => Join::Background,
                (false, true) => outer.after,
                (false, false) => Join::Sequence,
            };
            let tested = outer.tested || chain.background;
            let counts = last && !chain.background;
            self.chain(
                &chain.pipelines,
                Position { before, after, tested, always: outer.always && !chain.background, ..outer },
                counts,
            );
            before = after;
        }
    }

    /// `counts` says whether the chain's status is that of the list around it.
    fn chain(&mut self, pipelines: &[Pipeline], outer: Position, counts: bool) {
        let join = |pipeline: &Pipeline| match pipeline.gate {
            Gate::Always => outer.before,
            Gate::OnSuccess => Join::And,
            Gate::OnFailure => Join::Or,
        };
        let last_or = pipelines.iter().rposition(|pipeline| pipeline.gate == Gate::OnFailure);
        // In `a || exit 1`, a failure of `a` ends the line, so success proves that `a` passed.
        let fatal = last_or.is_some_and(|at| at + 1 == pipelines.len() && gives_up(&pipelines[at]));
        let considered = &pipelines[..pipelines.len() - usize::from(fatal)];
        let last_or = considered.iter().rposition(|pipeline| pipeline.gate == Gate::OnFailure);
        for (index, pipeline) in pipelines.iter().enumerate() {
            let next = pipelines.get(index + 1);
            let tested = outer.tested || next.is_some() || pipeline.negated;
            // `set -e` overlooks the status of a group, which may be that of a tested command.
            let is_group = matches!(pipeline.commands[..], [Command { kind: Kind::Group(_), .. }]);
            let errexit = self.errexit && !tested && !is_group;
            let reaches = |inherited: bool, errexit: bool| {
                let stops = errexit || (fatal && !outer.tested);
                !pipeline.negated && ((stops && outer.nesting == Nesting::Top) || (inherited && (counts || stops)))
            };
            let position = Position {
                before: join(pipeline),
                after: next.map_or(outer.after, join),
                negated: pipeline.negated,
                proven: reaches(outer.proven, errexit && index == 0)
                    && index < considered.len()
                    && last_or.is_none_or(|at| at < index),
                fails: reaches(outer.fails, errexit) && last_or.is_none_or(|at| at <= index),
                tested,
                always: outer.always && index == 0 && pipeline.commands.len() == 1,
                ..outer
            };
            self.pipeline(&pipeline.commands, position);
        }
    }

    fn pipeline(&mut self, commands: &[Command], outer: Position) {
        for (index, command) in commands.iter().enumerate() {
            let mut position = outer;
            if index > 0 {
                position.before = Join::Pipe;
            }
            if index + 1 < commands.len() {
                position.after = Join::Pipe;
                position.proven &= self.pipefail;
                position.fails &= self.pipefail;
            }
            self.command(command, position);
        }
    }

    fn command(&mut self, command: &Command, position: Position) {
        let group = Position { nesting: position.nesting.max(Nesting::Group), ..position };
        let control = Position::inside(position.nesting.max(Nesting::Control));
        match &command.kind {
            Kind::Simple { assignments, words } => {
                self.simple(command, assignments, words, position);
                for assignment in assignments {
                    self.substitutions(assignment.index.iter().flatten().chain(&assignment.value));
                }
                self.words(words);
            }
            Kind::Group(list) => self.list(list, group),
            Kind::Subshell(list) => {
                let options = (self.errexit, self.pipefail);
                self.list(list, Position { always: true, ..group });
                (self.errexit, self.pipefail) = options;
            }
            Kind::If { branches, otherwise } => {
                let lists = branches.iter().flat_map(|(condition, body)| [condition, body]);
                lists.chain([otherwise]).for_each(|list| self.list(list, control));
            }
            Kind::While { condition, body, .. } => {
                self.list(condition, control);
                self.list(body, control);
            }
            Kind::For { names, words, body } => {
                self.loop_variables.extend_from_slice(names);
                self.words(words.iter().flatten());
                self.list(body, control);
            }
            Kind::Case { subject, arms } => {
                self.words([subject]);
                for arm in arms {
                    self.words(&arm.patterns);
                    self.list(&arm.body, control);
                }
            }
            Kind::Function { body, .. } => self.command(body, Position::inside(control.nesting.max(Nesting::Function))),
            Kind::Anonymous { body, arguments } => {
                self.words(arguments);
                self.command(body, control);
            }
            Kind::Repeat { count, body } => {
                self.words([count]);
                self.list(body, control);
            }
            Kind::Always { body, cleanup } => [body, cleanup].into_iter().for_each(|list| self.list(list, control)),
            Kind::Test(words) => self.words(words),
            Kind::Arithmetic(parts) => self.substitutions(parts),
        }
        for redirect in &command.redirects {
            self.words([&redirect.target].into_iter().chain(redirect.body.as_ref().and_then(|body| body.get())));
        }
    }

    fn simple(&mut self, command: &Command, assignments: &[tree::Assignment], words: &[tree::Word], at: Position) {
        let token = |word: &tree::Word| self.token(String::new(), &word.parts, &word.span);
        let assignment = |assignment: &tree::Assignment| {
            let name = format!("{}{}=", assignment.name, if assignment.append { "+" } else { "" });
            self.token(name, &assignment.value, &assignment.span)
        };
        let redirection = |redirect: &tree::Redirect| Redirection {
            span: redirect.span.clone(),
            fd: redirect.fd,
            operator: redirect.operator,
            target: token(&redirect.target),
            body: redirect.body.as_ref().and_then(|body| body.get()).map(token),
        };
        let simple = Simple {
            span: command.span.clone(),
            assignments: assignments.iter().map(assignment).collect(),
            words: words.iter().map(token).collect(),
            redirects: command.redirects.iter().map(redirection).collect(),
            before: at.before,
            after: at.after,
            nesting: at.nesting,
            negated: at.negated,
            proven_by_success: at.proven && !self.may_have_left,
            fails_line: at.fails,
        };
        if at.nesting != Nesting::Substitution {
            self.note_builtin(&simple, at.always);
        }
        self.commands.push(simple);
    }

    /// Follows the builtins that change what later statuses mean.
    fn note_builtin(&mut self, simple: &Simple, always: bool) {
        let args = simple.args();
        match simple.program() {
            Some("exec") => self.may_have_left |= !args.is_empty(),
            Some("exit") => {
                let status = args.first().map(|status| status.text.as_str());
                self.may_have_left |= !is_failure(status, simple.before == Join::Or);
            }
            Some(builtin) => {
                // An option that may or may not have been set is taken as off.
                for (name, on) in self.dialect.options_set_by(builtin, args) {
                    match name.as_str() {
                        "e" | "errexit" => self.errexit = always && on,
                        "pipefail" => self.pipefail = always && on,
                        _ => {}
                    }
                }
            }
            None => {}
        }
    }

    fn token(&self, text: String, parts: &[Part], span: &Range<usize>) -> Token {
        let mut token = Token { span: span.clone(), text, literal: true, quoted: false, wild: false };
        self.spell(parts, &mut token);
        token
    }

    fn spell(&self, parts: &[Part], token: &mut Token) {
        for part in parts {
            token.quoted |= matches!(part, Part::Quoted(_) | Part::Double(_));
            token.wild |= matches!(part, Part::Bare(text) if text.contains(['*', '?', '[', '(']));
            match part {
                Part::Bare(text) | Part::Quoted(text) => token.text.push_str(text),
                Part::Double(inner) => self.spell(inner, token),
                Part::Expansion(_, span) => {
                    token.literal = false;
                    token.text.push_str(&self.line[span.clone()]);
                }
            }
        }
    }

    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w tree::Word>) {
        for word in words {
            if self.dialect.is_zsh() && matches!(word.parts.last(), Some(Part::Bare(text)) if text.ends_with(')')) {
                self.hides_code |= qualifiers::may_run_code(&self.token(String::new(), &word.parts, &word.span).text);
            }
            self.substitutions(&word.parts);
        }
    }

    fn substitutions<'p>(&mut self, parts: impl IntoIterator<Item = &'p Part>) {
        for part in parts {
            match part {
                Part::Bare(_) | Part::Quoted(_) => {}
                Part::Double(inner) => self.substitutions(inner),
                Part::Expansion(expansion, _) => self.expansion(expansion),
            }
        }
    }

    fn expansion(&mut self, expansion: &Expansion) {
        match expansion {
            Expansion::Command(tree::Script { list, .. }) | Expansion::Process { list, .. } => {
                self.list(list, Position::inside(Nesting::Substitution));
            }
            Expansion::Parameter(tree::Parameter { index, operand, replacement, .. }) => {
                self.substitutions(index.iter().flatten().chain(operand).chain(replacement));
            }
            Expansion::Zsh(parameter) => {
                self.hides_code |= parameter.has('e');
                let tree::ZshParameter { base, inner, subscripts, .. } = &**parameter;
                let subscripts = subscripts.iter().flatten();
                self.substitutions(inner.iter().chain(subscripts).chain(&base.operand).chain(&base.replacement));
            }
            Expansion::Arithmetic(parts) => self.substitutions(parts),
            Expansion::Array(words) => self.words(words),
        }
    }
}

/// Whether `pipeline`, standing after `||`, ends the shell with a failure.
fn gives_up(pipeline: &Pipeline) -> bool {
    let [Command { kind: Kind::Simple { words, .. }, .. }] = &pipeline.commands[..] else { return false };
    words.first().and_then(tree::Word::bare) == Some("exit")
        && is_failure(words.get(1).map(|status| status.bare().unwrap_or_default()), true)
}

/// Whether `exit` with this argument certainly reports a failure.
fn is_failure(status: Option<&str>, after_failure: bool) -> bool {
    status.map_or(after_failure, |status| status.parse::<u8>().is_ok_and(|status| status != 0))
}
