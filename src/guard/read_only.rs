//! Whether a command may write to a file, from its text alone.
//!
//! The answer errs towards yes: only lines made entirely of programs known to be readers get a no.

use crate::shell::{self, Outline, Redirection, Simple, Token};

const READERS: &[&str] = &[
    ":",
    "[",
    "[[",
    "basename",
    "cat",
    "cd",
    "cmp",
    "column",
    "comm",
    "cut",
    "date",
    "df",
    "diff",
    "dirname",
    "du",
    "echo",
    "egrep",
    "exit",
    "export",
    "false",
    "fgrep",
    "file",
    "grep",
    "head",
    "hexdump",
    "hostname",
    "id",
    "jq",
    "ls",
    "lsof",
    "md5sum",
    "nl",
    "od",
    "paste",
    "pgrep",
    "popd",
    "printenv",
    "printf",
    "ps",
    "pushd",
    "pwd",
    "read",
    "readlink",
    "realpath",
    "rev",
    "rg",
    "seq",
    "set",
    "sha1sum",
    "sha256sum",
    "shasum",
    "sleep",
    "stat",
    "strings",
    "tac",
    "tail",
    "test",
    "tr",
    "true",
    "type",
    "uname",
    "wc",
    "which",
    "whoami",
];

const GIT_READERS: &[&str] = &[
    "blame",
    "cat-file",
    "check-ignore",
    "describe",
    "diff",
    "for-each-ref",
    "grep",
    "log",
    "ls-files",
    "ls-remote",
    "ls-tree",
    "merge-base",
    "rev-list",
    "rev-parse",
    "shortlog",
    "show",
    "show-ref",
    "status",
];

/// Programs that only read unless an argument starts with one of these.
const READERS_UNLESS: &[(&str, &[&str])] = &[
    ("fd", &["-x", "-X", "--exec"]),
    ("find", &["-delete", "-exec", "-ok", "-fprint", "-fls"]),
    ("sort", &["-o", "--o", "-uo", "-no", "-ro"]),
    ("tree", &["-o"]),
];

/// False only if `command` certainly changes no file.
pub fn may_write(command: &str) -> bool {
    outline_may_write(&shell::outline(command))
}

/// As [`may_write`], for a line that has been parsed.
pub fn outline_may_write(outline: &Outline) -> bool {
    outline.problem.is_some()
        || outline.commands.iter().any(|simple| simple.redirects.iter().any(writes) || !only_reads(simple))
}

fn writes(redirection: &Redirection) -> bool {
    let target = redirection.target.text.as_str();
    let is_descriptor = redirection.operator == ">&" && target.chars().all(|char| char.is_ascii_digit() || char == '-');
    redirection.operator.contains('>') && !is_descriptor && !crate::workspace::places::is_stream(target.as_ref())
}

fn only_reads(simple: &Simple) -> bool {
    let args = simple.args();
    let any_starts_with =
        |starts: &[&str]| args.iter().any(|arg| starts.iter().any(|start| arg.text.starts_with(start)));
    match simple.program() {
        None => simple.words.is_empty(),
        Some("git") => {
            let mut words = args.iter().map(|arg| arg.text.as_str()).filter(|word| *word != "--no-pager");
            let first = words.next();
            let subcommand = if first == Some("-C") { words.nth(1) } else { first };
            subcommand.is_some_and(|name| GIT_READERS.contains(&name)) && !any_starts_with(&["--output"])
        }
        Some("sed") => !args.iter().any(is_in_place_flag),
        Some("uniq") => args.iter().all(|arg| arg.text.starts_with('-')),
        Some(program) => {
            READERS.contains(&program)
                || READERS_UNLESS.iter().any(|(name, flags)| *name == program && !any_starts_with(flags))
        }
    }
}

fn is_in_place_flag(arg: &Token) -> bool {
    match arg.text.strip_prefix("--") {
        Some(long) => long.starts_with('i'),
        None => arg.text.starts_with('-') && arg.text.contains(['i', 'I']),
    }
}

#[cfg(test)]
mod tests {
    use super::may_write;

    #[test]
    fn only_known_readers_do_not_write() {
        for command in
            ["cd src && rg x | head -3 2>&1", "git -C a log -p >/dev/null", "sed -n 1,9p f", "A=$(pwd)", "find ."]
        {
            assert!(!may_write(command), "{command}");
        }
        for command in ["echo a > f", "sed -Ei s/a/b/ f", "ls $(make)", "git stash", "find . -delete", "$EDITOR", "if"]
        {
            assert!(may_write(command), "{command}");
        }
    }
}
