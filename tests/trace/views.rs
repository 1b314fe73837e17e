use serde_json::{Value, json};

use crate::common::{World, assert_contains};

const LINTER: &str = "#!/bin/sh\necho \"$1:1:1: error: undefined name\"\nexit 1\n";

/// A session with context, a quiet call, a refusal, a lint finding and a blocked stop.
fn eventful() -> World {
    let mut world = World::new();
    world.install_script("lint", LINTER);
    world.trusted_settings(
        "[stop]\ntest = 'echo FAILED; exit 1'\nmax_blocks = 1\nrequire_lint = false\n[lint.commands]\n'*.py' = 'lint {file}'\n",
    );
    world.send("SessionStart", json!({"source": "startup"}));
    world.bash("ls").ends(0, "README.md");
    world.bash("git reset --hard");
    let edit = world.before("Write", json!({"file_path": world.path("src/app.py"), "content": "nope\n"}));
    world.write("src/app.py", "nope\n");
    edit.ends(0, "");
    world.send("Stop", json!({"stop_hook_active": false}));
    world
}

/// Runs a recipe on the run's file, which is `$F`.
fn recipe(world: &World, script: &str) -> String {
    world.sh(&format!("set -o pipefail; F='{}'; {script}", world.run(["trace", "path"]).ok().trim_end()))
}

#[test]
fn the_jq_recipes_for_tx_work_on_our_files() {
    let world = eventful();
    assert_eq!(recipe(&world, r#"grep pre-safety "$F" | jq ._meta.decision"#), "\"allow\"\n\"deny\"\n");
    assert_contains(&recipe(&world, r#"jq -r ._meta.hook "$F""#), &["session-start-context\n", "post-bash\n"]);
    let timeline = recipe(&world, r#"jq -r '"\(._meta.timestamp) \(._meta.hook) \(._meta.decision // .passed)"' "$F""#);
    assert_contains(&timeline, &["Z pre-safety deny\n", "Z stop-ensure-completion deny\n"]);
    let failed =
        recipe(&world, r#"jq 'select(._meta.decision == "deny" or .passed == false)' "$F" | jq -r ._meta.hook"#);
    assert_eq!(failed, "pre-safety\nstop-ensure-completion\n");
    assert_contains(&recipe(&world, r#"grep stop-ensure-completion "$F" | jq .failures"#), &["TESTS_FAILED"]);
    assert_contains(&recipe(&world, r#"grep -E '(session-start|prompt-context)' "$F" | jq .context"#), &["main"]);
    let lint =
        r#"grep post-lint-check "$F" | jq '{file: ._meta.file, errors: ._meta.errors, warnings: ._meta.warnings}'"#;
    let lint: Value = serde_json::from_str(&recipe(&world, lint)).unwrap();
    assert!(lint["file"].as_str().unwrap().ends_with("src/app.py"));
    assert_eq!((&lint["errors"], &lint["warnings"]), (&json!(1), &json!(0)));
}

#[test]
fn one_option_answers_each_question() {
    let world = eventful();
    let answers = [("--why-blocked", "TESTS_FAILED"), ("--refused", "git reset --hard"), ("--lint", "undefined name")];
    for (asked, _) in answers {
        let shown = world.run(["trace", asked]).ok();
        for (option, answer) in answers {
            assert_eq!(shown.contains(answer), option == asked, "{asked}: {shown}");
        }
    }
    assert_contains(&world.run(["trace", "--context"]).ok(), &["session-start-context", "undefined name"]);
}

#[test]
fn the_overview_covers_all_worktrees() {
    let mut world = eventful();
    world.send("Stop", json!({"stop_hook_active": true}));
    world.sh("git worktree add -q ../night");
    (world.cwd, world.session) = (world.path("~/night"), "night".to_owned());
    world.settings("mode = 'observe'\n");
    world.write("~/night/draft.txt", "only copy");
    assert_eq!(world.bash("rm draft.txt").reply.decision(), "pass");
    world.cwd = world.project.clone();

    let overview = world.run(["trace", "overview", "--json"]).json();
    assert_eq!(overview["runs"], 2);
    assert_eq!(overview["awaiting_allow"][0]["subject"], "git reset --hard");
    assert_eq!(overview["snapshots"][0]["files"], json!(["draft.txt"]));
    assert_contains(overview["let_go"]["events"][0]["subject"].as_str().unwrap(), &["TESTS_FAILED"]);
    assert_eq!(overview["not_enforced"]["events"][0]["subject"], "rm draft.txt");
    let id = overview["awaiting_allow"][0]["id"].as_str().unwrap();
    assert_contains(&world.run(["trace", "overview"]).ok(), &[&format!("hookwright allow {id}"), "in ~/night"]);
    world.run(["allow", id]).ok();
    assert_eq!(world.run(["trace", "overview", "--json"]).json()["awaiting_allow"], json!([]));
}

#[test]
fn stats_count_hints_followed_and_rank_rules() {
    let mut world = World::new();
    world.bash("pytset a.py").ends(127, "bash: pytset: command not found");
    world.bash("pytest a.py").ends(0, "1 passed");
    world.session = "second".to_owned();
    world.bash("pytset b.py").ends(127, "bash: pytset: command not found");
    world.bash("pytest b.py").ends(0, "1 passed");
    for command in ["git reset --hard", "git push origin main", "git push origin HEAD:main"] {
        world.bash(command);
    }
    let stats = world.run(["trace", "stats", "--json"]).json();
    assert_eq!(stats["hints"], json!({"shown": 1, "followed": 1, "worked": 1}));
    assert_eq!(stats["noisiest_rules"], json!(["git.push-protected", "git.discard-all"]));
    assert_contains(&world.run(["trace", "stats"]).ok(), &["11 hook calls in 2 runs", "1 shown, 1 followed", "p99"]);
}

#[test]
fn asking_why_a_call_was_blocked_leads_to_the_option_that_answers() {
    let world = World::new();
    world.bash("git push --force origin main");
    assert_contains(&world.run(["trace", "--why-blocked"]).ok(), &["Nothing matches", "--refused"]);
}
