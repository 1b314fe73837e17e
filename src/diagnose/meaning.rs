//! What an error message says about its own cure.

use super::symptoms::{has_any, is_auto_fixable};

/// Messages, in lower case, that have a well-known cure which they do not always name, and the flags or variables of
/// that cure.
const CURES: &[(&str, &[&str])] = &[
    ("eresolve", &["--legacy-peer-deps"]),
    ("codec can't", &["PYTHONIOENCODING", "PYTHONUTF8", "LANG", "LC_ALL"]),
    ("heap out of memory", &["NODE_OPTIONS"]),
];

/// Whether one of `lines` is known to be cured by the flag or variable `name`.
pub fn is_cured_by<'a>(mut lines: impl Iterator<Item = &'a str>, name: &str) -> bool {
    let cure = CURES.iter().find(|(_, names)| names.contains(&name));
    cure.is_some_and(|(message, _)| lines.any(|line| says(line, &[message])))
}

/// The lines of `output` that are not part of a usage text: its first line, and the headings and indented lines after it.
pub fn without_usage(output: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    output.lines().filter(move |line| {
        let is_heading = line.ends_with(':') || !line.contains(char::is_lowercase);
        is_inside = opens_usage(line) || is_inside && (is_heading || line.starts_with(char::is_whitespace));
        !is_inside
    })
}

pub(super) fn opens_usage(line: &str) -> bool {
    line.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("usage:"))
}

/// Whether `line` says that something is ruled out here, whatever it is used on.
pub fn forbids(line: &str) -> bool {
    says(line, &["not allowed", "not enabled", "not supported", "unsupported", "is disabled", "are disabled"])
}

/// Whether `line` says that some flags do not go together.
pub fn reports_clash(line: &str) -> bool {
    says(line, &["cannot be used", "can't be used", "incompatible with", "mutually exclusive", "none of the others"])
}

/// Whether `line` names a way around a check, rather than a way to pass it.
pub fn offers_override(line: &str) -> bool {
    says(line, &["anyway", "are sure", "not recommended", "really", "risk", "be lost", "data loss"])
        || says(line, &["bypass", "can disable", "override", "to disable", "to force", "to ignore", "to skip"])
}

/// Whether `line` tells its reader to use `program`.
pub fn recommends(line: &str, program: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
    words.windows(2).any(|pair| pair[0].eq_ignore_ascii_case("use") && pair[1] == program)
}

/// Whether `line` blames a variable that is not set, or the version of a tool.
pub fn blames_environment(line: &str) -> bool {
    says(line, &["environment variable", "is not set", "must be set", "unsupported engine", "version"])
}

/// Whether `line` says that nothing listens where a service should.
pub fn is_unserved(line: &str) -> bool {
    says(line, &["connection refused", "econnrefused", "cannot connect"])
}

/// Whether `line` reports a finding that the linter or formatter can mend by itself.
pub fn shows_mendable(line: &str) -> bool {
    is_auto_fixable(line)
        || line.contains("FIXABLE")
        || says(line, &["code style issues", "diff in ", "formatter would", "not properly formatted", "would reformat"])
}

/// Whether `output` has what a sandbox prints when it refuses a write or the network. Outside the sandbox, the same
/// command may well work.
pub fn is_sandbox_refusal(output: &str) -> bool {
    const WRITES: &[&str] = &["operation not permitted", "eperm:", "read-only file system", "erofs:", "sandbox_"];
    const NETWORK: &[&str] = &[
        "could not resolve host",
        "eai_again",
        "enotfound ",
        "error connecting to",
        "failure in name resolution",
        "network is unreachable",
        "no such host",
    ];
    let output = output.to_lowercase();
    let names_sandbox = |line: &str| line.contains("sandbox") && has_any(line, &["blocked", "denied", "deny", "refus"]);
    has_any(&output, WRITES) || has_any(&output, NETWORK) || output.lines().any(names_sandbox)
}

fn says(line: &str, phrases: &[&str]) -> bool {
    has_any(&line.to_lowercase(), phrases)
}
