//! What a text filter keeps of its input, and applying that to [`Lines`].
//!
//! Whatever is not understood keeps everything.

use regex::bytes::Regex;

use super::{Dialect, Lines, Pattern};

/// The work of a filter.
#[derive(Debug, Clone)]
pub enum Filter {
    Whole,
    /// Counts, key names or a verdict: nothing of the values.
    Nothing,
    Select(Pattern, Selection),
    /// The first characters of each line.
    Prefix(usize),
    /// These fields of each line, counted from 1. A line without the delimiter is its own first field.
    Fields {
        delimiter: char,
        wanted: Vec<usize>,
    },
    /// A sed script. Unless `quiet`, each line is printed at its end.
    Edit {
        commands: Vec<Command>,
        quiet: bool,
    },
}

/// What a search prints.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    Lines,
    OtherLines,
    Matches,
    /// The lines around a match too.
    Context,
}

/// One command of a sed script, and the lines it is for.
#[derive(Debug, Clone)]
pub struct Command {
    /// A pattern, and whether lines must match it or not match it.
    address: Option<(Pattern, bool)>,
    action: Action,
}

#[derive(Debug, Clone)]
enum Action {
    Print,
    Delete,
    Substitute { pattern: Pattern, replacement: String, all: bool, prints: bool },
}

impl Filter {
    /// The filter of a sed script, or of Perl's `s///`.
    pub(super) fn sed(script: &str, dialect: Dialect, quiet: bool) -> Self {
        let mut commands = Vec::new();
        let mut rest = script.trim();
        while !rest.is_empty() {
            let Some((command, after)) = Command::parse(rest, dialect) else { return Self::Whole };
            commands.push(command);
            rest = after.trim_start_matches([';', ' ', '\n']);
        }
        Self::Edit { commands, quiet }
    }

    /// The filter of an awk program, going by which fields it uses other than to measure or compare them.
    pub(super) fn awk(program: &str, delimiter: char) -> Self {
        if let Some((_, call)) = program.split_once("sub(/").filter(|_| !program.contains('$'))
            && let Some((pattern, _)) = delimited(call, '/')
        {
            let pattern = Pattern::new(&pattern, Dialect::Extended);
            let action = Action::Substitute { pattern, replacement: String::new(), all: true, prints: false };
            return Self::Edit { commands: vec![Command { address: None, action }], quiet: false };
        }
        let code: String =
            program.split('"').step_by(2).flat_map(|code| code.split_whitespace().chain(["'"])).collect();
        let code = code.trim_end_matches('\'');
        let prints_line = !code.ends_with('}') || code.contains("print}") || code.contains("print;");
        let mut wanted = Vec::new();
        for (at, _) in code.match_indices('$') {
            let (before, after) = (&code[..at], &code[at + 1..]);
            let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
            if before.ends_with("length(") || rest.starts_with(['=', '!', '~', '?', '/']) {
                continue;
            }
            match after[..after.len() - rest.len()].parse() {
                Ok(0) | Err(_) => return Self::Whole,
                Ok(field) => wanted.push(field),
            }
        }
        match (prints_line, code.contains("$2='")) {
            (true, false) => Self::Whole,
            (true, true) => Self::Fields { delimiter, wanted: vec![1] },
            (false, _) => Self::Fields { delimiter, wanted },
        }
    }

    /// The filter of a jq or yq program, going by its last step.
    pub(super) fn query(program: &str) -> Self {
        const SUMMARIES: [&str; 6] = ["keys", "keys_unsorted", "length", "type", "empty", "paths"];
        const LABELS: [&str; 8] = ["id", "email", "name", "type", "region", "version", "context", "expiry"];
        let last = program.rsplit('|').next().unwrap_or_default().trim().trim_end_matches(['[', ']', ')']);
        let is_label = last.starts_with('.') && LABELS.iter().any(|label| last.ends_with(label)) && !last.contains(',');
        if SUMMARIES.contains(&last) || last.starts_with("has(") || is_label { Self::Nothing } else { Self::Whole }
    }

    /// What comes out for `input`.
    pub fn apply(&self, mut input: Lines) -> Lines {
        match self {
            Self::Whole => {}
            Self::Nothing => input.lines.clear(),
            Self::Select(pattern, selection) => select(&mut input, pattern, *selection),
            Self::Prefix(len) => rewrite(&mut input, |text| text.chars().take(*len).collect()),
            Self::Fields { delimiter, wanted } => rewrite(&mut input, |text| {
                let fields = text.split(*delimiter).filter(|field| *delimiter != ' ' || !field.is_empty());
                fields.zip(1..).filter(|(_, number)| wanted.contains(number)).map(|(field, _)| field).collect()
            }),
            Self::Edit { commands, quiet } => edit(&mut input, commands, *quiet),
        }
        input
    }
}

fn rewrite(input: &mut Lines, change: impl Fn(&str) -> String) {
    for line in &mut input.lines {
        line.text = change(&line.text);
    }
}

fn select(input: &mut Lines, pattern: &Pattern, selection: Selection) {
    let Some(regex) = pattern.compile() else { return };
    if selection != Selection::OtherLines {
        input.expect(pattern);
    }
    let matches = |text: &str| regex.is_match(text.as_bytes());
    match selection {
        Selection::Lines => input.lines.retain(|line| matches(&line.text)),
        Selection::OtherLines => input.lines.retain(|line| !matches(&line.text)),
        Selection::Context if input.lines.iter().any(|line| matches(&line.text)) => {}
        Selection::Context => input.lines.clear(),
        Selection::Matches => rewrite(input, |text| {
            regex.find_iter(text.as_bytes()).map(|found| String::from_utf8_lossy(found.as_bytes())).collect()
        }),
    }
}

fn edit(input: &mut Lines, commands: &[Command], quiet: bool) {
    let compile = |pattern: Option<&Pattern>| pattern.map_or(Some(None), |pattern| pattern.compile().map(Some));
    let compiled = commands.iter().map(|command| Some((compile(command.address())?, compile(command.pattern())?)));
    let Some(compiled) = compiled.collect::<Option<Vec<(Option<Regex>, Option<Regex>)>>>() else { return };
    if let Some(pattern) = commands.iter().filter(|_| quiet).find_map(|command| command.address().or(command.pattern()))
    {
        input.expect(pattern);
    }
    rewrite(input, |text| {
        let (mut line, mut printed) = (text.as_bytes().to_vec(), Vec::new());
        for (command, (address, pattern)) in commands.iter().zip(&compiled) {
            if address
                .as_ref()
                .zip(command.address.as_ref())
                .is_some_and(|(regex, (_, on))| regex.is_match(&line) != *on)
            {
                continue;
            }
            match (&command.action, pattern) {
                (Action::Print, _) => printed.extend(&line),
                (Action::Delete, _) => line.clear(),
                (Action::Substitute { replacement, all, prints, .. }, Some(regex)) if regex.is_match(&line) => {
                    line = regex.replacen(&line, usize::from(!all), replacement.as_bytes()).into_owned();
                    printed.extend(line.iter().filter(|_| *prints));
                    // A script that doubles the line at each step must not exhaust memory.
                    line.truncate(text.len() * 4 + 256);
                }
                (Action::Substitute { .. }, _) => {}
            }
        }
        printed.extend(line.iter().filter(|_| !quiet));
        String::from_utf8_lossy(&printed).into_owned()
    });
}

impl Command {
    /// The first command of `script`, and the rest.
    fn parse(script: &str, dialect: Dialect) -> Option<(Self, &str)> {
        let (mut address, mut rest) = (None, script);
        if let Some(after) = script.strip_prefix('/') {
            let (pattern, after) = delimited(after, '/')?;
            rest = after.trim_start_matches(['!', ' ']);
            address = Some((Pattern::new(&pattern, dialect), !after.trim_start().starts_with('!')));
        }
        let mut chars = rest.chars();
        let (action, rest) = match chars.next()? {
            'p' => (Action::Print, chars.as_str()),
            'd' => (Action::Delete, chars.as_str()),
            's' => {
                let delimiter = chars.next()?;
                let (pattern, after) = delimited(chars.as_str(), delimiter)?;
                let (replacement, after) = delimited(after, delimiter)?;
                let (flags, rest) = after.split_at(after.find(|c| !"gpiI".contains(c)).unwrap_or(after.len()));
                let pattern = Pattern { ignore_case: flags.contains(['i', 'I']), ..Pattern::new(&pattern, dialect) };
                let (all, prints) = (flags.contains('g'), flags.contains('p'));
                (Action::Substitute { pattern, replacement: references(&replacement), all, prints }, rest)
            }
            _ => return None,
        };
        Some((Self { address, action }, rest))
    }

    fn address(&self) -> Option<&Pattern> {
        self.address.as_ref().map(|(pattern, _)| pattern)
    }

    fn pattern(&self) -> Option<&Pattern> {
        match &self.action {
            Action::Substitute { pattern, .. } => Some(pattern),
            Action::Print | Action::Delete => None,
        }
    }
}

/// The text before the first unescaped `delimiter`, and the text after it.
fn delimited(text: &str, delimiter: char) -> Option<(String, &str)> {
    let mut escaped = false;
    let end = text.find(|c| {
        let is_end = c == delimiter && !escaped;
        escaped = c == '\\' && !escaped;
        is_end
    })?;
    Some((text[..end].replace("\\/", "/"), &text[end + delimiter.len_utf8()..]))
}

/// The parts of a replacement that bring matched text back, in the `regex` crate's spelling. Literal text cannot leak.
fn references(replacement: &str) -> String {
    let mut references = String::new();
    let mut previous = ' ';
    for c in replacement.chars() {
        match (previous, c) {
            ('\\' | '$', '0'..='9') => references += &format!("${{{c}}}"),
            ('\\', '&') => {}
            (_, '&') => references += "${0}",
            (_, '=' | ':') => references.push(c),
            _ => {}
        }
        previous = c;
    }
    references
}
