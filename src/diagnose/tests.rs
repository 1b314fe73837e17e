//! The readers against output recorded from the real tools by `tests/fixtures/diagnose/record.sh`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Diagnosis, error_lines};

const ROOT: &str = "/home/dev/project";

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/diagnose")
}

fn recording(name: &str) -> String {
    fs::read_to_string(fixtures().join(format!("{name}.txt"))).unwrap()
}

fn recordings() -> Vec<(String, String)> {
    let files = crate::sys::files::entries(&fixtures()).filter(|file| file.extension().is_some_and(|end| end == "txt"));
    let mut names: Vec<String> = files.map(|file| file.file_stem().unwrap().to_str().unwrap().to_owned()).collect();
    names.sort();
    names.into_iter().map(|name| (recording(&name), name)).map(|(output, name)| (name, output)).collect()
}

fn describe(output: &str) -> String {
    let diagnosis = Diagnosis::of(output);
    let verdict = if diagnosis.shows_failure() { "failed" } else { "no failure" };
    let early = if diagnosis.stopped_early { ", stopped early" } else { "" };
    let summary = diagnosis.summary(Path::new(ROOT), 1500);
    let tally = diagnosis.tally.map(|it| format!("; {} ran, {} skipped", it.ran, it.skipped)).unwrap_or_default();
    let every = if diagnosis.lists_every_pass() { ", every pass listed" } else { "" };
    format!("{verdict}, {}{early}{tally}{every}\n{summary}", diagnosis.headline()).trim_end().to_owned()
}

/// `UPDATE_EXPECTED=1` rewrites the file; read the difference before committing it.
#[test]
fn every_recording_is_read_as_expected() {
    let sections = recordings().into_iter().map(|(name, output)| format!("## {name}: {}\n", describe(&output)));
    let actual = sections.collect::<Vec<_>>().join("\n");
    let file = fixtures().join("expected.md");
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        fs::write(&file, &actual).unwrap();
    }
    let expected = fs::read_to_string(file).unwrap();
    assert!(actual == expected, "{}", similar::TextDiff::from_lines(&expected, &actual).unified_diff());
}

#[test]
fn windows_line_ends_change_nothing() {
    for (name, output) in recordings() {
        assert_eq!(describe(&output.replace('\n', "\r\n")), describe(&output), "{name}");
    }
}

#[test]
fn the_last_five_lines_of_a_failed_run_still_show_failure() {
    for name in ["cargo-test", "nextest", "clippy", "pytest", "unittest", "jest", "vitest", "go-test", "bun", "ruff"]
        .into_iter()
        .chain(["gradle", "maven", "phpunit", "dotnet"])
    {
        let output = recording(name);
        let lines: Vec<&str> = output.lines().collect();
        assert!(Diagnosis::of(&lines[lines.len() - 5..].join("\n")).shows_failure(), "{name}");
    }
}

#[test]
fn the_head_of_a_vitest_run_names_its_failures() {
    let head = recording("vitest").lines().take(9).collect::<Vec<_>>().join("\n");
    assert!(describe(&head).contains("- vitest/cart.test.mjs > cart > adds prices: expected 6 to be 5\n"));
}

#[test]
fn a_go_test_that_logs_is_explained_by_its_last_message() {
    let output = "--- FAIL: TestA (0.00s)\n    env.go:9: starting\n        on port 80\n    a_test.go:7: got 6\nFAIL\n";
    assert_eq!(describe(output), "failed, 1 failing test\n- TestA (a_test.go:7): got 6");
}

#[test]
fn no_piece_of_a_passing_run_shows_failure() {
    for name in ["cargo-test-pass", "pytest-pass", "jest-pass", "clippy-warnings", "rspec-pass", "phpunit-pass"] {
        let output = recording(name);
        let lines: Vec<&str> = output.lines().collect();
        for cut in 0..lines.len() {
            let (head, tail) = lines.split_at(cut);
            assert!(![head, tail].iter().any(|piece| Diagnosis::of(&piece.join("\n")).shows_failure()), "{name} {cut}");
        }
    }
}

#[test]
fn spliced_output_stays_within_the_limit() {
    let all: Vec<char> = recordings().into_iter().flat_map(|(_, output)| output.chars().collect::<Vec<_>>()).collect();
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..300 {
        let pieces =
            (0..20).map(|_| random.usize(..all.len() - 400)).flat_map(|start| &all[start..start + start % 400]);
        let summary = Diagnosis::of(&pieces.collect::<String>()).summary(Path::new(ROOT), 500);
        assert!(summary.len() <= 500, "{summary}");
    }
}

#[test]
fn unknown_formats_give_their_error_lines() {
    let lines = "- main.c:(.text+0x5): undefined reference to `tax'\n- collect2: error: ld returned 1 exit status";
    assert_eq!(error_lines(&recording("gcc-link"), 500), lines);
}

/// Each red run is followed by one in which some of its failing tests pass, one is skipped, and one prints errors.
#[test]
fn a_red_test_is_known_again_when_it_passes_or_is_skipped() {
    // The runner, and how many of its red tests are listed as passed and as skipped. Some list only one kind, or none.
    let runners = [
        ("bun", 1, 1),
        ("cargo-test-all", 4, 1),
        ("dotnet", 1, 1),
        ("go-test-verbose", 1, 1),
        ("gradle", 1, 1),
        ("jest", 1, 1),
        ("junit-gradle", 1, 1),
        ("maven", 0, 0),
        ("mocha", 1, 1),
        ("nextest", 3, 1),
        ("node-spec", 1, 1),
        ("node-tap", 1, 1),
        ("phpunit", 0, 0),
        ("playwright", 1, 0),
        ("pytest", 2, 1),
        ("rspec", 0, 1),
        ("unittest", 1, 1),
        ("vitest", 1, 1),
    ];
    let read = runners.map(|(runner, ..)| {
        let (red, cured) = (Diagnosis::of(&recording(runner)), Diagnosis::of(&recording(&format!("{runner}-cured"))));
        assert!(!cured.shows_failure(), "{runner}: {cured:?}");
        let count = |lists: fn(&Diagnosis, &str) -> bool| red.tests.iter().filter(|it| lists(&cured, &it.name)).count();
        (runner, count(Diagnosis::lists_pass), count(Diagnosis::lists_skip))
    });
    assert_eq!(read, runners);
}

#[test]
fn a_failure_is_kept_when_another_runner_passes_before_or_after_it() {
    for red in ["go-test", "pytest", "node-tap", "rspec", "maven", "playwright", "dotnet"].map(recording) {
        let failures = Diagnosis::of(&red).failures();
        for green in ["jest-pass", "cargo-test-pass", "phpunit-pass"].map(recording) {
            assert_eq!(Diagnosis::of(&format!("{red}{green}")).failures(), failures);
            assert_eq!(Diagnosis::of(&format!("{green}{red}")).failures(), failures);
        }
    }
}

#[test]
fn a_report_shows_that_a_test_which_failed_in_the_output_has_passed() {
    let mut cured = Diagnosis::of("BUILD SUCCESSFUL in 9s");
    cured.add_reports([recording("junit-gradle-cured")], false);
    let red = Diagnosis::of(&recording("gradle"));
    let passed: Vec<_> = red.failures().into_iter().filter(|name| cured.lists_pass(name)).collect();
    assert_eq!(passed, ["CartTest > addsPrices"]);
    assert!(cured.lists_every_pass());

    let mut cured = Diagnosis::of(&recording("maven-cured"));
    cured.add_reports([recording("junit-gradle-cured")], false);
    assert!(cured.lists_pass("CartTest.addsPrices") && !cured.lists_pass("CartTest.readsAPrice"));
}

#[test]
fn a_report_does_not_overrule_or_repeat_the_output() {
    for (output, failed) in [("gradle", true), ("pytest-pass", false)] {
        let mut diagnosis = Diagnosis::of(&recording(output));
        let before = (diagnosis.failures(), diagnosis.tally);
        diagnosis.add_reports([recording("junit-gradle")], failed);
        assert_eq!((diagnosis.failures(), diagnosis.tally), before);
    }
}

#[test]
fn a_report_that_is_cut_off_gives_no_totals_and_other_xml_gives_nothing() {
    let report = recording("junit-phpunit");
    let mut cut = Diagnosis::default();
    cut.add_reports([&report[..report.find("testShips").unwrap()]], true);
    assert_eq!((cut.tests.len(), cut.tally, cut.is_whole()), (2, None, false));

    let mut other = Diagnosis::default();
    other.add_reports(["<project><testcase><failure/></testcase></project>", "", "</a>", "<"], true);
    assert!(other.tally.is_none() && other.is_whole() && !other.shows_failure());
}

#[test]
fn an_error_that_a_passing_test_prints_is_no_failure_and_one_before_the_run_is() {
    let error = "a.c:1:2: error: expected ';'";
    for runner in ["cargo-test-all", "pytest", "vitest", "bun", "phpunit", "playwright", "maven"] {
        let output = recording(&format!("{runner}-cured"));
        assert!(output.contains("error: payment failed"));
        assert!(!Diagnosis::of(&output.replace("error: payment failed", error)).shows_failure(), "{runner}");
        assert!(Diagnosis::of(&format!("Running the compiler\n{error}\n{output}")).shows_failure(), "{runner}");
    }
}

#[test]
fn a_pass_is_not_missed_because_of_its_title_or_what_was_printed_before_it() {
    let timed = recording("mocha-cured").replace("adds prices", "waits (300ms)");
    assert!(Diagnosis::of(&timed).lists_pass("cart waits (300ms)"));
    let garbled = recording("mocha-cured").replace("FAILED to connect", "{\n  id: 1\n}");
    assert!(!Diagnosis::of(&garbled).lists_every_pass());
}
