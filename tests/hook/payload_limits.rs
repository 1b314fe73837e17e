//! Payloads that are too large or too deeply nested to be read whole.

use hookwright::clients::{self, Client};
use serde_json::{Value, json};

use crate::common::{World, assert_contains};

/// `payload`, with the string `HUGE` made larger than the limit.
fn huge(payload: Value) -> String {
    payload.to_string().replace("HUGE", &"x".repeat(65 << 20))
}

/// `payload`, with the string `DEEP` replaced by this many pairs of a list and an object.
fn deep(payload: &Value, pairs: usize) -> String {
    let nested = format!("{}1{}", r#"[{"]\"}":"#.repeat(pairs), "}]".repeat(pairs));
    payload.to_string().replace("\"DEEP\"", &nested)
}

/// What `client` sends before a shell command, with one more field in front of the command.
fn before_command(world: &World, client: &Client, command: &str, extra: &str) -> Value {
    let payload = (client.probe.payload)(command, &world.project).to_string();
    serde_json::from_str(&payload.replace("{\"command\"", &format!("{{\"extra\":\"{extra}\",\"command\""))).unwrap()
}

/// The reason for stopping the call, from the place in the reply where `client` looks for it.
fn reason(world: &World, client: &Client, payload: String) -> String {
    let reply = world.hook(client.name, payload).0;
    reply.pointer(client.probe.reason).and_then(Value::as_str).unwrap_or_default().to_owned()
}

#[test]
fn every_client_is_stopped_before_a_tool_and_told_the_limit() {
    let world = World::new();
    for client in clients::ALL {
        let label = if matches!(client.name, "claude" | "copilot") { "CONFIRM: " } else { "BLOCKED: " };
        let too_large = huge(before_command(&world, client, "git reset --hard", "HUGE"));
        assert_contains(&reason(&world, client, too_large), &[label, "limit.payload", "64 MiB"]);
        let too_deep = deep(&before_command(&world, client, "ls", "DEEP"), 64);
        assert_contains(&reason(&world, client, too_deep), &[label, "limit.payload", "127 levels"]);
    }
}

#[test]
fn the_limit_on_depth_is_the_one_that_is_named() {
    let world = World::new();
    let payload = world.payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}, "a": "A"}));
    let nested = |levels: usize| {
        payload.to_string().replace("\"A\"", &format!("{}{}", "[".repeat(levels - 1), "]".repeat(levels - 1)))
    };
    assert!(world.hook("claude", nested(127)).is_silent());
    assert_eq!(world.faults(), "");
    assert_eq!(world.hook("claude", nested(128)).decision(), "ask");
}

#[test]
fn the_part_that_can_be_read_is_judged_even_with_the_limit_rule_off() {
    let world = World::new();
    world.settings("[rules]\n\"limit.payload\" = \"off\"\n");
    let command = format!("echo '\"{}'; git reset --hard", "[".repeat(200));
    for client in clients::ALL {
        for pairs in [64, 100_000] {
            let payload = deep(&before_command(&world, client, &command, "DEEP"), pairs);
            assert_contains(&reason(&world, client, payload), &["BLOCKED: ", "git.discard-all"]);
        }
    }
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command, "description": "HUGE"}});
    assert_eq!(world.hook("claude", huge(world.payload("PreToolUse", call))).decision(), "deny");
}

#[test]
fn a_payload_whose_event_is_named_too_late_is_asked_about() {
    let world = World::new();
    let payload = json!({"tool_input": {"content": "HUGE"}, "tool_name": "Write", "hook_event_name": "PreToolUse"});
    let reply = world.hook("claude", huge(payload));
    assert_eq!(reply.decision(), "ask");
    assert_eq!(reply.0["hookSpecificOutput"]["hookEventName"], "PreToolUse");
}

#[test]
fn any_other_event_goes_on_and_the_limit_is_noted() {
    let world = World::new();
    let after = |response| json!({"tool_name": "Bash", "tool_input": {"command": "yes"}, "tool_response": response});
    assert!(world.hook("claude", huge(world.payload("PostToolUse", after(json!({"stdout": "HUGE"}))))).is_silent());
    assert_eq!(world.trace()[0]["command"], "yes");
    for (event, fields) in [("PostToolUse", after(json!("DEEP"))), ("Stop", json!({"a": "DEEP"}))] {
        assert!(world.hook("claude", deep(&world.payload(event, fields), 64)).is_silent(), "{event}");
    }
    assert_contains(&world.faults(), &["64 MiB", "127 levels"]);
}

#[test]
fn a_byte_order_mark_does_not_hide_a_command() {
    let world = World::new();
    let payload =
        world.payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}));
    assert_eq!(world.hook("claude", format!("\u{FEFF}{payload}")).decision(), "deny");
}
