//! Source locations, in the spellings that tools print.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// A line in a file, as the tool named it: the path may be relative to wherever the tool ran.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: Option<u32>,
}

/// Parts of a path that mark a dependency or a runtime. A stack frame there is not where the fix goes.
const DEPENDENCY_PATHS: &[&str] = &[
    "node_modules/",
    "node:",
    "site-packages/",
    "dist-packages/",
    "/lib/python",
    "<frozen ",
    "/rustc/",
    "/.cargo/",
    "/.rustup/",
    "/pkg/mod/",
    "/gems/",
    "/vendor/",
    "/src/runtime/",
    "/src/testing/",
];

impl Location {
    pub(super) fn new(file: &str, line: u32, column: Option<u32>) -> Self {
        let file = file.strip_prefix("file://").unwrap_or(file);
        Self { file: file.trim_start_matches("./").to_owned(), line, column }
    }

    /// Reads all of `text` as `file:line`, `file:line:column` or `file(line,column)`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (file, line, column) = if let Some(open) = text.strip_suffix(')') {
            let (file, numbers) = open.rsplit_once('(')?;
            let (line, column) = numbers.split_once(',')?;
            (file, line.parse().ok()?, Some(column.parse().ok()?))
        } else {
            let (rest, last) = text.rsplit_once(':')?;
            let last = last.parse().ok()?;
            match rest.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?))) {
                Some((file, line)) => (file, line, Some(last)),
                None => (rest, last, None),
            }
        };
        is_file_name(file).then(|| Self::new(file, line, column))
    }

    /// Splits `LOCATION: rest`.
    pub(super) fn leading(line: &str) -> Option<(Self, &str)> {
        let (location, rest) = line.split_once(": ").or_else(|| Some((line.strip_suffix(':')?, "")))?;
        Some((Self::parse(location)?, rest))
    }

    /// The location in a JavaScript stack frame: `at run (LOCATION)`, `at LOCATION` or Vitest's `❯ run LOCATION`.
    pub(super) fn of_frame(line: &str) -> Option<Self> {
        let line = line.trim_start();
        if let Some(frame) = line.strip_prefix("❯ ") {
            return Self::parse(frame.rsplit(' ').next()?);
        }
        let frame = line.strip_prefix("at ")?.trim_end_matches(" {");
        match frame.strip_suffix(')').and_then(|frame| frame.split_once(" (")) {
            Some((_, location)) => Self::parse(location),
            None => Self::parse(frame.trim_start_matches("async ")),
        }
    }

    pub(super) fn is_in_dependency(&self) -> bool {
        DEPENDENCY_PATHS.iter().any(|part| self.file.contains(part))
    }

    /// The same location, with `root` taken off the front of its path.
    pub(super) fn relative_to(&self, root: &Path) -> Self {
        let file = Path::new(&self.file).strip_prefix(root).ok().and_then(Path::to_str).unwrap_or(&self.file);
        Self { file: file.to_owned(), ..*self }
    }
}

/// Tells a path from the other things that come before a colon and a number: times, addresses and prose.
fn is_file_name(text: &str) -> bool {
    let path = text.strip_prefix("file://").unwrap_or(text);
    let first_word = path.split(' ').next().unwrap_or(path);
    let name = path.rsplit('/').next().unwrap_or(path);
    let has_extension = name.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
    !path.contains(':')
        && first_word.contains(char::is_alphabetic)
        && (first_word == path || (first_word.contains('/') && has_extension))
        && (has_extension || name.chars().all(|c| c.is_alphabetic() || "-_".contains(c)))
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        self.column.map_or(Ok(()), |column| write!(f, ":{column}"))
    }
}

#[cfg(test)]
mod tests {
    use super::Location;

    #[test]
    fn reads_each_spelling() {
        for (text, location) in [
            ("./a.go:3:8", "a.go:3:8"),
            ("cart.py:13", "cart.py:13"),
            ("app/(shop)/page.tsx(2,48)", "app/(shop)/page.tsx:2:48"),
            ("file:///home/dev/my app/a.mjs:1:2", "/home/dev/my app/a.mjs:1:2"),
            ("bin/deploy:4:1", "bin/deploy:4:1"),
        ] {
            assert_eq!(Location::parse(text).unwrap().to_string(), location);
        }
    }

    #[test]
    fn times_and_addresses_are_not_places() {
        for text in ["12:30:01", "2026-01-02T10:11:12", "http://localhost:8080", "127.0.0.1:80", "started at 10:11:12"]
        {
            assert_eq!(Location::parse(text), None, "{text}");
        }
    }
}
