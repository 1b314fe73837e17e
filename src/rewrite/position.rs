//! Words in command position: the program of a simple command and the arguments right after it.
//!
//! Words are compared as they are written, so `\npm`, `"npm"` and `bin/npm` are not `npm`.

use std::collections::HashSet;
use std::ops::Range;

use super::rule::{Rule, Source};
use crate::shell::{Outline, Simple, Token};

/// A program whose arguments end in another command.
struct Wrapper {
    name: &'static str,
    /// Its options that take the next word.
    valued: &'static [&'static str],
    /// How many operands of its own come first.
    operands: usize,
}

const WRAPPERS: &[Wrapper] = &[
    Wrapper { name: "env", valued: &["-u", "--unset", "-C", "--chdir", "-S"], operands: 0 },
    Wrapper { name: "exec", valued: &["-a"], operands: 0 },
    Wrapper { name: "nice", valued: &["-n", "--adjustment"], operands: 0 },
    Wrapper { name: "nohup", valued: &[], operands: 0 },
    Wrapper { name: "sudo", valued: &["-u", "--user", "-g", "--group", "-D", "--chdir", "-p", "-C"], operands: 0 },
    Wrapper { name: "time", valued: &["-f", "--format", "-o", "--output"], operands: 0 },
    Wrapper { name: "timeout", valued: &["-k", "--kill-after", "-s", "--signal"], operands: 1 },
    Wrapper { name: "xargs", valued: &["-I", "-n", "-P", "-L", "-a", "-d", "-s", "-E"], operands: 0 },
];

/// The command's words from each program on: all of them, then those that a wrapper runs, and so on.
pub fn commands(simple: &Simple) -> impl Iterator<Item = &[Token]> {
    std::iter::successors(Some(simple.words.as_slice()), |words| wrapped(words)).filter(|words| !words.is_empty())
}

/// The command rules that start with one of the line's programs. A graph may have thousands that do not.
pub fn relevant<'r>(outline: &Outline, rules: &'r [Rule]) -> Vec<&'r Rule> {
    let programs: HashSet<_> =
        outline.commands.iter().flat_map(commands).map(|words| words[0].text.to_ascii_lowercase()).collect();
    rules
        .iter()
        .filter(|rule| rule.scope.has_commands() && programs.contains(&rule.program().to_ascii_lowercase()))
        .collect()
}

/// The rule that takes the most words of `simple`, with their bytes in `line`. Of equals, the earlier wins.
pub fn find<'r>(line: &str, simple: &Simple, rules: &[&'r Rule]) -> Option<(Range<usize>, &'r Rule)> {
    commands(simple).enumerate().find_map(|(depth, words)| {
        // `timeout 5 CI=1 make` and `timeout 5 cd web && make` do not mean what the rule's author did.
        let usable = rules.iter().copied().filter(|rule| depth == 0 || is_plain(&rule.to));
        let matches = usable.filter_map(|rule| Some((span_of(rule, line, words)?, rule)));
        let (span, rule) = matches.min_by_key(|(span, _)| std::cmp::Reverse(span.end))?;
        (!rule.is_applied(line, span.start)).then_some((span, rule))
    })
}

/// Whether `text` is a program and arguments that mean nothing special to a shell.
pub fn is_plain(text: &str) -> bool {
    let is_assignment = text.split(' ').next().is_some_and(|word| word.contains('='));
    !is_assignment && text.chars().all(|c| c.is_alphanumeric() || " _-+./:,@%=".contains(c))
}

fn wrapped(words: &[Token]) -> Option<&[Token]> {
    let (program, mut rest) = words.split_first()?;
    let wrapper = WRAPPERS.iter().find(|wrapper| program.text == wrapper.name)?;
    while let Some(word) =
        rest.first().map(|word| word.text.as_str()).filter(|word| word.starts_with('-') || word.contains('='))
    {
        rest = rest.get(1 + usize::from(wrapper.valued.contains(&word))..)?;
    }
    rest.get(wrapper.operands..)
}

fn span_of(rule: &Rule, line: &str, words: &[Token]) -> Option<Range<usize>> {
    let start = words.first()?.span.start;
    let mut end = start;
    let mut words = words.iter();
    for term in rule.from.split(' ') {
        let span = words.next()?.span.clone();
        let written = line.get(span.clone())?;
        // A graph's terms have no case, but `-d` is never `-D`.
        let ignores_case = matches!(rule.source, Source::Graph { .. }) && !term.starts_with('-');
        let is_same = written == term || (ignores_case && written.eq_ignore_ascii_case(term));
        // A redirection between two of the words would be lost with them.
        let is_next =
            || line.get(end..span.start).is_some_and(|gap| gap.chars().all(|c| c.is_whitespace() || c == '\\'));
        if !is_same || !is_next() {
            return None;
        }
        end = span.end;
    }
    Some(start..end)
}
