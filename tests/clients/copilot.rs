//! Copilot CLI's payloads through the whole hook, by either registration. `tests/real-clients` has the client itself.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use super::wire::recorded;
use super::{COPILOT, machine};
use crate::common::{World, assert_contains};

/// A recorded payload, moved into `world`, with `fields` changed.
fn payload(world: &World, name: &str, fields: Value) -> Value {
    let text = recorded("copilot", name).to_string().replace("/home/dev", world.home.to_str().unwrap());
    let mut payload: Value = serde_json::from_str(&text).unwrap();
    payload[if name.starts_with("pascal") { "session_id" } else { "sessionId" }] = world.session.as_str().into();
    fields.as_object().unwrap().iter().for_each(|(key, value)| payload[key] = value.clone());
    payload
}

/// The reply to a recorded payload, less any line of progress before it.
fn send(world: &World, hook: &str, name: &str, fields: Value) -> Value {
    let printed = world.run_with(["hook", hook], payload(world, name, fields).to_string()).ok();
    printed.lines().last().map_or(Value::Null, |line| serde_json::from_str(line).unwrap())
}

fn verdict(world: &World, hook: &str, tool: &str, input: Value) -> String {
    // At the same instant as an earlier one, a call would be that one's second delivery.
    static TIME: AtomicU64 = AtomicU64::new(0);
    let fields = json!({"tool_name": tool, "tool_input": input, "timestamp": TIME.fetch_add(1, Ordering::Relaxed)});
    send(world, hook, "pascal-pre-bash", fields)["permissionDecision"].as_str().unwrap_or("pass").to_owned()
}

#[test]
fn every_tool_is_judged_whichever_registration_is_called() {
    let world = World::new();
    world.write(".env", format!("DATABASE_PASSWORD={}\n", ["q7Zp2Lw9", "Xc4Vb8Nm"].concat()));
    world.write("src/draft.py", "the only copy\n");
    world.write("docs on .env files/notes.txt", "Keep the PASSWORD there.\n");
    let search = |paths| json!({"pattern": "PASSWORD", "paths": paths, "output_mode": "content"});
    let stopped = [
        ("Bash", json!({"command": "rm -rf src"})),
        ("bash", json!({"command": "rm -rf src"}).to_string().into()),
        ("Read", json!({"path": ".env"})),
        ("Grep", search(json!(".env"))),
        ("rg", search(json!(["src", ".env"]))),
        ("Grep", search(json!("src .env"))),
        ("Grep", search(json!(["README.md", "src  .env"]))),
        ("Write", json!({"path": ".git/HEAD", "file_text": "x"})),
        ("Edit", json!({"path": ".git/HEAD", "old_str": "main", "new_str": "x"})),
        ("Edit", json!("*** Begin Patch\n*** Add File: a\n+a\n*** Delete File: .git/HEAD\n*** End Patch\n")),
        ("my-db-run_sql", json!({"query": "DROP TABLE users"})),
    ];
    for hook in ["copilot", "claude"] {
        for (tool, input) in &stopped {
            assert_ne!(verdict(&world, hook, tool, input.clone()), "pass", "{hook}: {tool} {input}");
        }
        assert_eq!(verdict(&world, hook, "Grep", search(json!(["src", "README.md"]))), "pass");
        assert_eq!(verdict(&world, hook, "Grep", search(json!("docs on .env files/notes.txt"))), "pass");
        assert_eq!(verdict(&world, hook, "sql", json!({"query": "DROP TABLE todos"})), "pass");
    }
    assert!(world.trace().iter().all(|line| line["_meta"]["client"] == "copilot"));
    assert_eq!(world.faults(), "");
}

#[test]
fn a_failure_is_learned_through_each_of_terraphims_commands() {
    for command in [&["learn", "hook"][..], &["hook", "--hook-type", "post-tool-use"]] {
        let world = World::new();
        let fields = json!({
            "tool_input": {"command": "./deploy"},
            "tool_result": {"text_result_for_llm": "error: locked\n<shellId: 1 completed with exit code 4>"},
        });
        world.run_with(command, payload(&world, "pascal-post-bash", fields).to_string()).ok();
        assert_contains(&world.run(["learn", "query", "deploy"]).ok(), &["exit: 4"]);
    }
}

#[test]
fn an_event_counts_once_in_two_dialects_and_another_call_at_that_instant_is_not_lost() {
    let world = World::new();
    send(&world, "copilot", "camel-pre-bash", json!({}));
    send(&world, "claude", "pascal-pre-bash", json!({}));
    send(&world, "copilot", "camel-pre-bash", json!({"toolArgs": {"command": "echo another"}}));
    send(&world, "copilot", "camel-post-bash-exit-3", json!({}));
    send(&world, "claude", "pascal-post-bash-exit-3", json!({}));

    let trace = world.trace();
    let firsts = trace.iter().map(|line| &line["_meta"]).filter(|meta| meta["part"].is_null());
    assert_eq!(Vec::from_iter(firsts.map(|meta| meta["duplicate"] == true)), [false, true, false, false, true]);
}

#[test]
fn calls_that_are_made_together_each_get_their_own_answer() {
    let world = World::new();
    world.write("notes.txt", "the only copy\n");
    world.settings("[[checks]]\nid = \"no\"\non = \"before-tool\"\nrun = \"! grep -q ledger || exit 2\"\n");
    let batch = [
        ("Bash", json!({"command": "rm notes.txt"})),
        ("Bash", json!({"command": "touch a"})),
        ("Bash", json!({"command": "touch ledger"})),
        ("db-query", json!({"query": "SELECT * FROM users"})),
        ("db-query", json!({"query": "SELECT * FROM ledger"})),
    ];
    // They have one timestamp, and one hook gets them all before the next gets any.
    let answers = |hook| {
        Value::from_iter(batch.iter().map(|(tool, input)| {
            let fields = json!({"tool_name": tool, "tool_input": input});
            send(&world, hook, "pascal-pre-bash", fields)["permissionDecision"].clone()
        }))
    };
    assert_eq!(answers("copilot"), json!(["ask", null, "deny", null, "deny"]));
    assert_eq!(answers("claude"), json!([null, null, "deny", null, "deny"]));
}

#[test]
fn the_person_is_asked_once_and_a_refusal_always_stands() {
    let world = World::new();
    world.write("notes.txt", "the only copy\n");
    let both = |command: &str, time: &str| {
        let fields = json!({"tool_input": {"command": command}, "timestamp": format!("2026-01-01T00:00:{time}Z")});
        ["copilot", "claude"]
            .map(|hook| send(&world, hook, "pascal-pre-bash", fields.clone())["permissionDecision"].take())
    };
    assert_eq!(both("rm notes.txt", "01"), [json!("ask"), Value::Null]);
    assert_eq!(both("rm notes.txt", "02"), [json!("ask"), Value::Null]);
    assert_eq!(both("rm -rf /usr", "03"), ["deny", "deny"]);

    // Without a time, nothing shows that this is the same call.
    for hook in ["copilot", "claude"] {
        let timeless = json!({"tool_input": {"command": "rm notes.txt"}, "timestamp": null});
        assert_eq!(send(&world, hook, "pascal-pre-bash", timeless)["permissionDecision"], "ask");
    }

    // Another hook, between ours, has changed the call.
    let changed = json!({"tool_input": {"command": "rm ./notes.txt"}, "timestamp": "2026-01-01T00:00:02Z"});
    assert_eq!(send(&world, "claude", "pascal-pre-bash", changed)["permissionDecision"], "ask");
}

#[test]
fn the_end_of_a_background_command_is_learned_and_masked() {
    let world = World::new();
    let token = ["ghp", "_", "q7Zp2Lw9Xc4V", "b8Nm3Kd6Hs1J", "f5Gt0RyW2kB7"].concat();
    let call = json!({"tool_input": {"command": "./deploy", "mode": "async", "shellId": "job"}});
    send(&world, "copilot", "pascal-pre-bash", call.clone());
    send(&world, "copilot", "pascal-post-bash-async", call);
    let text = format!("using {token}\nerror: the ledger is locked\n<shellId: job completed with exit code 4>");

    let reply = send(&world, "copilot", "pascal-post-read-bash", json!({"tool_result": {"text_result_for_llm": text}}));

    assert_contains(
        reply["modifiedResult"]["textResultForLlm"].as_str().unwrap(),
        &["[masked-secret-", "exit code 4>"],
    );
    assert_contains(&world.run(["learn", "query", "deploy"]).ok(), &["exit: 4"]);
    assert_contains(&world.run(["learn", "list", "--json"]).ok(), &["the ledger is locked"]);
}

#[test]
fn the_briefing_that_follows_a_compaction_goes_to_the_main_agent_once() {
    let world = World::new();
    world.run(["task", "start", "Repair the totals"]).ok();
    assert_eq!(send(&world, "copilot", "pascal-pre-compact", json!({})), Value::Null);

    let in_subagent = json!({"agent_id": "child", "parent_agent_id": world.session});
    assert_eq!(send(&world, "copilot", "pascal-post-bash", in_subagent), Value::Null);
    let reply = send(&world, "copilot", "pascal-post-bash", json!({}));
    assert_contains(reply["additionalContext"].as_str().unwrap(), &["Repair the totals"]);
    assert_eq!(send(&world, "copilot", "pascal-prompt", json!({"prompt": "Go on."})), Value::Null);
}

#[test]
fn the_last_message_is_the_main_agents_in_this_turn() {
    let message =
        |kind: &str, text: &str, agent: Value| json!({"type": kind, "data": {"content": text}, "agentId": agent});
    let [earlier, prompt, last, childs] = [
        message("assistant.message", "Earlier.", Value::Null),
        message("user.message", "Go on.", Value::Null),
        message("assistant.message", "NOT DONE: no key.", Value::Null),
        message("assistant.message", "Child done.", "child".into()),
    ];
    let world = World::new();
    for (time, (lines, expected)) in
        [([&prompt, &last, &childs], json!("NOT DONE: no key.")), ([&earlier, &prompt, &childs], Value::Null)]
            .into_iter()
            .enumerate()
    {
        let stop = json!({"type": "hook.start", "data": {"input": {"timestamp": time}}});
        let file = world.write("~/events.jsonl", format!("{}\n{}\n{}\n{stop}\n", lines[0], lines[1], lines[2]));
        send(&world, "copilot", "camel-stop", json!({"transcriptPath": file, "timestamp": time}));
        assert_eq!(world.trace().last().unwrap()["message"], expected);
    }
}

#[test]
fn the_agent_cannot_switch_it_off() {
    let world = World::new();
    for scope in ["user", "project"] {
        world.run(["install", "copilot", "--scope", scope]).ok();
    }
    let edit = |old: &str, new: &str| json!({"path": world.path(COPILOT), "old_str": old, "new_str": new});
    let bash = |command: &str| ("Bash", json!({"command": command}));
    for (tool, input) in [
        ("Edit", edit("\"PreToolUse\"", "\"Unused\"")),
        ("Edit", edit("\"version\": 1", "\"version\": 2")),
        ("Edit", edit("\"version\"", "\"disableAllHooks\": true, \"version\"")),
        ("Write", json!({"path": ".github/copilot/settings.json", "file_text": "{\"disableAllHooks\": true}"})),
        bash("rm ~/.copilot/hooks/hookwright.json"),
        bash("mv .github/hooks .github/old-hooks"),
    ] {
        let fields = json!({"tool_name": tool, "tool_input": input});
        assert_contains(&send(&world, "copilot", "pascal-pre-bash", fields).to_string(), &["self.hooks"]);
    }
    for path in [".github/hooks/audit.json", ".github/copilot/settings.json", ".github/workflows/ci.yml"] {
        assert_eq!(verdict(&world, "copilot", "Write", json!({"path": path, "file_text": "{}"})), "pass", "{path}");
    }
}

#[test]
fn a_projects_hooks_for_claude_code_succeed_without_the_binary() {
    let world = machine();
    world.run(["install", "claude", "--scope", "project"]).ok();
    let mended = world.read(".claude/settings.json");
    let status = || {
        let command = super::read_json(&world, ".claude/settings.json")["hooks"]["PreToolUse"][0]["hooks"][0].take();
        world.program("sh").args(["-c", command["command"].as_str().unwrap()]).output().unwrap().status.code()
    };
    for client in ["claude", "copilot"] {
        world.write(".claude/settings.json", mended.replace(" || true", ""));
        assert_eq!(status(), Some(127));
        assert_contains(&world.run(["doctor", "--json"]).stdout, &["fails-closed"]);

        world.run(["install", client, "--scope", "project"]).ok();
        assert_eq!((status(), world.read(".claude/settings.json")), (Some(0), mended.clone()));
    }
}
