//! Cursor. No payload here was recorded: each is built in the shape that its documentation gives.

use serde_json::{Value, json};

use super::{CURSOR, edit_json, machine, read_json};
use crate::common::{World, assert_contains};

const EMAIL: &str = "someone@mail.example";

/// A world whose hooks start where Cursor starts the user's.
fn world() -> World {
    let mut world = World::new();
    world.write("~/.cursor/argv.json", "{}");
    world.cwd = world.path("~/.cursor");
    world
}

fn send(world: &World, hook: &str, event: &str, fields: Value) -> Value {
    let mut payload = json!({
        "conversation_id": world.session, "generation_id": "g1", "model": "any", "hook_event_name": event,
        "cursor_version": "3.0.0", "workspace_roots": [world.project], "user_email": EMAIL, "transcript_path": null,
    });
    fields.as_object().unwrap().iter().for_each(|(key, value)| payload[key] = value.clone());
    world.hook(hook, payload.to_string()).0
}

fn tool(id: &str, name: &str, input: Value) -> Value {
    json!({"tool_use_id": id, "tool_name": name, "tool_input": input})
}

fn shell(id: &str, command: &str) -> Value {
    tool(id, "Shell", json!({"command": command}))
}

fn ended(mut call: Value, code: i32, output: &str) -> Value {
    call["tool_output"] = json!({"exitCode": code, "stdout": output}).to_string().into();
    call
}

/// The output of a subcommand in the project.
fn run(world: &mut World, args: &[&str]) -> String {
    let cwd = std::mem::replace(&mut world.cwd, world.project.clone());
    let output = world.run(args).ok();
    world.cwd = cwd;
    output
}

fn trace(world: &mut World) -> String {
    let file = run(world, &["trace", "path"]);
    world.read(file.trim_end())
}

fn keys(reply: &Value) -> Vec<&str> {
    reply.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn every_tool_is_judged_whichever_registration_is_called() {
    let mut world = world();
    world.write(".env", format!("DATABASE_PASSWORD={}\n", ["q7Zp2Lw9", "Xc4Vb8Nm"].concat()));
    world.write("src/draft.py", "the only copy\n");
    let stopped = [
        ("Shell", json!({"command": "rm -rf src"})),
        ("Shell", json!({"command": "rm draft.py", "working_directory": world.path("src")})),
        ("Shell", json!({"command": "rm draft.py", "cwd": "src"})),
        ("Read", json!({"file_path": ".env"})),
        ("Grep", json!({"pattern": "PASSWORD", "path": ".env"})),
        ("Write", json!({"file_path": ".git/HEAD", "content": "x"})),
        ("Write", json!({"path": ".git/HEAD", "old_string": "main", "new_string": "x"})),
        ("Delete", json!({"file_path": ".git/HEAD"})),
        ("MCP:query", json!({"sql": "DROP TABLE users"}).to_string().into()),
    ];
    for (hook, event) in [("cursor", "preToolUse"), ("claude", "preToolUse"), ("claude", "PreToolUse")] {
        for (at, (name, input)) in stopped.iter().enumerate() {
            let reply = send(&world, hook, event, tool(&format!("{hook} {event} {at}"), name, input.clone()));
            assert_eq!(reply["permission"], "deny", "{hook}: {name} {input}");
            assert_eq!(keys(&reply), ["permission", "user_message", "agent_message"]);
        }
        assert_eq!(send(&world, hook, event, shell("quiet", "rm -f absent.py")), Value::Null);
    }
    let trace = trace(&mut world);
    assert!(
        trace.contains(r#""client":"cursor""#) && !trace.contains(r#""client":"claude""#) && !trace.contains(EMAIL)
    );
    assert_eq!(world.faults(), "");
}

#[test]
fn only_the_event_for_the_shell_can_ask() {
    let world = world();
    world.write("notes.txt", "the only copy\n");
    let refused = send(&world, "cursor", "preToolUse", shell("1", "rm notes.txt"));
    assert_eq!(refused["permission"], "deny");
    assert_contains(refused["agent_message"].as_str().unwrap(), &["hookwright allow "]);
    let fields = json!({"command": "rm notes.txt", "cwd": "", "sandbox": false});
    assert_eq!(send(&world, "cursor", "beforeShellExecution", fields)["permission"], "ask");
}

#[test]
fn a_failure_counts_once_and_its_hint_comes_after_the_next_try() {
    let mut world = world();
    let failure = |id| ended(shell(id, "frobnicate --all"), 127, "bash: frobnicate: command not found");
    for (hook, event) in [("cursor", "postToolUse"), ("claude", "PostToolUse")] {
        send(&world, hook, event, failure("1"));
    }
    let trace = trace(&mut world);
    assert_eq!(trace.lines().filter(|line| line.contains(r#""duplicate":true"#)).count(), 1, "{trace}");
    assert_contains(&run(&mut world, &["learn", "query", "frobnicate"]), &["exit: 127"]);

    world.session = "run-2".into();
    assert_eq!(send(&world, "cursor", "preToolUse", shell("2", "frobnicate --all")), Value::Null);
    let reply = send(&world, "cursor", "postToolUse", failure("2"));
    assert_eq!(keys(&reply), ["additional_context"]);
    assert_contains(reply["additional_context"].as_str().unwrap(), &["LEARNED: "]);
}

#[test]
fn a_rewrite_keeps_the_other_arguments_and_grants_nothing() {
    let mut world = world();
    let words = "learn correction --original mkdir --corrected touch --correction-type tool-preference --apply";
    run(&mut world, &words.split(' ').collect::<Vec<_>>());
    let call = tool("1", "Shell", json!({"command": "mkdir made", "working_directory": "src"}));
    let expected = json!({"updated_input": {"command": "touch made", "working_directory": "src"}});
    assert_eq!(send(&world, "cursor", "preToolUse", call), expected);
}

#[test]
fn a_deleted_file_comes_back_and_red_tests_send_the_agent_back() {
    let mut world = world();
    world.settings("[stop]\ntest = \"false\"\n");
    let file = world.write("notes.txt", "the only copy\n");
    send(&world, "cursor", "beforeSubmitPrompt", json!({"prompt": "Tidy up."}));
    let call = tool("1", "Delete", json!({"file_path": file}));
    assert_eq!(send(&world, "cursor", "preToolUse", call.clone()), Value::Null);
    std::fs::remove_file(file).unwrap();
    let told = send(&world, "cursor", "postToolUse", call);
    assert_contains(told["additional_context"].as_str().unwrap(), &["notes.txt", "hookwright undo"]);

    let stop = |status, count| send(&world, "cursor", "stop", json!({"status": status, "loop_count": count}));
    assert_eq!(stop("aborted", 0), Value::Null);
    let first = stop("completed", 0);
    assert_eq!(keys(&first), ["followup_message"]);
    send(&world, "cursor", "beforeSubmitPrompt", json!({"prompt": first["followup_message"]}));
    assert_contains(&stop("completed", 1).to_string(), &["check 2 of 5"]);

    run(&mut world, &["undo", "--turn"]);
    assert_eq!(world.read("notes.txt"), "the only copy\n");
}

#[test]
fn a_hint_for_a_prompt_waits_for_the_next_tool() {
    let world = world();
    world.settings("[[checks]]\nid = \"note\"\non = \"prompt\"\nrun = \"echo Mind the ledger.\"\n");
    assert_eq!(send(&world, "cursor", "beforeSubmitPrompt", json!({"prompt": "Go."})), Value::Null);
    let after = |id| send(&world, "cursor", "postToolUse", ended(shell(id, "ls"), 0, ""));
    assert_contains(&after("1").to_string(), &["Mind the ledger."]);
    assert_eq!(after("2"), Value::Null);
}

#[test]
fn the_model_passes_on_a_notice_at_the_start() {
    let world = world();
    world.settings("mode = ");
    let reply = send(&world, "cursor", "sessionStart", json!({"session_id": world.session}));
    assert_eq!(keys(&reply), ["additional_context"]);
    assert_contains(&reply.to_string(), &["Tell the user: hookwright is ignoring a settings file"]);
}

#[test]
fn every_root_of_the_workspace_may_be_written() {
    let world = world();
    let write = |id, name: &str| {
        let mut call = tool(id, "Write", json!({"file_path": world.path(name), "content": "x"}));
        call["workspace_roots"] = json!([world.project, world.path("~/lib")]);
        send(&world, "cursor", "preToolUse", call)["permission"].take()
    };
    assert_eq!([write("1", "~/lib/a"), write("2", "~/other/a")], [Value::Null, "deny".into()]);
}

#[test]
fn other_hooks_are_kept_and_ours_are_watched() {
    let world = machine();
    let theirs = json!({"version": 1, "hooks": {"preToolUse": [{"command": "./audit.sh", "matcher": "Shell"}]}});
    world.write(CURSOR, format!("{theirs:#}\n"));
    world.run(["install", "cursor"]).ok();
    assert_contains(&world.run(["install", "cursor"]).ok(), &["already registered"]);
    let handlers = read_json(&world, CURSOR)["hooks"]["preToolUse"].take();
    let ours = json!({"command": format!("{} hook cursor", world.binary.display()), "timeout": 30});
    assert_eq!(handlers, json!([theirs["hooks"]["preToolUse"][0], ours]));

    let write = |id, content: &Value| {
        let input = json!({"file_path": world.path(CURSOR), "content": content.to_string()});
        send(&world, "cursor", "preToolUse", tool(id, "Write", input)).to_string()
    };
    assert_contains(&write("1", &theirs), &["self.hooks"]);
    edit_json(&world, CURSOR, |settings| settings["hooks"]["afterFileEdit"] = json!([{"command": "./format.sh"}]));
    assert_eq!(write("2", &read_json(&world, CURSOR)), "null");

    world.run(["uninstall", "cursor"]).ok();
    let mut left = theirs;
    left["hooks"]["afterFileEdit"] = json!([{"command": "./format.sh"}]);
    assert_eq!(read_json(&world, CURSOR), left);
}

#[test]
fn a_file_that_a_teammate_committed_goes_with_its_last_hook_and_keeps_its_version_until_then() {
    for others in [false, true] {
        let world = machine();
        world.run(["install", "cursor", "--scope", "project"]).ok();
        std::fs::remove_dir_all(world.path("~/.local/share/hookwright")).unwrap();
        if others {
            edit_json(&world, ".cursor/hooks.json", |it| it["hooks"]["afterFileEdit"] = json!([{"command": "a"}]));
        }
        world.run(["uninstall", "cursor", "--scope", "project"]).ok();
        assert_eq!(world.path(".cursor/hooks.json").exists(), others);
        assert!(!others || read_json(&world, ".cursor/hooks.json")["version"] == 1);
    }
}
