use std::collections::BTreeMap;
use std::process::Command;
use std::thread;

use serde_json::json;

use crate::common::{World, finish, missing_program};
use crate::{failure_counts, not_found};

const PROCESSES: usize = 32;
const SESSIONS: usize = 6;

#[test]
fn a_crowd_loses_nothing() {
    crowd(640);
}

#[test]
#[ignore = "full size"]
fn twenty_thousand_calls_lose_nothing() {
    crowd(20_000);
}

/// One hook process, and the text that its reply must hold.
struct Call {
    hook: Command,
    payload: String,
    expect: &'static str,
}

fn crowd(calls: usize) {
    let mut world = World::new();
    let mut expected = BTreeMap::new();
    let mut queues: Vec<Vec<Call>> = (0..PROCESSES).map(|_| Vec::new()).collect();
    let mut random = fastrand::Rng::with_seed(9);
    for number in 0..calls {
        world.session = format!("session-{}", random.usize(..SESSIONS));
        let id = format!("call-{number}");
        let shell = |event, tool, command| {
            let fields =
                json!({"tool_name": tool, "tool_input": {"command": command}, "tool_use_id": id, "timestamp": id});
            world.payload(event, fields)
        };
        let mut fail = |program: String| {
            *expected.entry(program.clone()).or_insert(0) += 1;
            program
        };
        let (client, payload, expect) = match random.usize(..6) {
            0 => ("claude", not_found(&world, &id, &fail(missing_program(number))), ""),
            1 => ("claude", not_found(&world, &id, &fail("shared".to_owned())), ""),
            2 => {
                let mut payload = shell("AfterTool", "run_shell_command", fail("shared".to_owned()).as_str());
                payload["tool_response"] = json!({"llmContent": "Output: bash: shared: command not found\nExit Code: 127\nProcess Group PGID: 7"});
                ("gemini", payload, "")
            }
            3 => ("codex", shell("PreToolUse", "Bash", "git push --force origin main"), "BLOCKED: "),
            4 => ("gemini", shell("BeforeTool", "run_shell_command", "shared"), ""),
            _ => ("claude", shell("PreToolUse", "Bash", "cargo build"), ""),
        };
        queues[number % PROCESSES].push(Call {
            hook: world.hook_command(client),
            payload: payload.to_string(),
            expect,
        });
    }
    thread::scope(|scope| {
        for queue in queues {
            scope.spawn(|| {
                for Call { hook, payload, expect } in queue {
                    let reply = finish(hook, payload.as_bytes()).ok();
                    assert!(reply.contains(expect), "{payload} got {reply}");
                }
            });
        }
    });

    assert_eq!(world.faults(), "");
    assert_eq!(failure_counts(&world), expected);
    let stats = world.run(["trace", "stats", "--json"]).json();
    assert_eq!([&stats["calls"], &stats["runs"], &stats["torn"], &stats["duplicates"]], [calls, SESSIONS, 0, 0]);
}
