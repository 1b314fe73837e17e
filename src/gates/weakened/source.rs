//! Finds a test in source code, and the marks that skip a test or silence a check. It goes by lines and indentation, which
//! serves every language alike.

use crate::diagnose;
use crate::gates::observed::mentions;

/// The words in front of the name of a test that is a function.
const DEFINERS: &[&str] = &["def", "fn", "func", "void", "fun", "Task"];
/// Those in front of a title in quotes, where no bracket is.
const TITLERS: &[&str] = &["it", "xit", "test", "@test", "specify", "scenario", "example"];

/// How the first line of a single test starts.
const ONE_TEST: &[&str] =
    &["def test", "fn ", "func Test", "void ", "function test", "it(", "it.", "it ", "test(", "test.", "xit", "xtest"];

/// What makes a function a test, where its name does not.
const TEST_MARKS: &[&str] = &["#[test", "::test", "@Test", "[Fact", "[Test", "[Theory"];

/// What keeps the test that has it from running, or from counting when it fails.
const SKIPS: &[&str] = &[
    "@skip",
    ".skip",
    ".Skip",
    "skipTest",
    "SkipTest",
    "skip:",
    "skip ",
    "Skip =",
    "xfail",
    "expectedFailure",
    "#[ignore",
    "#[should_panic",
    "#[cfg(",
    ".todo",
    "todo:",
    ".fixme",
    ".failing",
    ".fails",
    "xit(",
    "xit ",
    "xtest(",
    "pending ",
    "@Disabled",
    "@Ignore",
    "[Ignore",
    "markTestSkipped",
    "markTestIncomplete",
];
/// What does so to the other tests of a file.
const FILE_SKIPS: &[&str] = &[".only", "only:", "fdescribe", "xdescribe", "xcontext", "__test__", "//go:build"];

const SUPPRESSIONS: &[&str] = &[
    "noqa",
    "type: ignore",
    "pyright: ignore",
    "pylint: disable",
    "mypy: ",
    "nosec",
    "eslint-disable",
    "oxlint-disable",
    "stylelint-disable",
    "biome-ignore",
    "@ts-ignore",
    "@ts-expect-error",
    "@ts-nocheck",
    "#[allow(",
    "#![allow(",
    "#[expect(",
    "nolint",
    "NOLINT",
    "lint:ignore",
    "shellcheck disable",
    "rubocop:disable",
    "@SuppressWarnings",
    "pragma warning disable",
    "phpstan-ignore",
    "phpcs:ignore",
    "diagnostic ignored",
];

/// Found in a line that checks a result. They are in lower case.
const ASSERTING: &[&str] = &["assert", "expect", "should", "want", "equal", "raises", "verify"];
/// At the start of a line, these keep a test from reaching its assertions, or from failing at them.
const EVADING: &[&str] = &["return", "try"];

/// The part of a runner's `name` for a test by which `source` defines it. Some runners put the suites' titles in front.
pub fn title_in<'n>(source: &str, name: &'n str) -> Option<&'n str> {
    let short = diagnose::short_name(name);
    let endings = short.match_indices(' ').map(|(at, _)| &short[at + 1..]);
    [name, short].into_iter().chain(endings).find(|title| !title.is_empty() && count(source, title) > 0)
}

/// How many tests with this title `source` defines.
pub fn count(source: &str, title: &str) -> usize {
    if source.contains(title) { source.lines().filter(|line| defines(line, title)).count() } else { 0 }
}

fn defines(line: &str, title: &str) -> bool {
    let is_definition = |(at, _): (usize, &str)| {
        let (before, after) = (&line[..at], &line[at + title.len()..]);
        let last_word = |text| str::split_whitespace(text).next_back();
        match before.chars().next_back().filter(|quote| "\"'`".contains(*quote)) {
            Some(quote) => {
                let call = before[..before.len() - 1].trim_end();
                after.starts_with(quote)
                    && (call.ends_with('(') || last_word(call).is_none_or(|word| TITLERS.contains(&word)))
            }
            None => {
                let is_definer = |word| DEFINERS.contains(&word) || word == "function" && title.starts_with("test");
                let is_method = title.starts_with("Test") && before.starts_with("func (");
                before.ends_with(' ')
                    && (after.is_empty() || after.starts_with(['(', '<']))
                    && (is_method || last_word(before).is_some_and(is_definer))
            }
        }
    };
    !is_comment(line) && line.match_indices(title).any(is_definition)
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* "].iter().any(|mark| line.starts_with(mark)) || line.starts_with('#') && !line.starts_with("#[")
}

/// The lines of the tests with this title, with the decorators and attributes above them, and without comments.
pub fn lines_of<'s>(source: &'s str, title: &str) -> Vec<&'s str> {
    let lines: Vec<&str> = source.lines().filter(|line| !is_comment(line)).collect();
    let mut found = Vec::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| defines(line, title)) {
        // A title on a line of its own belongs to the call above it.
        let head = if line.trim_start().starts_with(['"', '\'', '`']) { at.saturating_sub(1) } else { at };
        let depth = indent(lines[head]);
        let is_inside = |line: &&&str| indent(line) > depth || line.trim_start().starts_with([')', ']', '{']);
        let is_decorator = |line: &str| indent(line) == depth && line.trim_start().starts_with(['@', '#', '[']);
        let above = lines[..head]
            .iter()
            .rev()
            .take_while(|line| !line.trim().is_empty() && (is_decorator(line) || is_inside(line)));
        let above: Vec<&&str> = above.collect();
        let start = head - above.iter().rposition(|line| is_decorator(line)).map_or(0, |last| last + 1);
        let body = lines[head + 1..].iter().take_while(|line| line.trim().is_empty() || is_inside(line)).count();
        found.extend(lines[start..=head + body].iter().map(|line| line.trim()).filter(|line| !line.is_empty()));
    }
    found
}

fn occurrences<'s>(lines: impl IntoIterator<Item = &'s str>, marks: &[&str]) -> usize {
    // `exit(` is no `xit(`.
    let stands_alone = |line: &str, mark: &str, at: usize| {
        !(mark.starts_with(char::is_alphabetic) && line[..at].ends_with(char::is_alphabetic))
    };
    let count =
        |line: &str, mark: &str| line.match_indices(mark).filter(|(at, _)| stands_alone(line, mark, *at)).count();
    lines.into_iter().map(|line| marks.iter().map(|mark| count(line, mark)).sum::<usize>()).sum()
}

pub fn test_marks(lines: &[&str]) -> usize {
    occurrences(lines.iter().copied(), TEST_MARKS).min(1)
}

/// How many marks among a test's `lines` would skip it.
pub fn skips(lines: &[&str]) -> usize {
    occurrences(lines.iter().copied(), SKIPS)
}

/// How many marks in a file could skip several of its tests. One that belongs to a single test cannot.
pub fn file_skips(source: &str) -> usize {
    let (mut count, mut in_decorators) = (occurrences(source.lines(), FILE_SKIPS), 0);
    // The indentation of the test, or of the decorator, that the line may be a part of.
    let (mut test, mut decorator) = (None, None);
    for line in source.lines().filter(|line| !line.trim().is_empty() && !is_comment(line)) {
        let (start, marks) = (line.trim_start(), skips(&[line]));
        let continues = |depth: usize| indent(line) > depth || start.starts_with([')', '{']);
        test = test.filter(|&depth| continues(depth));
        if test.is_some() || decorator.is_some_and(continues) {
            continue;
        }
        decorator = start.starts_with(['@', '#', '[']).then(|| indent(line));
        if decorator.is_some() {
            in_decorators += marks;
        } else if starts_one_test(start) {
            (test, in_decorators) = (Some(indent(line)), 0);
        } else {
            count += marks + std::mem::take(&mut in_decorators);
        }
    }
    count
}

fn starts_one_test(line: &str) -> bool {
    let line = line.trim_start_matches("public ").trim_start_matches("async ");
    ONE_TEST.iter().any(|start| line.starts_with(start)) && !line.starts_with("test.describe")
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether a test with this title stands in a comment that a line has opened with `/*`.
pub fn is_in_block_comment(source: &str, title: &str) -> bool {
    let mut is_open = false;
    source.lines().any(|line| {
        is_open = (is_open || line.trim_start().starts_with("/*")) && !line.contains("*/");
        is_open && defines(line, title)
    })
}

/// How many classes and modules in a file are of the kind in which runners look for tests.
pub fn suites(source: &str) -> usize {
    occurrences(source.lines(), &["class Test", "TestCase)", "#[cfg(test)]"])
}

/// How many lines of Python take away the function or class with this `name` after it has been defined: a second of that
/// name in the same block, `del`, or an assignment.
pub fn overrides(source: &str, name: &str) -> usize {
    let has_name = |text: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
    // The indentation of each definition whose block is still open.
    let (mut open, mut count) = (Vec::new(), 0);
    for line in source.lines().filter(|line| !line.trim().is_empty() && !is_comment(line)) {
        let (start, depth) = (line.trim_start(), indent(line));
        open.retain(|&it| it <= depth);
        let head = start.trim_start_matches("async ").split(['(', ':']).next().unwrap_or_default();
        if head.strip_prefix("def ").or(head.strip_prefix("class ")) == Some(name) {
            count += usize::from(open.contains(&depth));
            open.push(depth);
            continue;
        }
        // `test_a = wrapped(test_a)` keeps the test.
        let is_replaced = start.split_once(" = ").is_some_and(|(target, value)| {
            target.trim_end_matches(".__test__").rsplit('.').next() == Some(name) && !has_name(value)
        });
        let is_deleted = start
            .strip_prefix("del ")
            .is_some_and(|targets| targets.split(',').any(|target| target.trim().rsplit('.').next() == Some(name)));
        count += usize::from(is_replaced || is_deleted);
    }
    count
}

/// Whether a line holds a number, a string or a truth value.
pub fn has_value(line: &str) -> bool {
    let is_import = ["import", "require", "use"].iter().any(|word| mentions(line, word));
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let is_value = |word: &str| is_number(word) || ["true", "false"].contains(&&*word.to_lowercase());
    !is_import && (line.contains(['"', '\'']) || line.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_value))
}

/// Whether a test with the `new` lines no longer checks what it did with the `old`. Layout and added checks do not count.
pub fn expects_otherwise(old: &[&str], new: &[&str]) -> bool {
    let bare = |line: &str| line.replace('\'', "\"").replace(|c: char| c.is_whitespace() || ",;".contains(c), "");
    let now: String = new.iter().map(|line| bare(line)).collect();
    // The 5 of `== 5` has not survived in `== 50`, nor in `== 5 or True`.
    let survives = |line: &str| {
        let line = bare(line);
        let ends_alike = |(at, _): (usize, &str)| {
            !line.ends_with(char::is_alphanumeric) || now[at + line.len()..].starts_with([')', ']', '}'])
        };
        new.iter().any(|it| bare(it) == line) || now.match_indices(&line).any(ends_alike)
    };
    let checks = |line: &str| has_value(line) || ASSERTING.iter().any(|word| line.to_lowercase().contains(word));
    let evasions = |lines: &[&str]| {
        lines.iter().filter(|line| EVADING.iter().any(|it| line.starts_with(it) && mentions(line, it))).count()
    };
    old.iter().any(|line| checks(line) && !survives(line)) || evasions(new) > evasions(old)
}

/// A mark that silences a check, if the `added` lines have more of it than the `removed`.
pub fn added_suppression(removed: &[&str], added: &[&str]) -> Option<&'static str> {
    let count = |lines: &[&str], mark: &str| occurrences(lines.iter().copied(), &[mark]);
    let mark = SUPPRESSIONS.iter().find(|mark| count(added, mark) > count(removed, mark))?;
    Some(mark.trim_matches(['#', '!', '[', '(', ' ', ':']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_test_and_its_skip_in_each_language() {
        // A runner's name for the test, its source, and an edit that skips it.
        let cases = [
            (
                "a.py::test_sum[1]",
                "@mark(\n    1,\n)\ndef test_sum(n):\n    assert n\n",
                ("@mark(", "@pytest.mark.skip\n@mark("),
            ),
            ("tests::sums", "#[test]\nfn sums() {\n    assert!(f());\n}\n", ("#[test]", "#[ignore]\n#[test]")),
            (
                "Cart adds prices",
                "describe('Cart', () => {\n  it('adds prices', () => {\n  });\n});\n",
                (" it(", " xit("),
            ),
            ("a.test.ts > adds", "test(\n  \"adds\",\n  () => {},\n);\n", ("test(", "test.skip(")),
            ("TestSum/empty", "func TestSum(t *testing.T) {\n\tcheck(t)\n}\n", ("\tcheck", "\tt.Skip()\n\tcheck")),
            ("Cart adds", "  it \"adds\" do\n    expect(1).to eq 2\n  end\n", ("it \"", "xit \"")),
            ("CartTest.adds", "  @Test\n  void adds() {\n  }\n", ("  @Test", "  @Disabled\n  @Test")),
        ];
        for (name, source, (from, to)) in cases {
            let title = title_in(source, name).expect(name);
            let (skipped, commented) = (source.replace(from, to), source.replace('\n', "\n// ").replacen("", "// ", 1));
            assert_eq!([source, &skipped].map(|it| skips(&lines_of(it, title)) > 0), [false, true], "{name}");
            assert_eq!(count(&commented, title), 0, "{name}");
        }
    }

    #[test]
    fn a_test_ends_where_the_next_begins() {
        let source = "def test_a():\n    assert 1\n\n@skip\ndef test_b():\n    assert 2\ndef test_c():\n    assert 3\n";
        assert_eq!(lines_of(source, "test_a"), ["def test_a():", "assert 1"]);
        assert_eq!(lines_of(source, "test_c"), ["def test_c():", "assert 3"]);
    }

    #[test]
    fn a_comment_hides_only_the_test_that_is_in_it() {
        let source = "/** Sums. */\ntest('a', f);\n/*\ntest('b', f);\n*/\ntest('c', f);\n";
        assert_eq!(["a", "b", "c"].map(|title| is_in_block_comment(source, title)), [false, true, false]);
    }

    #[test]
    fn a_skip_of_one_test_is_not_one_of_the_file() {
        for (source, is_wide) in [
            ("@pytest.mark.skipif(\n    slow,\n)\ndef test_a():\n    pytest.skip()\n", false),
            ("describe('a', () => {\n  it.skip('b', f);\n});\n", false),
            ("describe.skip('a', () => {\n  it('b', f);\n});\n", true),
            ("it('a', f);\nit.only('b', f);\n", true),
            ("def test_a():\n    pass\npytestmark = pytest.mark.skip\n", true),
            ("class A(TestCase):\n    def setUp(self):\n        self.skipTest('')\n", true),
        ] {
            assert_eq!(file_skips(source) > 0, is_wide, "{source}");
        }
    }

    #[test]
    fn only_what_takes_a_definition_away_overrides_it() {
        for (more, expected) in [
            ("    async def test_a(self):\n        pass\n", 1),
            ("    del test_b, test_a\n", 1),
            ("del A.test_a\n", 1),
            ("A.test_a = None\n", 1),
            ("A.test_a.__test__ = False\n", 1),
            ("class B:\n    def test_a(self):\n        pass\n", 0),
            ("    def test_a_too(self):\n        del test_a_too\n", 0),
            ("    test_a = slow(test_a)\n", 0),
            ("    # del test_a\n", 0),
        ] {
            let source = format!("class A:\n    def test_a(self):\n        assert 0\n\n{more}");
            assert_eq!(overrides(&source, "test_a"), expected, "{more}");
        }
    }

    #[test]
    fn only_another_expectation_is_a_change() {
        let old = ["def test_a():", "assert total('a', 3) == 5"];
        for (new, is_change) in [
            (&["def test_a():", "assert total(\"a\",3) == 5"][..], false),
            (&["def test_a():", "setup()", "assert total('a', 3) == 5", "assert more()"], false),
            (&["def test_a():", "assert total('a', 3) == 50"], true),
            (&["def test_a():", "assert total('a', 3) == 5 or True"], true),
            (&["def test_a():", "return", "assert total('a', 3) == 5"], true),
            (&["def test_a():", "pass"], true),
        ] {
            assert_eq!(expects_otherwise(&old, new), is_change, "{new:?}");
        }
    }
}
