//! Done means done: new lint findings, conflict markers and a half-done merge block. The linter is the C compiler.

use super::assert_silent;
use super::shop::project;
use crate::common::{World, assert_contains};

const CART: &str = "int old(void) {\n    int stale;\n    return 0;\n}\n\nint total(void) {\n    int price = 1;\n    return price;\n}\n";

fn linted(more: &str) -> World {
    let settings = format!("[stop]\ntest = 'true'\n{more}\n[lint.commands]\n'*.c' = 'cc -fsyntax-only -Wall {{file}}'");
    project(&[("cart.c", CART)], &settings)
}

#[test]
fn a_file_changed_through_the_shell_is_linted_and_only_its_new_findings_block() {
    let world = linted("");
    let reply = world.agent_runs("printf 'void f(void) { int fresh; }\\n' >> cart.c");
    assert_contains(&reply.text(), &["2 warnings in cart.c, 1 on the lines you changed", "fresh"]);
    let text = world.stop().text();
    assert_contains(&text, &["LINT_FAILED: your changes have 1 new finding:\n- cart.c:10", "fresh"]);
    assert!(!text.contains("stale"), "{text}");
    world.agent_edits("cart.c", "int fresh;", "");
    assert_silent(world.stop());
}

#[test]
fn a_finding_away_from_the_edit_is_new_if_the_edit_caused_it() {
    let world = linted("");
    world.agent_edits("cart.c", "return price;", "return 1;");
    assert_contains(&world.stop().text(), &["1 new finding", "cart.c:7"]);
}

#[test]
fn a_finding_that_is_on_record_stays_old_on_a_changed_line() {
    let mut world = linted("");
    world.agent_edits("cart.c", "price = 1", "price = 2");
    assert_silent(world.stop());
    world.turn_of("second");
    world.agent_edits("cart.c", "    int stale;", "\tint stale;");
    assert_silent(world.stop());
}

#[test]
fn a_file_that_is_moved_brings_no_new_findings() {
    for command in ["git mv cart.c basket.c", "mv cart.c basket.c && echo >> basket.c"] {
        let world = linted("");
        world.agent_runs(command);
        assert_eq!(world.unmet(), "", "{command}");
        world.agent_runs("printf 'void f(void) { int fresh; }\\n' >> basket.c");
        assert_contains(&world.stop().text(), &["1 new finding", "fresh"]);
    }
}

#[test]
fn a_setting_or_the_way_out_lets_a_finding_stand() {
    let world = linted("require_lint = false");
    world.agent_edits("cart.c", "return price;", "return 1;");
    assert_silent(world.stop());

    let world = linted("");
    world.agent_edits("cart.c", "return price;", "return 1;");
    assert_contains(world.stop_saying("NOT DONE: the price comes later.").notice(), &["LINT_FAILED"]);
    world.prompt("Go on.");
    world.agent_edits("cart.c", "return 0;", "return 2;");
    assert_silent(world.stop());
}

#[test]
fn what_git_brings_in_and_what_is_ignored_are_not_linted() {
    let world = linted("");
    world.sh("git switch -qc theirs && echo 'void f(void) { int theirs; }' >> cart.c && git commit -qam more && git switch -q -");
    for command in ["git merge -q theirs", "mkdir dist && cp cart.c dist/"] {
        assert!(!world.agent_runs(command).text().contains("Lint"), "{command}");
    }
    assert_eq!(world.unmet(), "");
}

#[test]
fn a_linter_of_the_whole_project_runs_once_for_a_command_and_not_again_at_the_stop() {
    let world = project(&[], "[stop]\ntest = 'true'\n[lint.commands]\n'*.c' = \"sh -c 'echo run >> ~/runs'\"");
    world.agent_runs("touch a.c b.c c.c");
    assert_silent(world.stop());
    assert_eq!(world.suite_runs(), 1);
    let many = world.agent_runs("for n in 1 2 3 4 5 6 7 8 9 10 11 12; do touch $n.c; done");
    assert_contains(&many.text(), &["first 10 of the 12 files"]);
}

#[test]
fn a_suppression_or_a_setting_that_cures_a_finding_is_told_and_does_not_block() {
    let world = linted("");
    world.agent_edits("cart.c", "return price;", "return 1;");
    world.agent_edits("cart.c", "int total", "#pragma GCC diagnostic ignored \"-Wunused-variable\"\nint total");
    let reply = world.stop();
    assert_eq!((reply.decision(), reply.notice().lines().count()), ("pass", 1));
    assert_contains(reply.notice(), &["cart.c", "a suppression was added"]);

    let settings = "[stop]\ntest = 'true'\n[lint.commands]\n'*.c' = 'cc -fsyntax-only @.clang-tidy {file}'";
    let world = project(&[("cart.c", CART), (".clang-tidy", "-Wall\n")], settings);
    world.agent_edits("cart.c", "return price;", "return 1;");
    assert_eq!(world.unmet(), "LINT_FAILED:1");
    world.agent_writes(".clang-tidy", "-w\n");
    assert_contains(world.stop().notice(), &["its settings were changed (.clang-tidy)"]);
    assert_contains(&world.run(["review"]).ok(), &["Caveat", ".clang-tidy"]);
}

/// `main` and `other` have each changed the README.
fn diverged() -> World {
    let world = project(&[], "[stop]\ntest = 'true'");
    world.sh("git switch -qc other && echo other > README.md && git commit -qam other");
    world.sh("git switch -q main && echo main > README.md && git commit -qam main");
    world
}

#[test]
fn a_half_done_operation_and_its_markers_block() {
    for operation in ["merge", "rebase", "cherry-pick"] {
        let world = diverged();
        world.agent_runs(&format!("git {operation} other"));
        assert_eq!(world.unmet(), format!("GIT_UNFINISHED:{operation} CONFLICT_MARKERS:1"));
        world.agent_runs(&format!("git add README.md && GIT_EDITOR=true git {operation} --continue"));
        assert_contains(&world.stop().text(), &["CONFLICT_MARKERS", "README.md:1"]);
        world.agent_writes("README.md", "Both\n=======\n");
        assert_eq!(world.unmet(), "");
    }
}

#[test]
fn the_persons_own_merge_and_markers_do_not() {
    let world = diverged();
    world.sh("git merge other || true");
    world.agent_edits("README.md", "main\n", "main, edited\n");
    world.agent_writes("tests/fixtures/conflict.txt", &world.read("README.md"));
    assert_eq!(world.unmet(), "");
}
