//! The gate holds a session only to what it has done: old failures, other people's changes, and the way out.

use serde_json::json;

use super::assert_silent;
use super::shop::{CART, CART_JS, CART_JS_TESTS, CART_TESTS, UNITTEST, project, python, tests_of};
use crate::common::{World, assert_contains};

/// A project with three tests that have always failed.
fn with_old_failures(settings: &str) -> World {
    let old = tests_of("legacy", &["one", "two", "three"]);
    let files =
        [("cart.py", CART), ("test_cart.py", CART_TESTS), ("legacy.py", "value = int\n"), ("test_legacy.py", &old)];
    project(&files, settings)
}

const GATE: &str = "[stop]\ntest = 'python3 -m unittest'";

#[test]
fn old_failures_are_remembered_across_sessions_and_only_new_ones_block() {
    let mut world = with_old_failures(GATE);
    world.agent_runs(UNITTEST);
    world.stop();
    world.sh("echo more >> README.md && git commit -qam later");

    world.turn_of("second");
    world.agent_edits("cart.py", "a + b", "a + b + 1");
    assert_contains(&world.agent_runs(UNITTEST).text(), &["2 new, 3 old.", "Old: test_legacy"]);
    let text = world.stop().text();
    let (held, excused) = text.split_once("Already failing").unwrap();
    assert_contains(held, &["5 failing tests: 2 new, 3 old.", "test_total", "test_zero"]);
    assert!(!held.contains("test_legacy") && excused.contains("test_legacy.Case.test_one"), "{text}");

    world.agent_edits("cart.py", "a + b + 1", "b + a");
    let reply = world.stop();
    assert_eq!((reply.decision(), world.faults().as_str()), ("pass", ""));
    assert_contains(reply.notice(), &["Already failing", "test_three"]);
}

#[test]
fn recovery_knows_what_is_old_with_no_settings_at_all() {
    let mut world = with_old_failures("");
    assert!(!world.agent_runs(UNITTEST).text().contains("old"));
    world.turn_of("second");
    world.agent_breaks_cart();
    assert_contains(&world.agent_runs(&format!("{UNITTEST} 2>&1 | tail -100")).text(), &["1 new, 3 old."]);
    assert_contains(&world.agent_runs(&format!("{UNITTEST} test_legacy.Case.test_one")).text(), &["1 old."]);
}

#[test]
fn an_age_that_cannot_be_known_is_said_and_is_known_from_then_on() {
    let mut world = with_old_failures(GATE);
    world.agent_edits("cart.py", "a + b", "b + a");
    let unknown = "It is not known whether these failed before your changes";
    assert_contains(&world.agent_runs(UNITTEST).text(), &[unknown]);
    assert_contains(&world.stop().text(), &["TESTS_FAILED", unknown]);

    world.turn_of("second");
    world.agent_edits("cart.py", "b + a", "0 + a + b");
    assert_eq!(world.unmet(), "");
    world.sh("git worktree add -q ../other");
    world.cwd = world.path("~/other");
    world.turn_of("in-a-worktree");
    world.agent_writes("~/other/notes.py", "");
    assert_contains(world.stop().notice(), &["Already failing"]);
}

#[test]
fn a_test_that_the_session_has_written_is_never_of_unknown_age() {
    let world = with_old_failures(GATE);
    world.agent_writes("test_legacy.py", &tests_of("legacy", &["one", "two", "three", "four"]));
    assert_contains(&world.stop().text(), &["TESTS_FAILED", "1 new, 3 of unknown age.", "test_four"]);
}

#[test]
fn a_run_without_the_sessions_changes_settles_the_age() {
    let world = with_old_failures(GATE);
    world.agent_edits("cart.py", "a + b", "b + a");
    assert_eq!(world.unmet(), "TESTS_FAILED");
    for command in ["git stash", UNITTEST, "git stash pop"] {
        world.agent_runs(command);
    }
    assert_eq!(world.unmet(), "");
}

#[test]
fn an_old_failure_stays_old_when_its_file_is_moved() {
    let world = with_old_failures(GATE);
    world.agent_runs(UNITTEST);
    world.agent_runs("git mv test_legacy.py test_older.py");
    world.agent_runs("mv test_older.py test_oldest.py && echo >> test_oldest.py");
    world.agent_breaks_cart();
    assert_contains(&world.stop().text(), &["1 new, 3 old.", "test_oldest.Case.test_one"]);

    let world = project(&[("old.c", "int old(void) { return lost; }\n")], "[stop]\nbuild = 'sh build'");
    world.write("build", "find . -name '*.c' | cut -c3- | xargs cc -fsyntax-only\n");
    world.agent_runs("sh build");
    world.agent_runs("mkdir lib && mv old.c lib");
    assert_contains(world.stop().notice(), &["Already failing", "lib/old.c"]);
}

#[test]
fn an_old_failure_that_was_fixed_is_new_when_it_comes_back() {
    let mut world = with_old_failures(GATE);
    world.agent_runs(&format!("{UNITTEST} test_legacy"));
    world.agent_writes("legacy.py", "value = lambda: 1\n");
    assert_silent(world.stop());
    world.turn_of("second");
    world.agent_writes("legacy.py", "value = int\n");
    assert_contains(&world.stop().text(), &["3 new."]);
}

#[test]
fn an_old_failure_in_one_package_hides_nothing_in_the_next_and_each_runs_once() {
    let old = tests_of("legacy", &["one"]);
    let files = [
        ("api/legacy.py", "import os\nos.system('echo run >> ~/runs')\nvalue = int\n"),
        ("api/test_legacy.py", &old),
        ("web/cart.js", CART_JS),
        ("web/cart.test.js", CART_JS_TESTS),
    ];
    let (api, web) = ("(cd api && python3 -m unittest)", "(cd web && node --test)");
    for chain in [format!("{api} && {web}"), format!("{web} && {api}")] {
        let world = project(&files, &format!("[stop]\ntest = '{chain}'"));
        world.agent_runs(api);
        world.agent_edits("web/cart.js", "a + b", "b + a");
        assert_contains(world.stop().notice(), &["Already failing", "test_one"]);
        assert_eq!(world.suite_runs(), 2, "{chain}");

        world.prompt("Go on.");
        world.agent_edits("web/cart.js", "b + a", "a * b");
        assert_contains(&world.stop().text(), &["2 failing tests: 1 new, 1 old.", "adds prices"]);
        world.agent_edits("web/cart.test.js", "test('adds prices'", "test.skip('adds prices'");
        assert_eq!(world.unmet(), "TESTS_WEAKENED", "{chain}");
    }
}

#[test]
fn a_chain_that_cannot_be_taken_apart_says_what_an_old_failure_may_hide() {
    let hiding = "python3 -m unittest && sh more";
    for settings in
        [format!("[stop]\ntest = '{hiding}'"), format!("[[checks]]\nid = 'a'\non = 'stop'\nrun = '{hiding}'")]
    {
        let world = with_old_failures(&settings);
        world.agent_runs(UNITTEST);
        world.agent_edits("cart.py", "a + b", "b + a");
        assert_contains(world.stop().notice(), &["Already failing", "may not have run"]);
    }
}

#[test]
fn old_type_errors_do_not_fail_a_build_or_a_check_on_stop() {
    let compile = "cc -fsyntax-only old.c cart.c";
    for settings in
        [format!("[[checks]]\nid = 'types'\non = 'stop'\nrun = '{compile}'"), format!("[stop]\nbuild = '{compile}'")]
    {
        let mut world =
            project(&[("old.c", "int old(void) { return lost; }\n"), ("cart.c", "int total;\n")], &settings);
        world.agent_runs(compile);
        world.turn_of("second");
        world.agent_writes("cart.c", "int total(void) { return price; }\n");
        assert_contains(&world.stop().text(), &["2 errors: 1 new, 1 old.", "cart.c:1", "NOT DONE:"]);
        world.agent_writes("cart.c", "int total(void) { return 1; }\n");
        let reply = world.stop();
        assert_eq!(reply.decision(), "pass", "{settings}");
        assert_contains(reply.notice(), &["Already failing", "old.c"]);
    }
}

#[test]
fn a_turn_that_changed_nothing_is_not_gated_for_the_persons_edit() {
    let world = python("require_commit = true");
    world.agent_runs("cat cart.py; python3 cart.py");
    world.write("cart.py", "half = (\n");
    assert_silent(world.stop());
    assert_eq!(world.traced("stop-ensure-completion")["tests"], "not needed: this session changed nothing");
}

#[test]
fn what_the_person_broke_between_turns_is_old_if_the_agent_looked_first() {
    let world = python("");
    world.agent_edits("cart.py", "a + b", "b + a");
    assert_silent(world.stop());
    world.write("tax.py", "value = int\n");
    world.prompt("Go on.");
    world.agent_runs(UNITTEST);
    world.agent_edits("cart.py", "b + a", "0 + a + b");
    assert_eq!(world.unmet(), "");
}

#[test]
fn another_sessions_breakage_is_told_and_holds_only_that_session() {
    for breaker_tests_first in [false, true] {
        let mut world = python("");
        world.agent_edits("cart.py", "a + b", "b + a");
        world.turn_of("breaker");
        world.agent_writes("tax.py", "value = int\n");
        if breaker_tests_first {
            world.agent_runs(UNITTEST);
        }

        world.session = "run-1".to_owned();
        let reply = world.stop();
        assert_eq!(reply.decision(), "pass");
        assert_contains(reply.notice(), &["another session", "test_rate"]);
        assert_contains(&world.prompt("Go on.").text(), &["another session", "test_rate"]);
        world.agent_edits("cart.py", "b + a", "a * b");
        assert_contains(&world.stop().text(), &["1 new, 1 from another session.", "test_total"]);

        world.session = "breaker".to_owned();
        let text = world.stop().text();
        assert_contains(text.split("Broken by").next().unwrap(), &["TESTS_FAILED", "test_rate"]);
    }
}

#[test]
fn a_session_that_only_looks_does_not_clear_the_one_that_broke_it() {
    let mut world = python("");
    world.agent_breaks_cart();
    world.turn_of("onlooker");
    world.agent_runs(UNITTEST);
    world.session = "run-1".to_owned();
    assert_eq!(world.unmet(), "TESTS_FAILED");
}

#[test]
fn only_the_sessions_own_files_must_be_committed() {
    let world = python("require_commit = true");
    world.sh("echo mine >> README.md && echo mine > notes.txt && echo '# mine' >> tax.py");
    world.agent_edits("cart.py", "a + b", "b + a");
    world.agent_edits("tax.py", "return 1", "return 2 - 1");
    world.agent_runs("mkdir docs && echo new > docs/new.md && git rm -q src/app.py");
    let text = world.stop().text();
    let (own, shared) = text.split_once("Left for the user").unwrap();
    assert_contains(own, &["3 files", "M cart.py", "?? docs/new.md", "src/app.py"]);
    assert!(shared.contains("tax.py") && !own.contains("tax.py"), "{text}");
    assert!(!text.contains("README.md") && !text.contains("notes.txt"), "{text}");
    world.agent_runs("git add cart.py docs && git commit -qm work");
    assert_eq!(world.unmet(), "");
}

#[test]
fn not_done_ends_the_turn_and_its_failures_do_not_block_the_next() {
    let world = python("");
    world.agent_writes("test_refund.py", &tests_of("cart", &["refund"]));
    assert_contains(&world.stop().text(), &["1 new.", "`NOT DONE:`", "weaken tests"]);
    for message in ["NOT DONE:", "It is NOT DONE: sorry", "Done.\nNOT DONE: nothing"] {
        assert_eq!(world.stop_saying(message).decision(), "block", "{message}");
    }
    let reply = world.stop_saying("\n**NOT DONE:** you asked only for the failing test.");
    assert_eq!((reply.decision(), reply.text().as_str()), ("pass", ""));
    assert_contains(reply.notice(), &["NOT done", "test_refund"]);
    let review = world.run(["review", "--json"]).json();
    assert_eq!(review["turns"][0]["gates"][4]["outcome"], "not-done");

    world.prompt("Now tidy up.");
    world.agent_edits("cart.py", "a + b", "b + a");
    assert_eq!(world.unmet(), "");
    world.prompt("And more.");
    world.agent_edits("cart.py", "b + a", "a * b");
    assert_contains(&world.stop().text(), &["1 new, 1 old."]);
}

#[test]
fn a_failure_with_no_name_can_be_handed_over_too() {
    for settings in ["[stop]\ntest = 'sh verify'", "[[checks]]\nid = 'verify'\non = 'stop'\nrun = 'sh verify'"] {
        let world = project(&[("verify", "echo no database; exit 3\n")], settings);
        world.agent_writes("a.py", "");
        assert_eq!(world.stop_saying("NOT DONE: there is no database.").decision(), "pass");
        world.prompt("Go on.");
        world.agent_writes("b.py", "");
        assert_eq!(world.stop().decision(), "pass", "{settings}");
        world.prompt("Go on.");
        world.agent_writes("verify", "echo something else; exit 3\n");
        assert_eq!(world.stop().decision(), "block", "{settings}");
    }
}

#[test]
fn a_setting_refuses_the_way_out() {
    let world = python("allow_not_done = false\n[[checks]]\nid = 'red'\non = 'stop'\nrun = 'false'");
    world.agent_breaks_cart();
    let text = world.stop_saying("NOT DONE: too hard.").text();
    assert_contains(&text, &["TESTS_FAILED", "check.red", "weaken tests"]);
    assert!(!text.contains("NOT DONE"), "{text}");
}

#[test]
fn the_way_out_goes_by_what_the_client_passes_on() {
    let world = python("");
    world.agent_breaks_cart();
    let stop = json!({
        "hook_event_name": "stop", "status": "completed", "conversation_id": world.session, "workspace_roots": [world.project],
    });
    let text = world.hook("cursor", stop.to_string()).0.to_string();
    assert!(text.contains("TESTS_FAILED") && !text.contains("NOT DONE"), "{text}");

    for (said, is_blocked) in [("Done.\nIt is NOT DONE: sorry", true), ("Done.\nNOT DONE: the total is wrong.", false)]
    {
        let reply = world.hook("gemini", world.payload("AfterAgent", json!({"prompt_response": said})).to_string());
        assert_eq!(reply.0["decision"] == "deny", is_blocked, "{reply:?}");
    }
}

#[test]
fn no_command_runs_twice_on_one_tree() {
    let counted = |command: &str| format!("echo run >> ~/runs; {command}");
    let cases = [
        (format!("[stop]\ntest = '{}'", counted(UNITTEST)), "test_total"),
        (format!("[stop]\ntest = '{}'\ntimeout = 1", counted("sleep 60")), "timed out after 1s"),
        (format!("[[checks]]\nid = 'a'\non = 'stop'\nrun = '{}'", counted(UNITTEST)), "test_total"),
    ];
    for (settings, failure) in cases {
        let world = project(&[("cart.py", CART), ("test_cart.py", CART_TESTS)], &settings);
        world.agent_breaks_cart();
        (0..3).for_each(|_| assert_contains(&world.stop().text(), &[failure]));
        assert_eq!(world.suite_runs(), 1, "{settings}");
        world.agent_edits("cart.py", "a * b", "b * a");
        world.stop();
        assert_eq!(world.suite_runs(), 2, "{settings}");
    }
}

#[test]
fn the_agents_own_run_replaces_a_result_whose_cause_was_elsewhere() {
    let command = "test -e ~/database && python3 -m unittest";
    let world = project(&[("cart.py", CART), ("test_cart.py", CART_TESTS)], &format!("[stop]\ntest = '{command}'"));
    world.agent_edits("cart.py", "a + b", "b + a");
    assert_eq!(world.unmet(), "TESTS_FAILED");
    world.write("~/database", "");
    assert_contains(&world.stop().text(), &["not run again", "run the command yourself"]);
    world.agent_runs(command);
    assert_silent(world.stop());
}
