//! Every recorded payload of opencode, Codex, Gemini CLI and Copilot CLI, and the replies that each client accepts.

use std::fs;
use std::path::Path;

use hookwright::check::Decision;
use hookwright::clients;
use hookwright::model::{Action, Change, Event, Kind, Verdict};
use serde_json::{Value, json};

use crate::common::{World, fixture};

const PROJECT: &str = "/home/dev/project";

const CODEX: &[(&str, &str)] = &[
    ("permission-request", "waits: permission_prompt"),
    ("post-compact", "Other"),
    ("post-tool-use-apply-patch", r#"write new.txt "hello\n", a.txt "one\n" to "two\n": Exit(0)"#),
    ("post-tool-use-bash", "`echo hello`: Unknown"),
    ("post-tool-use-bash-code-mode-exit-3", "`echo out; echo err >&2; exit 3`: Unknown"),
    ("post-tool-use-bash-exit-1-silent", "`false`: Unknown"),
    ("post-tool-use-bash-exit-3", "`echo out; echo err >&2; exit 3`: Unknown"),
    ("post-tool-use-bash-workdir", "`pwd` in sub: Unknown"),
    ("pre-compact", r#"BeforeCompact { trigger: "auto" }"#),
    ("pre-tool-use-apply-patch", r#"write new.txt "hello\n", a.txt "one\n" to "two\n""#),
    ("pre-tool-use-bash", "`echo hello`"),
    ("pre-tool-use-bash-code-mode", "`echo out; echo err >&2; exit 3`"),
    ("pre-tool-use-bash-workdir", "`pwd` in sub"),
    ("session-end", "SessionEnd"),
    ("session-start", "SessionStart(Fresh)"),
    ("session-start-compact", "SessionStart(Compact)"),
    ("stop", "Stop"),
    ("stop-continued", "Stop"),
    ("user-prompt-submit", r#"Prompt("Run the scripted task.")"#),
];

const GEMINI: &[(&str, &str)] = &[
    ("after-agent", "Stop"),
    ("after-agent-continued", "Stop"),
    ("after-agent-continued-with-tool-call", "Stop"),
    ("after-tool-read-file", "read a.txt: Exit(0)"),
    ("after-tool-read-file-error", "read absent.txt: ToolError"),
    ("after-tool-replace", r#"a.txt "one" to "two": Exit(0)"#),
    ("after-tool-shell", "`echo hello`: Exit(0)"),
    ("after-tool-shell-dir-path", "`pwd` in sub: Exit(0)"),
    ("after-tool-shell-exit-3", "`echo out; echo err >&2; exit 3`: Exit(3)"),
    ("after-tool-write-file", r#"write a.txt "one\n": Exit(0)"#),
    ("before-agent", r#"Prompt("Run the scripted task.")"#),
    ("before-agent-continued", r#"Prompt("GATE: tests fail, keep going")"#),
    ("before-tool-read-file", "read a.txt"),
    ("before-tool-replace", r#"a.txt "one" to "two""#),
    ("before-tool-shell", "`echo hello`"),
    ("before-tool-shell-dir-path", "`pwd` in sub"),
    ("before-tool-write-file", r#"write a.txt "one\n""#),
    ("notification", "waits: permission_prompt"),
    ("pre-compress", "Other"),
    ("session-end", "SessionEnd"),
    ("session-start", "SessionStart(Fresh)"),
];

/// The other `camel-` payloads are tested against their `pascal-` twins.
const COPILOT: &[(&str, &str)] = &[
    ("camel-permission-request", "Other"),
    ("notification-permission", "waits: permission_prompt"),
    ("notification-shell-completed", "3 has ended: Exit(4)"),
    ("pascal-failure-edit", r#"a.txt "absent" to "two": ToolError"#),
    ("pascal-failure-view", "read absent: ToolError"),
    ("pascal-post-apply-patch", r#"write new.txt "hello\n": Exit(0)"#),
    ("pascal-post-bash", "`echo hello`: Exit(0)"),
    ("pascal-post-bash-async", "`sleep 3; echo late; exit 4`: Background"),
    ("pascal-post-bash-exit-3", "`echo out; echo err >&2; exit 3`: Exit(3)"),
    ("pascal-post-bash-huge-output", "`seq 20000; exit 5`: Exit(5)"),
    ("pascal-post-create", r#"write new.txt "hello\n": Exit(0)"#),
    ("pascal-post-edit", r#"a.txt "one" to "two": Exit(0)"#),
    ("pascal-post-read-bash", "job has ended: Exit(4)"),
    ("pascal-pre-apply-patch", r#"write new.txt "hello\n""#),
    ("pascal-pre-bash", "`echo hello`"),
    ("pascal-pre-bash-in-subagent", "`echo in-subagent`"),
    ("pascal-pre-compact", r#"BeforeCompact { trigger: "auto" }"#),
    ("pascal-pre-create", r#"write new.txt "hello\n""#),
    ("pascal-pre-edit", r#"a.txt "one" to "two""#),
    ("pascal-pre-grep", "search for two"),
    ("pascal-pre-view", "read a.txt"),
    ("pascal-prompt", r#"Prompt("Run the scripted task.")"#),
    ("pascal-prompt-after-blocked-stop", r#"Prompt("GATE: tests fail, keep going")"#),
    ("pascal-prompt-subagent", "Other"),
    ("pascal-session-end", "SessionEnd"),
    ("pascal-session-start", "SessionStart(Fresh)"),
    ("pascal-stop", "Stop"),
    ("pascal-stop-continued", "Stop"),
    ("pascal-stop-subagent", "Other"),
    ("pascal-subagent-stop", "a subagent stops: Subagent done."),
];

const OPENCODE: &[(&str, &str)] = &[
    ("after-apply-patch", r#"write new.txt "hello\n", a.txt "one\n" to "two\n": Exit(0)"#),
    ("after-bash", "`echo hello`: Exit(0)"),
    ("after-bash-aborted", "`sleep 30`: Interrupted"),
    ("after-bash-exit-3", "`echo out; echo err >&2; exit 3`: Exit(3)"),
    ("after-bash-timeout", "`sleep 5`: Interrupted"),
    ("after-bash-workdir", "`pwd` in sub: Exit(0)"),
    ("after-edit", r#"a.txt "one" to "two": Exit(0)"#),
    ("after-read", "read a.txt: Exit(0)"),
    ("after-task", "task: Exit(0)"),
    ("after-write", r#"write a.txt "one\n": Exit(0)"#),
    ("before-apply-patch", r#"write new.txt "hello\n", a.txt "one\n" to "two\n""#),
    ("before-bash", "`echo hello`"),
    ("before-bash-workdir", "`pwd` in sub"),
    ("before-edit", r#"a.txt "one" to "two""#),
    ("before-read", "read a.txt"),
    ("before-task", "task"),
    ("before-write", r#"write a.txt "one\n""#),
    ("chat-message", r#"Prompt("Run the scripted task.")"#),
    ("event-file-edited", "Other"),
    ("event-permission-asked", "waits: permission_prompt"),
    ("event-session-compacted", "Other"),
    ("event-session-created", "Other"),
    ("event-session-created-child", "Other"),
    ("event-session-error-aborted", "Other"),
    ("event-session-idle", "Other"),
    ("event-step-finish-stop", "Stop"),
    ("event-step-finish-tool-calls", "Other"),
    ("event-tool-denied", "`touch denied`: ToolError"),
    ("event-tool-error", r#"a.txt "absent" to "x": ToolError"#),
    ("session-compacting", r#"BeforeCompact { trigger: "auto" }"#),
    ("shell-env", "Other"),
    ("text-complete", "Other"),
];

const RECORDED: [(&str, &[(&str, &str)]); 4] =
    [("codex", CODEX), ("copilot", COPILOT), ("gemini", GEMINI), ("opencode", OPENCODE)];

pub fn recorded(client: &str, name: &str) -> Value {
    let text = fs::read_to_string(fixture(&format!("{client}/{name}.json"))).unwrap();
    let payload = serde_json::from_str(&text).unwrap();
    if client == "opencode" { as_the_plugin_sends(name, payload) } else { payload }
}

/// The files hold a hook's two arguments, or an event.
fn as_the_plugin_sends(name: &str, recorded: Value) -> Value {
    let (hook, input) = match name.split('-').next().unwrap() {
        "event" => (recorded["type"].as_str().unwrap(), &recorded["properties"]),
        "before" => ("tool.execute.before", &recorded["input"]),
        "after" => ("tool.execute.after", &recorded["input"]),
        "chat" => ("chat.message", &recorded["input"]),
        "session" => ("experimental.session.compacting", &recorded["input"]),
        _ => (name, &recorded["input"]),
    };
    json!({"hook": hook, "directory": PROJECT, "root": input["sessionID"], "input": input, "output": recorded["output"]})
}

fn read(client: &str, payload: Value) -> Event {
    clients::named(client).unwrap().read(payload).unwrap()
}

fn reply(client: &str, name: &str, decision: &Decision) -> Value {
    clients::named(client).unwrap().reply(&read(client, recorded(client, name)), decision).unwrap_or_default()
}

fn describe(event: &Event) -> String {
    let show = |path: &Path| path.strip_prefix(PROJECT).unwrap().display().to_string();
    let Some(call) = event.call() else {
        return match &event.kind {
            Kind::Stop { subagent: false, .. } => "Stop".into(),
            Kind::Stop { message, .. } => format!("a subagent stops: {message}"),
            Kind::BackgroundDone { call_id, outcome } => {
                format!("{} has ended: {:?}", call_id.rsplit('/').next().unwrap(), outcome.status)
            }
            Kind::Waiting { why, .. } => format!("waits: {why}"),
            other => format!("{other:?}"),
        };
    };
    let action = match &call.action {
        Action::Shell { command, .. } => {
            format!("`{command}` in {}", show(event.command_dir())).trim_end_matches(" in ").into()
        }
        Action::Search { pattern, .. } => format!("search for {pattern}"),
        Action::Read { path } => format!("read {}", show(path)),
        Action::Edit(edits) => Vec::from_iter(edits.iter().map(|edit| match &edit.change {
            Change::Write { content } => format!("write {} {content:?}", show(&edit.path)),
            Change::Replace { old, new, .. } => format!("{} {old:?} to {new:?}", show(&edit.path)),
            other => format!("{other:?}"),
        }))
        .join(", "),
        _ => call.tool.clone(),
    };
    event.outcome().map_or(action.clone(), |outcome| format!("{action}: {:?}", outcome.status))
}

#[test]
fn every_recorded_payload_is_understood() {
    for (client, expected) in RECORDED {
        let files = fs::read_dir(fixture(client)).unwrap().map(|entry| entry.unwrap().file_name());
        let is_apart = |name: &str| name.starts_with("transcript") || twin_of(name).is_some();
        assert_eq!(files.filter(|name| !is_apart(&name.to_string_lossy())).count(), expected.len());
        for (name, description) in expected {
            assert_eq!(describe(&read(client, recorded(client, name))), *description, "{client}/{name}");
        }
    }
}

/// The name of the recording of the same event in Copilot's other dialect.
fn twin_of(file: &str) -> Option<String> {
    let twin = format!("pascal-{}", file.strip_prefix("camel-")?.strip_suffix(".json")?);
    fixture(&format!("copilot/{twin}.json")).exists().then_some(twin)
}

#[test]
fn copilots_two_dialects_give_one_event() {
    let files =
        fs::read_dir(fixture("copilot")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let twins: Vec<_> = files.filter_map(|file| twin_of(&file)).collect();
    assert_eq!(twins.len(), 25);
    for twin in twins {
        let [camel, pascal] = [twin.replace("pascal-", "camel-"), twin.clone()].map(|name| {
            let event = read("copilot", recorded("copilot", &name));
            (describe(&event), event.name, event.session_id, event.agent_id, event.identity.unwrap())
        });
        assert_eq!(camel, pascal, "{twin}");
    }
    let [parent, child] =
        ["pre-bash", "pre-bash-in-subagent"].map(|name| recorded("copilot", &format!("pascal-{name}")));
    assert_eq!(read("copilot", child).session_id, parent["session_id"]);
}

#[test]
fn each_payload_that_reaches_the_hook_for_claude_code_is_given_to_its_sender() {
    let sender = |called, payload: &Value| clients::sender(clients::named(called).unwrap(), payload).name;
    for client in ["claude", "copilot"] {
        for file in fs::read_dir(fixture(client)).unwrap().map(|entry| entry.unwrap().path()) {
            if file.extension().is_some_and(|extension| extension == "json") {
                let mut payload: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
                assert_eq!(sender("claude", &payload), client, "{}", file.display());
                if payload.get("tool_use_id").is_some() {
                    payload["timestamp"] = "2026-01-01T00:00:00Z".into();
                    assert_eq!(sender("claude", &payload), "claude", "{}", file.display());
                }
            }
        }
    }
    assert_eq!(sender("gemini", &recorded("gemini", "before-tool-shell")), "gemini");
}

#[test]
fn every_recorded_payload_goes_through_without_a_refusal_or_a_fault() {
    for (client, expected) in RECORDED {
        let world = World::new();
        for (name, _) in expected {
            let payload = recorded(client, name).to_string().replace("/home/dev", world.home.to_str().unwrap());
            let reply = world.hook(client, payload).0.to_string();
            assert!(!reply.contains("BLOCKED"), "{client}/{name}: {reply}");
        }
        assert_eq!(world.faults(), "");
    }
}

#[test]
fn a_failed_commands_output_comes_without_the_clients_framing() {
    let failed = [
        ("codex", "post-tool-use-bash-exit-3"),
        ("copilot", "pascal-post-bash-exit-3"),
        ("gemini", "after-tool-shell-exit-3"),
        ("opencode", "after-bash-exit-3"),
    ];
    for (client, name) in failed {
        assert_eq!(read(client, recorded(client, name)).outcome().unwrap().output.trim_end(), "out\nerr", "{client}");
    }
}

#[test]
fn codex_exit_codes_come_from_the_transcript() {
    let world = World::bare();
    let lines = ["transcript-line-exit-3", "transcript-line-code-mode-exit-3"].map(|name| recorded("codex", name));
    let mut quoting = lines[0].clone();
    quoting["payload"]["item"] =
        json!({"id": "call_9", "exit_code": 0, "call": "call_3", "output": "x".repeat(100_000)});
    let transcript = world.write("~/rollout.jsonl", format!("{}\n{}\n{quoting}\n{{\"torn", lines[0], lines[1]));
    for (name, status) in [("exit-3", "Exit(3)"), ("code-mode-exit-3", "Exit(3)"), ("exit-1-silent", "Unknown")] {
        let mut payload = recorded("codex", &format!("post-tool-use-bash-{name}"));
        payload["transcript_path"] = json!(transcript);
        assert_eq!(format!("{:?}", read("codex", payload).outcome().unwrap().status), status, "{name}");
    }
}

#[test]
fn a_codex_command_run_elsewhere_still_belongs_to_the_sessions_project() {
    let world = World::new();
    let transcript =
        world.write("~/rollout.jsonl", json!({"type": "session_meta", "payload": {"cwd": world.project}}).to_string());
    let fields =
        json!({"cwd": world.root, "transcript_path": transcript, "tool_name": "Bash", "tool_input": {"command": "ls"}});
    world.hook("codex", world.payload("PreToolUse", fields).to_string());
    assert_eq!(world.trace()[0]["_meta"]["project"], json!(world.project));
}

#[test]
fn gemini_is_briefed_again_at_the_prompt_that_follows_a_compression() {
    let world = World::new();
    world.run(["task", "start", "Repair the totals"]).ok();
    let send = |event, fields| world.hook("gemini", world.payload(event, fields).to_string()).text();
    assert_eq!(send("PreCompress", json!({"trigger": "manual"})), "");
    assert!(send("BeforeAgent", json!({"prompt": "Go on."})).contains("Repair the totals"));
}

#[test]
fn words_that_are_not_the_users_are_not_a_prompt() {
    let mut briefed = recorded("gemini", "before-agent");
    briefed["prompt"] = "<hook_context>Use a instead of b</hook_context>\n\nGo on.".into();
    assert_eq!(describe(&read("gemini", briefed)), r#"Prompt("Go on.")"#);

    let mut sent_back = recorded("gemini", "before-agent-continued");
    sent_back["prompt"] = "BLOCKED: the tests fail".into();
    let (mut synthetic, mut subagent) = (recorded("opencode", "chat-message"), recorded("opencode", "chat-message"));
    synthetic["output"]["parts"][0]["synthetic"] = true.into();
    subagent["root"] = "ses_parent".into();
    assert_eq!(read("opencode", subagent.clone()).session_id, "ses_parent");
    let mut continued = recorded("copilot", "pascal-prompt-after-blocked-stop");
    continued["prompt"] = sent_back["prompt"].clone();
    for (client, payload) in
        [("gemini", sent_back), ("copilot", continued), ("opencode", synthetic), ("opencode", subagent)]
    {
        assert_eq!(describe(&read(client, payload)), "Other");
    }
}

#[test]
fn replies_have_exactly_the_shape_that_each_client_accepts() {
    let deny = Decision { verdict: Verdict::Deny, reason: "R".into(), ..Decision::default() };
    let hint = Decision { verdict: Verdict::Hint, context: "C".into(), notice: "N".into(), ..Decision::default() };
    let rewrite = Decision { verdict: Verdict::Rewrite, command: Some("ls".into()), ..Decision::default() };
    let specific = |event: &str, mut fields: Value| {
        fields["hookEventName"] = event.into();
        json!({"hookSpecificOutput": fields})
    };
    let hinted =
        |event| json!({"hookSpecificOutput": {"additionalContext": "C", "hookEventName": event}, "systemMessage": "N"});
    let cases = [
        (
            "codex",
            "pre-tool-use-bash",
            &deny,
            specific("PreToolUse", json!({"permissionDecision": "deny", "permissionDecisionReason": "R"})),
        ),
        (
            "codex",
            "pre-tool-use-bash",
            &rewrite,
            specific("PreToolUse", json!({"permissionDecision": "allow", "updatedInput": {"command": "ls"}})),
        ),
        ("codex", "pre-tool-use-bash", &hint, hinted("PreToolUse")),
        ("codex", "stop", &deny, json!({"decision": "block", "reason": "R"})),
        ("codex", "stop", &hint, json!({"systemMessage": "N"})),
        ("copilot", "camel-pre-bash", &deny, json!({"permissionDecision": "deny", "permissionDecisionReason": "R"})),
        ("copilot", "pascal-pre-bash", &rewrite, json!({"modifiedArgs": {"command": "ls", "description": "Scripted"}})),
        (
            "copilot",
            "pascal-post-bash",
            &hint,
            json!([{"type": "progress", "message": "N"}, {"additionalContext": "C"}]),
        ),
        ("copilot", "pascal-stop", &deny, json!({"decision": "block", "reason": "R"})),
        ("gemini", "before-tool-shell", &deny, json!({"decision": "deny", "reason": "R"})),
        (
            "gemini",
            "before-tool-shell-dir-path",
            &rewrite,
            specific("BeforeTool", json!({"tool_input": {"command": "ls", "dir_path": "sub"}})),
        ),
        ("gemini", "after-tool-shell", &hint, hinted("AfterTool")),
        ("gemini", "after-agent", &deny, json!({"decision": "deny", "reason": "R"})),
        ("opencode", "before-bash", &deny, json!({"block": "R"})),
        ("opencode", "before-bash", &rewrite, json!({"command": "ls"})),
        ("opencode", "after-bash", &hint, json!({"context": "C", "notice": "N"})),
    ];
    for (client, name, decision, expected) in cases {
        assert_eq!(reply(client, name, decision), expected, "{client}/{name}");
        assert_eq!(reply(client, name, &Decision::default()), Value::Null, "{client}/{name}");
        assert_eq!(read(client, recorded(client, name)).abilities.ask, client == "copilot");
    }
}
