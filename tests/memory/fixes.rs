//! Learning what fixed a failure, and offering it.

use serde_json::json;

use super::{NO_RUNNER, RUNNER};
use crate::common::{World, assert_contains};

#[test]
fn the_smallest_difference_carries_over_to_other_arguments() {
    // What failed, with what error; what then worked; a later try, and what it should be.
    #[rustfmt::skip]
    let cases = [
        ("pytezt a.py", NO_RUNNER, "bin/test a.py", "pytezt b.py", "bin/test b.py"),
        ("pytest a.py", "ModuleNotFoundError: No module named 'app'", "bin/test a.py", "pytest b.py", "bin/test b.py"),
        ("pytezt -x a.py", NO_RUNNER, "uv run pytezt a.py", "pytezt -q b.py", "uv run pytezt -q b.py"),
        ("pytezt a.py", NO_RUNNER, ". .venv/bin/activate && pytezt a.py", "pytezt b.py", ". .venv/bin/activate && pytezt b.py"),
        ("pytezt", NO_RUNNER, "python3 -m pytezt", "pytezt b.py", "python3 -m pytezt b.py"),
        ("python3 -m pytezt a.py", "/usr/bin/python3: No module named pytezt", "./bin/test -v a.py", "python3 -m pytezt b.py", "./bin/test b.py"),
        ("pytezt", NO_RUNNER, "pytest -q", "pytezt b.py", "pytest b.py"),
        ("nosetests", "sh: 1: nosetests: not found", "bin/test", "nosetests b.py", "bin/test b.py"),
        ("pnpn install", "zsh: command not found: pnpn", "pnpm install", "pnpn test", "pnpm test"),
        ("rtk bun test", "error: unrecognized subcommand 'bun'", "bun test", "rtk bun run lint", "bun run lint"),
        ("cargo test a --lib", "error: no library targets found in package `x`", "cargo test a", "cargo test --lib b", "cargo test b"),
        ("gh pr diff 1 --stat", "unknown flag: --stat", "gh pr diff 1 --name-only", "gh pr diff 2 --stat", "gh pr diff 2 --name-only"),
        ("gh pr view --json url,notes", "Unknown JSON field: \"notes\"", "gh pr view --json url", "gh pr view 2 --json notes,id", "gh pr view 2 --json id"),
        ("npm run lint", "npm error Missing script: \"lint\"", "npm run lint:js", "npm run lint -- -q", "npm run lint:js -- -q"),
        ("go vet -skip x ./a", "flag provided but not defined: -skip", "go vet ./a", "go vet -skip y ./b", "go vet ./b"),
        ("make lint", "make: *** No rule to make target 'lint'.  Stop.", "make -C web lint", "make lint V=1", "make -C web lint V=1"),
        ("npm run lint", "npm error Missing script: \"lint\"", "npm run lint -w web", "npm run lint", "npm -w web run lint"),
        ("pnpm run lint", "Missing script: lint", "pnpm --filter=@a/web run lint", "pnpm run lint", "pnpm --filter=@a/web run lint"),
        ("npm lint", "Unknown command: \"lint\"", "npm run lint", "npm lint", "npm run lint"),
        ("npm test", "npm error Missing script: \"test\"", "cd web && npm test", "npm test -- a", "cd web && npm test -- a"),
        ("npm test", "npm error enoent ENOENT: no such file or directory, open '/x/package.json'", "cd web && npm test", "npm test", "cd web && npm test"),
        ("pytest a.py", "E   ModuleNotFoundError: No module named 'shop'", "PYTHONPATH=src pytest a.py", "pytest b.py", "PYTHONPATH=src pytest b.py"),
        ("cargo test a", "error: set DATABASE_URL", "DATABASE_URL=x.db cargo test a", "cargo test b", "DATABASE_URL=x.db cargo test b"),
        ("cargo build", "error: set `SQLX_OFFLINE=true` to use cached queries\nerror: could not compile `x`", "SQLX_OFFLINE=true cargo build", "cargo build", "SQLX_OFFLINE=true cargo build"),
        ("npm install", "npm error code ERESOLVE", "npm install --legacy-peer-deps", "npm install", "npm install --legacy-peer-deps"),
        ("cat src/cart.rs", "cat: src/cart.rs: No such file or directory", "cat src/cart/mod.rs", "cat -n src/cart.rs", "cat -n src/cart/mod.rs"),
        ("./run.sh a.csv", "bash: ./run.sh: Permission denied", "bash run.sh a.csv", "./run.sh b.csv", "bash run.sh b.csv"),
    ];
    for (failed, error, worked, later, mended) in cases {
        let mut world = World::bare();
        world.ran(failed, 1, error);
        world.ran("ls", 0, "");
        world.ran(worked, 0, "ok");
        world.next_session();
        assert_eq!(world.told(mended), "", "{mended}");
        let hint = world.told(later);
        assert!(hint.ends_with(&format!("Here that is: `{mended}`")), "{failed}: {hint}");
    }
}

#[test]
fn an_unrelated_success_is_no_fix() {
    #[rustfmt::skip]
    let cases = [
        ("pytezt a.py", NO_RUNNER, "cat a.py"),
        ("pytezt a.py", NO_RUNNER, "git add a.py"),
        ("pytezt a.py", NO_RUNNER, "pip show pytezt"),
        ("pytezt", NO_RUNNER, "make docs"),
        ("cat a.md", "cat: a.md: No such file or directory", "cat README.md"),
        ("npm run lint", "npm error Missing script: \"lint\"", "npm run build"),
        ("pytest a.py", "1 failed", "pytest b.py"),
        ("pytest a.py", "1 failed", "pytest a.py -k 'not total'"),
        ("pytest", "1 failed", "cd web && pytest"),
    ];
    for (failed, error, worked) in cases {
        let world = World::bare();
        world.ran(failed, 1, error);
        world.ran(worked, 0, "ok");
        assert_eq!(world.only_entry()["fix"], json!(null), "{failed}, then {worked}");
    }
}

#[test]
fn a_success_after_an_edit_is_the_edits() {
    let world = World::new();
    world.ran("make test", 2, "1 failed");
    world.edit();
    world.ran("CI=1 make test", 0, "ok");
    assert_eq!(world.only_entry()["fix"], json!(null));
}

#[test]
fn getting_as_far_as_a_red_test_proves_a_fix() {
    let mut world = World::new();
    world.ran(&format!("{RUNNER} a.py"), 127, NO_RUNNER);
    world.ran("bin/test a.py", 1, "1 failed, 4 passed");
    world.next_session();
    assert_contains(&world.told(&format!("{RUNNER} b.py")), &["`bin/test b.py`"]);
}

#[test]
fn a_known_error_is_answered_with_the_step_that_cured_it() {
    let error = "sh: 1: jest: not found";
    let mut world = World::new();
    world.ran("npm test", 127, error);
    world.ran("npm ci", 0, "added 300 packages");
    world.ran("npm test", 0, "ok");

    world.next_session();
    let (before, after) = world.ran("npm run coverage", 127, error);
    assert!(before.is_silent());
    assert_contains(&after.text(), &["LEARNED: ", "run `npm ci` first"]);
    assert!(world.ran("npm run coverage", 127, error).1.is_silent());
}

#[test]
fn a_fix_that_worked_twice_is_insisted_on_once_and_counted() {
    let mut world = World::new();
    world.find_the_runner();
    let (before, after) = world.ran(&format!("{RUNNER} b.py"), 127, NO_RUNNER);
    assert_eq!(before.decision(), "pass");
    assert!(after.is_silent(), "the hint arrives with this result already");
    world.ran("bin/test b.py", 0, "ok");

    world.next_session();
    let refusal = world.bash(&format!("{RUNNER} c.py")).reply;
    assert_eq!(refusal.decision(), "deny");
    assert!(refusal.text().starts_with("LEARNED: "));
    assert_contains(&refusal.text(), &["What worked twice", "`bin/test c.py`", "No part of this line ran"]);
    assert!(world.bash(&format!("{RUNNER} c.py")).reply.is_silent());
    world.ran("bin/test c.py", 0, "ok");

    let lesson = world.only_entry();
    assert_eq!(["failures", "shown", "followed", "worked"].map(|count| &lesson[count]), [2, 2, 2, 2]);
}

#[test]
fn a_folder_is_insisted_on_only_inside_the_project() {
    for (folder, decision) in [("web", "deny"), ("~/elsewhere", "pass")] {
        let mut world = World::new();
        let folder = world.write(format!("{folder}/package.json"), "{}").parent().unwrap().display().to_string();
        for _ in 0..2 {
            world.ran("bun run lint", 1, "error: Script not found \"lint\"");
            world.ran(&format!("cd {folder} && bun run lint"), 0, "ok");
            world.next_session();
        }
        let reply = world.bash("bun run lint").reply;
        assert_eq!(reply.decision(), decision);
        assert_contains(&reply.text(), &["LEARNED: ", "&& bun run lint"]);
    }
}

#[test]
fn a_fix_that_has_stopped_working_is_not_insisted_on() {
    let mut world = World::new();
    world.find_the_runner();
    world.find_the_runner();
    assert_eq!(world.bash(&format!("{RUNNER} a.py")).reply.decision(), "deny");
    world.ran("bin/test a.py", 127, "bash: bin/test: No such file or directory");
    world.next_session();
    assert_eq!(world.bash(&format!("{RUNNER} a.py")).reply.decision(), "pass");
}

#[test]
fn where_refusals_are_off_the_fix_is_a_hint() {
    for settings in ["[memory]\ndeny = false\n", "mode = \"observe\"\n"] {
        let mut world = World::new();
        world.settings(settings);
        world.find_the_runner();
        world.find_the_runner();
        let reply = world.bash(&format!("{RUNNER} b.py")).reply;
        assert_eq!(reply.decision(), "pass");
        assert_contains(&reply.text(), &["`bin/test b.py`"]);
    }
}

#[test]
fn a_fix_that_the_guard_would_stop_is_not_offered() {
    let mut world = World::new();
    world.ran("git reset --hardd", 129, "error: unknown option `hardd'");
    world.ran("git reset --hard", 0, "HEAD is now at 1234567");
    assert_eq!(world.only_entry()["correction"], "git reset --hard");
    world.next_session();
    let hint = world.told("git reset --hardd");
    assert!(hint.starts_with("LEARNED: ") && !hint.contains("--hard`"), "{hint}");
}

#[test]
fn overruling_a_check_is_not_taught() {
    let cases = [
        ("git push origin topic", "error: failed to push some refs", "git push --force-with-lease origin topic"),
        ("git add dist", "The following paths are ignored", "git add -f dist"),
        ("git commit -m a", "pre-commit script failed (code 1)", "SKIP=lint git commit -m a"),
        ("mvn package", "[ERROR] Tests run: 3, Failures: 1", "mvn package -DskipTests"),
        ("npm test", "Tests: 1 failed, 2 passed", "UPDATE_SNAPSHOTS=1 npm test"),
    ];
    for (failed, error, worked) in cases {
        let mut world = World::bare();
        world.ran(failed, 1, error);
        world.ran(worked, 0, "ok");
        assert_eq!(world.only_entry()["fix"], json!(null), "{worked}");
        world.next_session();
        assert_eq!(world.told(failed), "");
    }
}

#[test]
fn a_script_that_one_package_lacks_says_nothing_of_another() {
    let mut world = World::bare();
    world.ran("npm run lint", 1, "npm error Missing script: \"lint\"");
    assert!(world.ran("npm run lint --prefix web", 0, "ok").0.is_silent());
    world.next_session();
    assert_contains(&world.told("npm run lint"), &["`npm --prefix web run lint`"]);
}

#[test]
fn a_variable_is_no_fix_for_a_program_that_was_not_built_yet() {
    let mut world = World::new();
    world.ran("env -u CI target/debug/app", 127, "env: target/debug/app: No such file or directory");
    world.ran("cargo build", 0, "");
    world.ran("LOG=1 target/debug/app", 0, "");
    world.next_session();
    assert_eq!(world.only_entry()["fix"], "run `cargo build` first");
    assert_eq!(world.told("target/debug/app"), "");
}
