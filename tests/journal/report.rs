//! `review`, the labels on runs, and which tools the journal watches.

use serde_json::{Value, json};

use crate::common::{World, assert_contains, finish};

const LONG: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\nten\n";

/// Built here, so that no scanner finds a key in this repository.
fn key() -> String {
    ["AKIA", "Q7RZ3M", "X5TB2W", "H4KD"].concat()
}

fn turns(world: &World) -> Value {
    world.run(["review", "--json"]).json()["turns"].take()
}

/// The given fields of each item, as one line of text an item.
fn rows(items: &Value, fields: &str) -> Vec<String> {
    let show = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |item: &Value| fields.split(' ').map(|field| show(&item[field])).collect::<Vec<_>>().join(" ");
    items.as_array().unwrap().iter().map(row).collect()
}

fn says(world: &World, message: &str) {
    world.send("Stop", json!({"stop_hook_active": false, "last_assistant_message": message}));
}

/// Applies the run's patch to a fresh clone, `~/copy`, and gives the notes about it.
fn apply_to_a_clone(world: &World) -> String {
    let review = world.run(["review", "--patch"]);
    world.sh("git clone -q . ../copy");
    let mut apply = world.program("git");
    apply.arg("apply").current_dir(world.path("~/copy"));
    finish(apply, review.stdout.as_bytes()).ok();
    review.stderr
}

#[test]
fn each_turn_has_its_words_and_its_net_changes_without_the_persons() {
    let world = World::new();
    world.prompt(&format!("Add a cart\nwith the key {}", key()));
    world.agent_writes("src/cart.py", "a\nb\n");
    world.write("src/cart.py", "a\nb\nthe person's\n");
    world.write("mine.txt", "the person's\n");
    world.agent_runs("echo c >> src/cart.py; touch scratch");
    world.agent_runs("rm scratch");
    says(&world, "The cart is in.\u{1b}[2J");
    world.prompt("Make it pass");
    world.agent_writes("tests/test_cart.py", "pass\n");
    world.agent_runs("mkdir -p .github/workflows; echo x > .github/workflows/ci.yml; echo x > ruff.toml");
    world.agent_runs("mv README.md README.txt");
    world.agent_edits("src/app.py", "v1", "v2");

    let turns = turns(&world);
    assert_eq!(
        rows(&turns, "prompt message"),
        ["Add a cart\nwith the key [REDACTED] The cart is in.\u{1b}[2J", "Make it pass null"]
    );
    assert_eq!(rows(&turns[0]["files"], "change path added removed"), ["created src/cart.py 3 0"]);
    assert_eq!(
        rows(&turns[1]["files"], "change path added removed purpose"),
        [
            "created .github/workflows/ci.yml 1 0 ci-settings",
            "moved README.md 0 1 null",
            "created README.txt 1 0 null",
            "created ruff.toml 1 0 lint-settings",
            "changed src/app.py 1 1 null",
            "created tests/test_cart.py 1 0 test",
        ]
    );
    let shown = world.run(["review"]).ok();
    assert_contains(&shown, &["2 turns", "Add a cart", "tests/test_cart.py  +1 -0  [test]", "undo --session run-1"]);
    assert!(!shown.contains('\u{1b}') && !shown.contains("mine.txt"), "{shown}");
}

#[test]
fn a_repeated_prompt_keeps_its_own_changes_when_the_journal_missed_a_turn() {
    let world = World::new();
    world.settings("[journal]\nsaves = 'off'\n");
    world.prompt("Begin");
    world.agent_writes("unlogged.txt", "x\n");
    world.settings("");
    for name in ["first.txt", "second.txt"] {
        world.prompt("Go on");
        world.agent_writes(name, "x\n");
    }
    let files: Vec<_> =
        turns(&world).as_array().unwrap().iter().map(|turn| rows(&turn["files"], "path added")).collect();
    assert_eq!(files, [["unlogged.txt null"], ["first.txt 1"], ["second.txt 1"]]);
}

#[test]
fn tests_refusals_losses_and_gates_are_reported() {
    let world = World::new();
    world.trusted_settings("[stop]\ntest = 'exit 1'\nmax_blocks = 1\n");
    world.write("declined.txt", "only copy\n");
    world.write("approved.txt", "only copy\n");
    world.prompt("Work");
    world.bash("pytest -q").ends(1, "FAILED tests/test_a.py::test_sum - assert 6 == 5\n1 failed");
    world.bash("pytest -q").ends(0, "1 passed");
    world.bash("cargo test | tail -1").ends(0, "");
    world.bash("pytest b.py | tail").ends(0, "FAILED b.py::test_b - assert 1 == 2\n=== 1 failed in 0.1s ===");
    world.bash("git push origin main");
    assert_eq!(world.bash("rm declined.txt").reply.decision(), "ask");
    world.agent_runs("rm approved.txt");
    world.stop();
    world.stop();

    let turn = turns(&world)[0].take();
    assert_eq!(
        rows(&turn["tests"], "command by_gate result runs failed_runs failing"),
        [
            "pytest -q false passed 2 1 []",
            "cargo test false unknown 1 0 []",
            r#"pytest b.py false failed 1 1 ["b.py::test_b"]"#,
            " true failed 1 1 []",
        ]
    );
    assert_eq!(rows(&turn["refusals"], "decision subject"), ["deny git push origin main", "ask rm declined.txt"]);
    assert_eq!(rows(&turn["losses"], "subject contents is_kept"), [r#"rm approved.txt ["approved.txt"] true"#]);
    assert_eq!(rows(&turn["gates"], "outcome failures"), ["blocked TESTS_FAILED", "let-go TESTS_FAILED"]);
    let id = turn["losses"][0]["id"].as_str().unwrap();
    assert_contains(&world.run(["review"]).ok(), &[&format!("undo {id}"), "asked, and never ran", "let go with"]);
    world.run(["undo", id]).ok();
    assert_eq!(world.read("approved.txt"), "only copy\n");
}

#[test]
fn commits_and_pushes_go_with_their_turn_and_the_persons_are_left_out() {
    let world = World::new();
    world.sh("git init -q --bare ../remote && git remote add origin ../remote && git switch -qc topic");
    world.prompt("Commit");
    world.agent_runs("echo a > a.txt && git add a.txt && git commit -qm 'Add a'");
    // File times are coarse, so the person keeps clear of the calls.
    world.sh("sleep 0.1; git commit -q --allow-empty -m Mine; git push -q origin topic:mine; sleep 0.1");
    world.prompt("Push");
    world.agent_runs("git commit -q --allow-empty -m 'Add nothing' && git push -q origin topic");

    let turns = turns(&world);
    assert_eq!([0, 1].map(|turn| rows(&turns[turn]["commits"], "subject")), [["Add a"], ["Add nothing"]]);
    assert_eq!(turns[0]["pushes"], json!([]));
    let head = world.sh("git rev-parse HEAD");
    assert_eq!(rows(&turns[1]["pushes"], "branch commit"), [format!("origin/topic {}", head.trim())]);
    assert_contains(&world.run(["review"]).ok(), &[&format!("Commits  {}  Add nothing", &head[..7])]);
}

#[test]
fn an_unforeseen_loss_is_listed_and_the_agents_own_scratch_is_not() {
    let mut world = World::new();
    world.install_script("tidy", "#!/bin/sh\nrm notes.txt\n");
    world.write("notes.txt", "only copy\n");
    world.prompt("Tidy");
    world.agent_writes("scratch.txt", "x\n");
    world.agent_runs("rm scratch.txt");
    world.agent_runs("tidy");
    let losses = turns(&world)[0]["losses"].take();
    assert_eq!(rows(&losses, "subject contents count is_kept"), [r#"tidy ["notes.txt"] 1 true"#]);
}

#[test]
fn a_run_of_version_1_is_reviewed_from_its_trace_alone() {
    let world = World::new();
    let line = |hook: &str, event: &str, tool: &str, meta: Value, mut line: Value| {
        line["_meta"] = json!({"hook": hook, "event": event, "tool": tool, "project": world.project, "version": 1});
        line["_meta"].as_object_mut().unwrap().extend(meta.as_object().unwrap().clone());
        line.to_string() + "\n"
    };
    let (path, test) = (json!({"path": world.path("src/app.py")}), json!({"command": "cargo test"}));
    let lines = [
        line("prompt-context", "UserPromptSubmit", "", json!({}), json!({})),
        line("pre-validate-paths", "PreToolUse", "Read", json!({"call_id": "a"}), json!({"path": "/read"})),
        line("post-tool", "PostToolUse", "Read", json!({"call_id": "a"}), json!({"path": "/read"})),
        line("pre-validate-paths", "PreToolUse", "Edit", json!({"call_id": "b"}), path.clone()),
        line("post-tool", "PostToolUse", "Edit", json!({"call_id": "b"}), path),
        line("post-bash", "PostToolUse", "Bash", json!({"exit_code": 0}), test),
        line("prompt-context", "UserPromptSubmit", "", json!({}), json!({})),
        line("pre-safety", "PreToolUse", "Bash", json!({"decision": "ask"}), json!({"command": "rm a"})),
    ];
    world.write(".tx/hook-artifacts/old.jsonl", lines.concat());

    let turns = turns(&world);
    assert_eq!(rows(&turns[0]["files"], "path"), ["src/app.py"]);
    assert_eq!(rows(&turns[0]["tests"], "command result"), ["cargo test passed"]);
    assert_eq!(rows(&turns[1]["refusals"], "subject"), ["rm a"]);
    assert_contains(&world.run(["review"]).ok(), &["2 turns", "the journal has no log"]);
    assert_contains(&world.run(["review", "--patch"]).error(), &["there is no patch"]);
}

#[test]
fn the_patch_applies_and_holds_the_runs_changes_alone() {
    let world = World::new();
    world.write("long.txt", LONG);
    world.write("odd.txt", "a\rb\r\nno end");
    world.sh("echo x > becomes-link; echo x > run.sh; git add . && git commit -qm more");
    world.prompt("Work");
    world.agent_edits("long.txt", "one", "ONE");
    world.write("long.txt", world.read("long.txt").replace("two", "the person's") + "theirs too\n");
    world.agent_runs("echo eleven >> long.txt; printf ' yet' >> odd.txt; chmod +x run.sh; touch empty");
    world.prompt("More");
    world.agent_runs("rm README.md becomes-link; ln -s run.sh becomes-link; printf 'a\\0b' > blob.bin");
    world.agent_writes("new dir/é \"x\".txt", "new\n");
    world.agent_runs("echo new >> ~/.bashrc");

    let notes = apply_to_a_clone(&world);
    assert_eq!(world.read("~/copy/long.txt"), LONG.replace("one", "ONE") + "eleven\n");
    let differing = world.sh("diff -rq --no-dereference -x .git . ../copy || true; test -x ../copy/run.sh");
    assert_eq!(differing, "Only in .: blob.bin\nFiles ./long.txt and ../copy/long.txt differ\n");
    assert_contains(&notes, &["blob.bin: no patch: it is not text", "~/.bashrc: no patch: it is outside"]);
}

#[test]
fn no_secret_is_in_a_patch_or_a_report() {
    let world = World::new();
    world.write("settings.py", format!("KEY = '{}'\nDEBUG = 0\n", key()));
    world.write(".env", "PLAIN=unremarkable\n");
    world.prompt("Work");
    world.agent_runs("echo 'DEBUG = 1' >> settings.py; echo MORE=1 >> .env");

    let patch = world.run(["review", "--patch"]);
    assert_contains(&patch.stdout, &["+DEBUG = 1", "[REDACTED]"]);
    assert_contains(&patch.stderr, &[".env: no patch", "settings.py: a secret is redacted"]);
    let others = [world.run(["review", "--patch", "--json"]).ok(), world.run(["trace", "report", "-o", "-"]).ok()];
    for output in others.iter().chain([&patch.stdout]) {
        assert!(output.contains("+DEBUG = 1") && !output.contains(&key()) && !output.contains("unremarkable"));
    }
}

#[test]
fn a_change_by_a_call_that_never_ended_is_marked_and_left_out_of_the_patch() {
    let world = World::new();
    world.prompt("Work");
    world.bash("./generate");
    world.write("src/app.py", "whose?\n");
    world.stop();
    assert_eq!(rows(&turns(&world)[0]["files"], "path unsure"), ["src/app.py true"]);
    let patch = world.run(["review", "--patch"]);
    assert_eq!(patch.stdout, "");
    assert_contains(&patch.stderr, &["src/app.py", "someone else"]);
}

#[test]
fn the_default_is_this_worktrees_latest_run_and_runs_are_labelled() {
    let mut world = World::new();
    assert_contains(&world.run(["review"]).error(), &["no runs"]);
    world.sh("git worktree add -q ../night");
    world.prompt("By day\nand more");
    world.prompt("Later");
    (world.cwd, world.session) = (world.path("~/night"), "night".to_owned());
    world.prompt("By night");
    world.agent_runs("echo x > made.txt");
    world.cwd = world.project.clone();

    assert_eq!(world.run(["review", "--json"]).json()["run"]["id"], "run-1");
    assert_contains(&world.run(["review", "nig", "--patch"]).ok(), &["+++ b/made.txt"]);
    let labels = ["night By night", "run-1 By day\nand more"];
    assert_eq!(rows(&world.run(["trace", "list", "--json"]).json(), "id prompt"), labels);
    assert_eq!(rows(&world.run(["trace", "overview", "--json"]).json()["run_summaries"], "id prompt"), labels);
    assert_contains(&world.run(["trace", "list", "--tool", "Bash"]).ok(), &["night  By night\n"]);
    assert_contains(&world.run(["trace", "overview"]).ok(), &["By day\n", "hookwright review run-1"]);
}

#[test]
fn an_unknown_tool_is_watched_in_every_client_and_one_that_starts_a_subagent_is_not() {
    let clients = [
        ("claude", ["PreToolUse", "PostToolUse"], "Agent"),
        ("codex", ["PreToolUse", "PostToolUse"], "spawn_agent"),
        ("gemini", ["BeforeTool", "AfterTool"], "invoke_agent"),
        ("opencode", ["tool.execute.before", "tool.execute.after"], "task"),
    ];
    for (client, [before, after], delegate) in clients {
        let world = World::new();
        let send = |event: &str, tool: &str| {
            let payload = match client {
                "opencode" => json!({"hook": event, "directory": world.project, "input": {"tool": tool}}),
                _ => world.payload(event, json!({"tool_name": tool, "tool_input": {}})),
            };
            world.hook(client, payload.to_string());
        };
        send(before, delegate);
        assert!(!world.path("~/.local/share/hookwright/undo").exists(), "{client}");
        world.write("by-person.txt", "x\n");
        send(before, "mcp__files__write");
        world.write("by-tool.txt", "x\n");
        send(after, "mcp__files__write");
        send(after, delegate);
        assert_eq!(rows(&turns(&world)[0]["files"], "path unsure"), ["by-tool.txt false"], "{client}");
    }
}
