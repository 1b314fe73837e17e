use std::fs;

use serde_json::{Value, json};

use crate::common::{World, assert_contains, fixture};

#[test]
fn every_recorded_payload_is_understood_and_traced() {
    let mut world = World::new();
    let payloads = fs::read_dir(fixture("claude")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for file in payloads.filter(|file| file.extension().unwrap() == "json") {
        let text = fs::read_to_string(&file).unwrap().replace("/home/dev", world.home.to_str().unwrap());
        let mut payload: Value = serde_json::from_str(&text).unwrap();
        world.session = file.file_stem().unwrap().to_str().unwrap().to_owned();
        payload["session_id"] = world.session.as_str().into();
        let reply = world.hook("claude", payload.to_string());
        assert_eq!(reply.decision(), "pass", "{}", world.session);
        assert_eq!(world.trace()[0]["_meta"]["event"], payload["hook_event_name"]);
        count += 1;
    }
    assert!(count > 50);
    assert_eq!(world.faults(), "");
}

#[test]
fn bad_input_gets_no_reply_and_is_noted() {
    for (payload, noted) in [("", "empty"), ("{broken", "not JSON"), ("[1]", "names no event"), ("\0\u{1}", "not JSON")]
    {
        let world = World::bare();
        assert!(world.hook("claude", payload).is_silent());
        assert_contains(&world.faults(), &[noted]);
    }
}

#[test]
fn bad_arguments_never_give_the_status_that_blocks() {
    let world = World::bare();
    let payload = world.payload("SessionEnd", json!({})).to_string();
    for args in [&["hook"][..], &["hook", "nobody"], &["hook", "--what"], &["hook", "claude", "--what"]] {
        assert_eq!(world.run_with(args, &payload).ok(), "");
    }
    assert_contains(&world.faults(), &["needs the name", "unknown client `nobody`", "unknown argument `--what`"]);
}

#[test]
fn a_payload_past_the_limit_is_asked_about_before_a_tool_and_clipped_after() {
    let world = World::new();
    let huge = "x".repeat(65 << 20);
    let send = |event, fields| world.hook("claude", world.payload(event, fields).to_string().replace("HUGE", &huge));
    let before = send("PreToolUse", json!({"tool_name": "Write", "tool_input": {"content": "HUGE", "file_path": "a"}}));
    assert_eq!(before.decision(), "ask");
    assert_contains(&before.text(), &["CONFIRM: ", "64 MiB"]);
    let call = json!({"tool_response": {"stdout": "HUGE"}, "tool_name": "Bash", "tool_input": {"command": "yes"}});
    assert!(send("PostToolUse", call).is_silent());
    assert_eq!(world.trace()[1]["command"], "yes");
}

#[test]
fn a_run_id_cannot_leave_the_trace_folder() {
    let mut world = World::new();
    world.set_env("RALPH_RUN_ID", "../../../../../escaped");
    world.bash("ls");
    assert_eq!(world.trace().len(), 1);
    assert_eq!(world.sh("find ~/.. -name '*escaped*' -not -path '*/state/hookwright/*/*'"), "");
}

#[test]
fn values_nested_too_deeply_are_dropped_and_the_rest_is_judged() {
    let world = World::new();
    let command = format!("echo '\"{}'; git reset --hard", "[".repeat(200));
    let call = json!({"tool_name": "Bash", "tool_input": {"a": "DEEP", "command": command, "z": "DEEP"}});
    for depth in [64, 100_000] {
        let deep = format!("{}1{}", r#"[{"]\"}":"#.repeat(depth), "}]".repeat(depth));
        let payload = world.payload("PreToolUse", call.clone()).to_string().replace("\"DEEP\"", &deep);
        assert_contains(&world.hook("claude", payload).text(), &["BLOCKED: ", "git.discard-all"]);
    }
    assert_eq!(world.faults(), "");
}

#[test]
fn a_misspelt_check_gets_a_suggestion_from_the_run() {
    let world = World::new();
    world.bash("ls");
    for typed in ["pre-saftey", "safe"] {
        assert_contains(&world.run(["trace", "--check", typed]).ok(), &["Nothing matches", "`--check pre-safety`?"]);
    }
    for typed in ["pre-safety", "post-lint-chek"] {
        assert!(!world.run(["trace", "--check", typed, "--decision", "deny"]).ok().contains("Did you mean"));
    }
}
