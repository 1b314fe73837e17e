//! Day one: importing and backtesting what is already on the machine.

use std::fs;

use serde_json::json;

use super::{NO_RUNNER, RUNNER};
use crate::common::{World, assert_contains, fixture};

/// Writes a transcript of `commands`, each with its status and output, where Claude Code would.
fn transcript(world: &World, day: u8, commands: &[(&str, i32, &str)]) {
    let mut text = String::new();
    for (number, (command, code, output)) in commands.iter().enumerate() {
        let id = format!("toolu_{day}_{number}");
        let content = if *code == 0 { (*output).to_owned() } else { format!("Exit code {code}\n{output}") };
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": *code != 0});
        for (kind, block) in [("assistant", call), ("user", result)] {
            let timestamp = format!("2026-03-{day:02}T10:00:{number:02}Z");
            let line = json!({"type": kind, "cwd": world.project, "sessionId": format!("s{day}"), "timestamp": timestamp, "message": {"content": [block]}});
            text += &format!("{line}\n");
        }
    }
    // Names say nothing of order.
    world.write(format!("~/.claude/projects/p/{}.jsonl", 99 - day), text);
}

#[test]
fn transcripts_are_imported_once_and_teach_at_once() {
    let world = World::new();
    transcript(&world, 1, &[("pytezt a.py", 127, NO_RUNNER), ("bin/test a.py", 0, "ok")]);
    let recorded = fs::read_to_string(fixture("claude/transcript.jsonl")).unwrap();
    world.write("~/.claude/projects/q/r.jsonl", format!("\u{FEFF}{}{{\"cut\n[]\n", recorded.replace('\n', "\r\n")));

    let expected =
        "Imported 2 failures, 1 fix and 0 corrections from 2 files.\nSkipped 0 already known and 2 bad records.\n";
    assert_eq!(world.run(["learn", "import"]).ok(), expected);
    let everything = || world.run(["learn", "list", "--all", "--json"]).json();
    let first = everything();
    assert_eq!(world.run(["learn", "import", "--json"]).json()["failures"], 0);
    assert_eq!(everything(), first);
    assert_contains(&world.told(&format!("{RUNNER} b.py")), &["`bin/test b.py`"]);
}

#[test]
fn old_history_does_not_undo_what_is_known_now() {
    let mut world = World::new();
    world.ran(RUNNER, 127, NO_RUNNER);
    world.ran(RUNNER, 0, "ok");
    transcript(&world, 1, &[(RUNNER, 127, NO_RUNNER)]);
    world.run(["learn", "import"]).ok();
    world.next_session();
    assert_eq!((world.told(RUNNER), &world.only_entry()["failures"]), (String::new(), &json!(2)));
}

#[test]
fn a_session_that_the_hook_saw_is_not_counted_again() {
    let mut world = World::new();
    world.session = "s1".to_owned();
    world.ran(RUNNER, 127, NO_RUNNER);
    transcript(&world, 1, &[(RUNNER, 127, NO_RUNNER)]);
    world.run(["learn", "import"]).ok();
    assert_eq!(world.only_entry()["failures"], 1);
}

#[test]
fn terraphim_learnings_are_imported() {
    let world = World::new();
    for file in fs::read_dir(fixture("terraphim/learnings")).unwrap().map(Result::unwrap) {
        let text = fs::read_to_string(file.path()).unwrap();
        let folder = if text.contains("source: Global") { "~/.local/share/terraphim" } else { ".terraphim" };
        world.write(format!("{folder}/learnings/{}", file.file_name().display()), text.replace('\n', "\r\n"));
    }
    world.write(".terraphim/learnings/learning-empty.md", "");

    let counts = || ["failures", "corrections", "already_known", "bad_records"];
    for expected in [[2, 1, 0, 1], [0, 0, 3, 1]] {
        let imported = world.run(["learn", "import", "--json"]).json();
        assert_eq!(counts().map(|count| &imported[count]), expected);
    }
    let listed = [
        "1. [P] [tool-preference] make check -> just verify",
        "2. [P] [cmd] cargo build -p ledger (exit: 101)\n     Correction: SQLX_OFFLINE=true cargo build -p ledger",
        "3. [G] [cmd] cd web && pnpm run build (exit: 127)",
    ];
    assert_contains(&world.run(["learn", "list"]).ok(), &listed);
    assert_contains(&world.told("cargo build -p ledger"), &["SQLX_OFFLINE=true"]);
}

#[test]
fn a_learning_may_hold_its_own_delimiters() {
    let world = World::new();
    let command = "echo `date`\n---\nexit_code: 9\n./deploy.sh";
    let output = "```\n## Command\n```\nerror: no";
    let text = format!(
        "---\nid: 1-2\ncommand: {command}\nexit_code: 4\nsource: Global\ncaptured_at: 2026-03-02T09:14:07+00:00\n---\n\n\
         ## Command\n\n`{command}`\n\n## Error Output\n\n```\n{output}\n```\n"
    );
    world.write("notes/learning-1-2.md", text);
    world.run(["learn", "import", "notes"]).ok();
    let lesson = world.only_entry();
    assert_eq!(
        [&lesson["command"], &lesson["output"], &lesson["exit_code"]],
        [&json!(command), &json!(output), &json!(4)]
    );
    assert_contains(&world.run(["learn", "import", "nowhere"]).error(), &["there is no nowhere"]);
}

#[test]
fn a_backtest_counts_catches_and_false_alarms_and_stores_nothing() {
    let world = World::new();
    transcript(&world, 1, &[("pytezt a.py", 127, NO_RUNNER), ("make test", 2, "1 failed")]);
    transcript(&world, 2, &[("pytezt b.py", 127, NO_RUNNER)]);
    transcript(&world, 3, &[("pytezt c.py", 0, "ok")]);
    let total = json!({
        "commands": 4, "failures": 3, "repeats": 1, "repeats_caught": 1, "warnings": 2, "false_alarms": 1,
        "fixes_offered": 0, "fixes_right": 0, "fixes_wrong": 0,
    });
    assert_eq!(world.run(["learn", "backtest", "--json"]).json()["total"], total);
    assert_contains(
        &world.run(["learn", "backtest", "--show"]).ok(),
        &["1 of 1", "1 of 2", "False alarm: pytezt c.py"],
    );
    assert!(!world.path("~/.local/share/hookwright").exists());
}

#[test]
fn a_backtest_scores_the_fixes_offered_after_a_failure() {
    let world = World::new();
    let no_jest = "sh: 1: jest: not found";
    let install = ("npm ci", 0, "added 300 packages");
    transcript(&world, 1, &[("npm test", 127, no_jest), install, ("npm test", 0, "ok")]);
    transcript(&world, 2, &[("npm run unit", 127, no_jest), install, ("npm run unit", 0, "ok")]);
    transcript(&world, 3, &[("npm run e2e", 127, no_jest), ("npm run e2e", 0, "ok")]);
    transcript(&world, 4, &[("npm run smoke", 127, no_jest)]);
    // What a later session does says nothing of a fix that was offered in this one.
    transcript(&world, 5, &[install, ("npm run smoke", 0, "ok")]);
    transcript(&world, 6, &[("gh api a?b=1", 1, "zsh: no matches found: a?b=1"), ("gh api 'a?b=1'", 0, "[]")]);
    // The fix was taken, but so was something else.
    let edit = ("sed -i s/a/b/ package.json", 0, "");
    transcript(&world, 7, &[("npm run all", 127, no_jest), install, edit, ("npm run all", 0, "ok")]);

    let report = world.run(["learn", "backtest", "--json"]).json();
    assert_eq!(["fixes_offered", "fixes_right", "fixes_wrong"].map(|count| &report["total"][count]), [5, 2, 1]);
    let verdicts: Vec<_> =
        report["fixes"].as_array().unwrap().iter().map(|it| [&it["command"], &it["right"]]).collect();
    assert_eq!(
        json!(verdicts),
        json!([
            ["npm run unit", true],
            ["npm run e2e", false],
            ["npm run smoke", null],
            ["gh api a?b=1", true],
            ["npm run all", null]
        ])
    );
    assert_contains(&world.run(["learn", "backtest", "--show"]).ok(), &["Wrong fix: npm run e2e", "`npm ci` first"]);
}
