//! Reads the findings of compilers and linters. Between them they use six layouts.

use std::collections::HashSet;

use super::{Location, Problem, Severity};

/// How a tool says how bad a finding is. Notes only explain the finding before them.
const LABELS: &[(&str, Option<Severity>)] = &[
    ("fatal error", Some(Severity::Error)),
    ("error", Some(Severity::Error)),
    ("warning", Some(Severity::Warning)),
    ("info", Some(Severity::Warning)),
    ("style", Some(Severity::Warning)),
    ("note", None),
    ("help", None),
];

/// The lines of an excerpt that are searched. The bound keeps reading linear.
const MAX_EXCERPT: usize = 40;

pub(super) fn read(lines: &[&str]) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut eslint_file = "";
    let mut shellcheck_location = None;
    for (index, &line) in lines.iter().enumerate() {
        if line.starts_with(' ') {
            problems
                .extend(eslint_row(line, eslint_file).or_else(|| shellcheck_row(line, shellcheck_location.as_ref())));
            continue;
        }
        eslint_file = line;
        if let Some(location) = shellcheck_heading(line) {
            shellcheck_location = Some(location);
        }
        let problem = with_arrow(line, &lines[index + 1..])
            .or_else(|| biome(line, &lines[index + 1..]))
            .or_else(|| maven(line))
            .or_else(|| on_one_line(line))
            .or_else(|| shellcheck_row(line, shellcheck_location.as_ref()));
        problems.extend(problem);
    }
    // Cargo reports a finding once for the library and again for its tests.
    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert(problem.clone()));
    problems
}

/// `LOCATION: error: message [code]` and its relatives: gcc, clang, Go, mypy, tsc, and most tools' short formats.
fn on_one_line(line: &str) -> Option<Problem> {
    let line = line.strip_prefix("vet: ").unwrap_or(line);
    let (location, rest) = Location::leading(line).or_else(|| {
        let (location, rest) = line.split_once(" - ")?;
        Some((Location::parse(location)?, rest)).filter(|_| labelled(rest).is_some())
    })?;
    // Without a label, only the column tells a finding from a log line, a traceback or the output of grep.
    if rest.is_empty() || rest.starts_with(' ') || (location.column.is_none() && labelled(rest).is_none()) {
        return None;
    }
    problem(location, rest)
}

/// `[ERROR] Cart.java:[4,56] cannot find symbol`
fn maven(line: &str) -> Option<Problem> {
    let (file, rest) = line.strip_prefix("[ERROR] ")?.split_once(":[")?;
    let (position, message) = rest.split_once("] ")?;
    let (row, column) = position.split_once(',')?;
    problem(Location::new(file, row.parse().ok()?, Some(column.parse().ok()?)), message)
}

/// A heading with ` --> LOCATION` under it, and then an excerpt: rustc, clippy and Ruff.
fn with_arrow(heading: &str, below: &[&str]) -> Option<Problem> {
    let location = Location::parse(below.first()?.trim_start().strip_prefix("--> ")?)?;
    let mut problem = problem(location, heading)?;
    let excerpt = || {
        below[1..]
            .iter()
            .take(MAX_EXCERPT)
            .take_while(|line| line.starts_with(|c: char| c == ' ' || c.is_ascii_digit()))
    };
    let label = excerpt().find_map(|line| {
        let marks = line.trim_start().strip_prefix('|')?.trim_start_matches([' ', '|', '_', '-']);
        Some(marks.strip_prefix('^')?.trim_start_matches(['^', '-']).trim())
    });
    if let Some(label) = label.filter(|label| !label.is_empty() && !problem.message.contains(label)) {
        problem.message = format!("{}: {label}", problem.message);
    }
    if let Some((_, lint)) = excerpt().find_map(|line| line.split_once("rust-clippy/")?.1.split_once('#')) {
        problem.code = Some(format!("clippy::{lint}"));
    }
    Some(problem)
}

/// `LOCATION rule ━━━`, a blank line, and the message behind a mark. A finding about formatting has no line.
fn biome(heading: &str, below: &[&str]) -> Option<Problem> {
    let mut words = heading.strip_suffix('━')?.split(' ');
    let (location, rule) = (words.next()?, words.next().filter(|rule| !rule.starts_with('━'))?);
    let (mark, message) = below.get(1)?.trim_start().split_once(' ')?;
    let severity = if ["×", "✖"].contains(&mark) { Severity::Error } else { Severity::Warning };
    let (location, message) = match Location::parse(location) {
        Some(location) => (location, message),
        None => (Location::new(location, 1, None), if rule == "format" { "not formatted" } else { message }),
    };
    Some(Problem { severity, location, message: message.to_owned(), code: Some(rule.to_owned()) })
}

/// `  3:20  error  message  rule`, under the name of the file.
fn eslint_row(line: &str, file: &str) -> Option<Problem> {
    let (position, rest) = line.trim_start().split_once("  ")?;
    let (row, column) = position.split_once(':')?;
    let (row, column) = (row.parse().ok()?, column.parse().ok()?);
    let (label, rest) = rest.trim_start().split_once("  ")?;
    let severity = severity_of(label)?;
    let (message, code) = match rest.trim_start().rsplit_once("  ") {
        Some((message, rule)) => (message, Some(rule.to_owned())),
        None => (rest, None),
    };
    let location = Location::new(file, row, Some(column));
    (!file.is_empty()).then(|| Problem { severity, location, message: message.trim().to_owned(), code })
}

/// `In run.sh line 2:`
fn shellcheck_heading(line: &str) -> Option<Location> {
    let (file, row) = line.strip_prefix("In ")?.strip_suffix(':')?.rsplit_once(" line ")?;
    Some(Location::new(file, row.parse().ok()?, None))
}

/// `^---^ SC2164 (warning): message`, under the offending line.
fn shellcheck_row(line: &str, location: Option<&Location>) -> Option<Problem> {
    let (code, rest) = line.trim_start().strip_prefix('^')?.trim_start_matches(['-', '^', ' ']).split_once(" (")?;
    let (label, message) = rest.split_once("): ")?;
    let (message, code) = (message.to_owned(), Some(code.to_owned()));
    Some(Problem { severity: severity_of(label)?, location: location?.clone(), message, code })
}

/// Takes the severity and the code out of what a tool says about a location. A note is not a problem, and gives `None`.
fn problem(location: Location, text: &str) -> Option<Problem> {
    let (text, trailing_code) = match text.strip_suffix(']').and_then(|text| text.rsplit_once(" [")) {
        Some((text, code)) if is_trailing_code(code) => (text, Some(code)),
        // MSBuild adds the project's file.
        Some((text, project)) if project.ends_with("proj") => (text, None),
        _ => (text, None),
    };
    let (severity, code, message) = match (labelled(text), text.split_once(' ')) {
        // ShellCheck's one-line format calls its milder findings notes.
        (Some((None, ..)), _) if !trailing_code.is_some_and(|code| code.starts_with("SC")) => return None,
        (Some((severity, code, message)), _) => (severity.unwrap_or(Severity::Warning), code, message),
        (None, Some((code, message))) if is_leading_code(code) => {
            (Severity::Error, Some(code.trim_end_matches(':')), message.trim_start_matches("[*] "))
        }
        (None, _) => (Severity::Error, None, text),
    };
    Some(Problem {
        severity,
        location,
        message: message.trim().to_owned(),
        code: code.or(trailing_code).map(Into::into),
    })
}

/// Splits `error: text`, `error[E0308]: text` or `error TS2322: text`.
fn labelled(text: &str) -> Option<(Option<Severity>, Option<&str>, &str)> {
    let (head, message) = text.split_once(": ")?;
    let (rest, severity) = LABELS.iter().find_map(|(label, severity)| Some((head.strip_prefix(label)?, *severity)))?;
    let code = match rest.strip_prefix('[') {
        Some(bracketed) => Some(bracketed.split_once(']')?.0),
        None if rest.is_empty() => None,
        None => Some(rest.strip_prefix(' ').filter(|code| is_leading_code(code))?),
    };
    Some((severity, code, message))
}

fn severity_of(label: &str) -> Option<Severity> {
    LABELS.iter().find(|(known, _)| *known == label)?.1
}

/// Capitals, then digits: `F401`, `TS2322`.
fn is_leading_code(word: &str) -> bool {
    let word = word.trim_end_matches(':');
    let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    digits.len() < word.len() && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// `-Wunused-variable`, `name-defined` or `SC2086`, but not the `[0]` or `[]int` that may end a message.
fn is_trailing_code(word: &str) -> bool {
    word.contains(char::is_alphabetic) && word.chars().all(|c| c.is_alphanumeric() || "-_=,/+".contains(c))
}
