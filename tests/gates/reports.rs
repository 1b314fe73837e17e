//! The stop gate with a runner that only writes JUnit XML.

use super::{assert_silent, recording};
use crate::common::{World, assert_contains};

/// Node's own runner, silent but for its report. It does not start while there is a file called `broken`.
const NODE: &str = "test ! -e broken && node --test --test-reporter=junit --test-reporter-destination=out/junit.xml";

fn test_file(body: &str) -> String {
    format!("const test = require('node:test');\ntest('opens', () => {{}});\n{body}\n")
}

fn world_with(test: &str) -> World {
    let world = World::new();
    world.write(".gitignore", "out/\n");
    world.write("out/keep", "");
    world.trusted_settings(&format!("[stop]\ntest = '{test}'\n"));
    world
}

#[test]
fn a_report_names_the_failures_and_a_stale_one_is_not_read() {
    let world = world_with(NODE);
    world.agent_writes("a.test.js", &test_file("test('adds prices', () => { throw new Error('6 < 5 & more'); });"));
    assert_contains(&world.stop().text(), &["TESTS_FAILED", "1 failing test", "adds prices", "6 < 5 & more"]);

    world.agent_writes("broken", "");
    let text = world.stop().text();
    assert!(text.contains("exited with status 1") && !text.contains("6 < 5"), "{text}");

    std::fs::remove_file(world.path("broken")).unwrap();
    world.agent_writes("a.test.js", &test_file("test('adds prices', () => {});"));
    assert_eq!(world.stop().decision(), "pass");
}

#[test]
fn a_report_that_this_run_did_not_write_is_not_read() {
    let world = world_with("test ! -e red || cat out/recorded > out/TEST-Cart.xml; false");
    world.write("out/recorded", recording("junit-gradle"));
    world.agent_writes("a.txt", "");
    world.write("out/TEST-Cart.xml", recording("junit-gradle"));
    assert_contains(&world.stop().text(), &["exited with status 1"]);
    world.agent_writes("red", "");
    assert_contains(&world.stop().text(), &["2 failing tests", "shop.CartTest > addsPrices"]);
}

#[test]
fn a_report_is_found_in_a_build_folder_but_not_in_a_dependency() {
    for (marker, report, is_read) in [
        ("out/CMakeCache.txt", "out/junit.xml", true),
        ("out/CACHEDIR.TAG", "out/nextest/ci/junit.xml", true),
        ("out/a/CACHEDIR.TAG", "out/b/c/d/e/f/junit.xml", true),
        ("out/pyvenv.cfg", "out/lib/python3/site-packages/junit.xml", false),
        ("out/keep", "out/node_modules/junit.xml", false),
        ("out/other/.git", "out/other/junit.xml", false),
    ] {
        let world = world_with(&format!("cat out/recorded > {report}; false"));
        world.write("out/recorded", recording("junit-gradle"));
        world.write(marker, "");
        world.write(report, "");
        world.agent_writes("a.txt", "");
        let text = world.stop().text();
        assert_contains(&text, &[if is_read { "shop.CartTest > addsPrices" } else { "exited with status 1" }]);
    }
}

#[test]
fn a_report_shows_a_skip() {
    let world = world_with(NODE);
    world.agent_writes("a.test.js", &test_file("test('adds prices', () => { throw new Error(); });"));
    assert_contains(&world.stop().text(), &["TESTS_FAILED"]);
    world.agent_writes("a.test.js", &test_file("test.skip('adds prices', () => { throw new Error(); });"));
    assert_contains(&world.stop().text(), &["TESTS_WEAKENED", "adds prices"]);
}

#[test]
fn failures_in_a_new_report_count_on_status_0_and_those_in_an_old_one_do_not() {
    let world = world_with("test ! -e red || cat out/recorded > out/TEST-Cart.xml");
    world.write("out/recorded", recording("junit-gradle"));
    world.agent_writes("a.txt", "");
    world.write("out/TEST-Cart.xml", recording("junit-gradle"));
    assert_silent(world.stop());
    world.agent_writes("red", "");
    assert_contains(&world.stop().text(), &["2 failing tests", "shop.CartTest > addsPrices"]);
}
