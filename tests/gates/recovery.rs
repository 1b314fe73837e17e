//! What follows a failed test, lint or build.

use super::{assert_silent, recording};
use crate::common::{World, assert_contains};

#[test]
fn a_long_failure_is_summarised() {
    let world = World::new();
    let output = recording("pytest").replace("/home/dev/project", world.project.to_str().unwrap());
    let expected = "`python -m pytest` failed with 3 failing tests:\n\
        - tests/test_cart.py::test_adds_prices (tests/test_cart.py:12): assert 6 == 5; where 6 = total([2, 3])\n\
        - tests/test_cart.py::TestPrice::test_known[oat - milk] (cart.py:9): KeyError: 'oat - milk'\n\
        - tests/test_cart.py::test_saves (tests/test_cart.py:8): ConnectionError: no database\n\
        Start with the first, and run it alone until it passes.";
    assert_eq!(world.bash("python -m pytest").ends(1, &output).text(), expected);
    let line = world.traced("post-bash-recovery");
    assert_eq!([&line["_meta"]["failure_type"], &line["context"]], ["test", expected]);
    assert_eq!(line["_meta"]["exit_code"], 1);
}

#[test]
fn so_is_one_that_a_pipe_hides() {
    let world = World::new();
    let reply = world.bash("cargo clippy -- -D warnings 2>&1 | tail -50").ends(0, &recording("clippy"));
    assert_contains(
        &reply.text(),
        &["`cargo clippy -- -D warnings` failed with 3 errors, although the line exited 0", "src/lib.rs:8:24"],
    );
    assert_contains(&world.bash("make test").ends(0, &recording("pytest")).text(), &["although the line exited 0"]);
    let reply = world.bash("npm test | tail -3").ends(0, "Tests:       2 failed, 1 passed, 3 total\n");
    assert_contains(&reply.text(), &["`npm test` failed", "does not say where"]);
    let reply = world.bash("npm test | tail -1; npm run lint | tail -1").ends(0, "3 passed\nFound 2 errors.\n");
    assert_contains(&reply.text(), &["`npm test | tail -1; npm run lint | tail -1` failed"]);
}

#[test]
fn any_number_of_failures_fits_in_1500_characters() {
    let output: String = (0..5_000)
        .map(|n| format!("src/a.ts({n},1): error TS2304: Cannot find name '{}'.\n", "é".repeat(n % 500)))
        .collect();
    let text = World::new().bash("npx tsc").ends(2, &output).text();
    assert!(text.len() <= 1_500, "{text}");
    assert_contains(&text, &["5000 errors", "src/a.ts:0:1", " more\n"]);
}

#[test]
fn nothing_is_said_where_there_is_nothing_to_add() {
    let world = World::new();
    assert_silent(world.bash("go test ./...").ends(1, &recording("go-test")));
    assert_silent(world.bash("cargo clippy 2>&1 | tail -50").ends(0, &recording("clippy-warnings")));
    assert_silent(world.bash("cat old-run.log").ends(0, &recording("pytest")));
    assert_silent(world.bash("ls missing").ends(2, "ls: cannot access 'missing': No such file or directory"));
    world.settings("[recovery]\nenabled = false");
    assert_silent(world.bash("pytest").ends(1, &recording("pytest")));
}

#[test]
fn an_unknown_command_gets_its_buried_errors() {
    let world = World::new();
    assert_contains(&world.bash("./scripts/ci.sh").ends(1, &recording("vitest")).text(), &["3 failing tests"]);
    let output = format!("error: disk quota exceeded\n{}", "copied a file\n".repeat(300));
    assert_contains(&world.bash("./deploy.sh").ends(1, &output).text(), &["- error: disk quota exceeded"]);
    assert_eq!(world.traced("post-bash-recovery")["_meta"]["failure_type"], "unknown");
}
