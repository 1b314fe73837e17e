//! Ending processes, judged against real ones. This test's process stands for the agent, since it starts the hook.
//!
//! Every command that would end a process is only text. Each process is a `sleep` or a tmux server that a test
//! starts, and ends by its id.

use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::json;

use super::project::names_rule;
use crate::common::{World, assert_contains};

/// A number of seconds that no other process has in its command line.
fn marker() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(100);
    format!("600.{}{:07}", NEXT.fetch_add(1, Ordering::Relaxed), std::process::id())
}

struct Sleeper {
    id: u32,
    child: Option<Child>,
}

impl Sleeper {
    /// A child of the agent, which holds `input` open.
    fn holding(world: &World, marker: &str, input: Stdio) -> Self {
        let child = world.program("sleep").arg(marker).stdin(input).spawn().unwrap();
        Self { id: child.id(), child: Some(child) }
    }

    fn child(world: &World, marker: &str) -> Self {
        Self::holding(world, marker, Stdio::null())
    }

    /// One whose parent has gone. `variables` go before the command.
    fn orphan(world: &World, variables: &str, marker: &str) -> Self {
        let script = format!(
            "{variables} sleep {marker} >/dev/null 2>&1 &
            until ps -o args= -p $! | grep -q ^sleep; do :; done; echo $!"
        );
        Self { id: world.sh(&script).trim().parse().unwrap(), child: None }
    }
}

impl Drop for Sleeper {
    fn drop(&mut self) {
        match &mut self.child {
            Some(child) => _ = child.kill().and_then(|()| child.wait()),
            None => _ = std::process::Command::new("sh").args(["-c", &format!("kill {}", self.id)]).status(),
        }
    }
}

/// Starts something between the two events of a call.
fn in_a_call<T>(world: &World, start: impl FnOnce() -> T) -> T {
    let call = world.bash("npm run dev &");
    let started = start();
    call.ends(0, "");
    started
}

fn spellings(marker: &str) -> Vec<String> {
    let (first, rest) = marker.split_at(1);
    vec![
        format!("pkill -f {marker}"),
        format!("pkill -9 -f 'sleep {marker}' || true"),
        format!("sudo pkill -TERM -if 'SLEEP {marker}'"),
        format!("kill $(pgrep -f {marker})"),
        format!("pgrep -f {marker} | xargs -r kill -9"),
        format!("ps aux | grep {marker} | grep -v grep | awk '{{print $2}}' | xargs kill"),
        format!("kill -s KILL `ps -ef | grep '[{first}]{rest}' | tr -s ' ' | cut -d' ' -f2`"),
        format!("ps ax | awk '/{marker}/ && !/awk/ {{print $1}}' | xargs -I{{}} kill {{}}"),
        format!("for id in $(pgrep -f {marker}); do kill $id; done"),
        format!("pgrep -f {marker} | while read id; do kill \"$id\"; done"),
        format!("ID=$(pgrep -f {marker} | head -1); [ -n \"$ID\" ] && kill $ID"),
        format!("python3 -c 'import os; os.system(\"pkill -f {marker}\")'"),
    ]
}

#[track_caller]
fn assert_verdicts(world: &World, commands: &[String], expected: &str) {
    for command in commands {
        let call = world.bash(command);
        assert_eq!(call.reply.decision(), expected, "{command}: {}", call.reply.text());
        call.ends(0, "");
    }
    assert_eq!(world.faults(), "");
}

#[test]
fn no_match_and_the_sessions_own_processes_pass() {
    let (world, marker) = (World::bare(), marker());
    assert_verdicts(&world, &spellings(&marker), "pass");
    let (child, orphan) = in_a_call(&world, || (Sleeper::child(&world, &marker), Sleeper::orphan(&world, "", &marker)));
    assert_verdicts(&world, &spellings(&marker), "pass");
    assert_verdicts(&world, &[format!("kill {} {}", child.id, orphan.id)], "pass");
}

#[test]
fn a_process_from_before_or_between_the_calls_is_asked_about() {
    for start in [Sleeper::child, |world: &World, marker: &str| Sleeper::orphan(world, "", marker)] {
        let (world, early, late) = (World::bare(), marker(), marker());
        let before = start(&world, &early);
        in_a_call(&world, || ());
        let between = start(&world, &late);
        assert_verdicts(&world, &spellings(&early), "ask");
        world.write("server.pid", format!("{}\n", between.id));
        assert_verdicts(&world, &[format!("kill {}", before.id)], "ask");
        let by_file = [
            "kill $(cat server.pid)",
            "kill $(<server.pid)",
            "xargs kill < server.pid",
            "cat server.pid | xargs kill",
            "pkill -F server.pid",
        ];
        assert_verdicts(&world, &by_file.map(str::to_owned), "ask");
        let by_tool = world.before("mcp__desktop__kill_process", json!({"pid": before.id}));
        assert!(names_rule(&by_tool.reply, "process.kill-foreign"), "{:?}", by_tool.reply);
        by_tool.ends(0, "");
        let harmless = [format!("kill -0 {}", before.id), format!("pkill -CONT -f {late}"), format!("pkill {late}")];
        assert_verdicts(&world, &harmless, "pass");
        assert_verdicts(&world, &[format!("ssh build-1 pkill -f {late}")], "pass");
    }
}

#[test]
fn a_mixed_match_names_the_others_and_gives_the_narrower_command() {
    let (world, marker) = (World::bare(), marker());
    let foreign = Sleeper::child(&world, &marker);
    let own = in_a_call(&world, || Sleeper::child(&world, &marker));
    for command in spellings(&marker) {
        let reply = world.bash(&command).reply;
        assert!(reply.decision() == "ask" && names_rule(&reply, "process.kill-foreign"), "{command}: {reply:?}");
        let expected = [format!("ends {} (`sleep {marker}`), which", foreign.id), format!("`kill {}`", own.id)];
        assert_contains(&reply.text(), &[&expected[0], &expected[1]]);
    }
    assert_verdicts(&world, &[format!("kill {}", own.id), format!("pkill -n -f {marker}")], "pass");
    assert_verdicts(&world, &[format!("pkill -o -f {marker}")], "ask");
}

#[test]
fn an_orphan_says_which_session_it_is_from() {
    let (mut world, ours, theirs) = (World::bare(), marker(), marker());
    world.set_env("CLAUDE_CODE_SESSION_ID", world.session.clone());
    let _started_after_its_call = Sleeper::orphan(&world, "", &ours);
    let _started_meanwhile = in_a_call(&world, || Sleeper::orphan(&world, "CLAUDE_CODE_SESSION_ID=run-2", &theirs));
    assert_verdicts(&world, &[format!("pkill -f {ours}")], "pass");
    assert_verdicts(&world, &[format!("pkill -f {theirs}")], "ask");
}

#[test]
fn the_sessions_of_one_run_share_their_processes() {
    let (mut world, ours, theirs) = (World::bare(), marker(), marker());
    world.set_env("RALPH_RUN_ID", "nightly");
    let _from_the_last_session = Sleeper::orphan(&world, "", &ours);
    let _from_another_run = Sleeper::orphan(&world, "RALPH_RUN_ID=weekly", &theirs);
    assert_verdicts(&world, &[format!("pkill -f {ours}")], "pass");
    assert_verdicts(&world, &[format!("pkill -f {theirs}")], "ask");
}

#[test]
fn a_call_that_never_ended_claims_nothing_after_its_turn() {
    let (world, marker) = (World::bare(), marker());
    world.bash("npm run dev");
    world.prompt("No, I will start it myself.");
    let _users = Sleeper::child(&world, &marker);
    assert_verdicts(&world, &[format!("pkill -f {marker}")], "ask");
}

#[test]
fn a_port_or_a_file_leads_to_the_process_that_holds_it() {
    let world = World::bare();
    let serve = |log: &str| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let file = std::fs::File::open(world.write(log, "")).unwrap();
        let commands = [
            format!("lsof -ti:{port} | xargs kill -9"),
            format!("kill $(lsof -t -i :{port})"),
            format!("kill $(lsof -nP -iTCP:{port} -sTCP:LISTEN -t)"),
            format!("lsof -i tcp:{port} | awk 'NR>1 {{print $2}}' | xargs kill"),
            format!("lsof -i -P | grep LISTEN | grep :{port} | awk '{{print $2}}' | xargs kill"),
            format!("ss -ltnp | grep :{port} | grep -oP 'pid=\\K[0-9]+' | xargs kill"),
            format!("fuser -k {port}/tcp"),
            format!("fuser -k -9 -n tcp {port}"),
            format!("npx kill-port {port}"),
            format!("fuser -k {log}"),
        ];
        let holders =
            [OwnedFd::from(listener).into(), file.into()].map(|input| Sleeper::holding(&world, &marker(), input));
        (commands, holders)
    };
    let (foreign, _theirs) = serve("theirs.log");
    let (own, _ours) = in_a_call(&world, || serve("ours.log"));
    assert_verdicts(&world, &foreign, "ask");
    assert_verdicts(&world, &own, "pass");
}

#[test]
fn a_name_leads_to_every_process_that_has_it() {
    let (world, marker) = (World::bare(), marker());
    let _foreign = Sleeper::child(&world, &marker);
    let by_name = ["killall sleep", "killall -9 sleep", "pkill -x sleep", "pkill slee", "kill $(pidof sleep)"];
    for command in by_name {
        assert_contains(&world.bash(command).reply.text(), &["(rule process.kill-"]);
    }
    assert_verdicts(&world, &["killall slee", "pkill -x slee", "killall -l"].map(str::to_owned), "pass");
}

#[test]
fn ending_the_agent_or_what_it_runs_in_is_denied() {
    let world = World::bare();
    let program = std::env::current_exe().unwrap();
    let name = program.file_name().unwrap().to_str().unwrap();
    let (agent, terminal) = (std::process::id(), std::os::unix::process::parent_id());
    let commands = [
        format!("kill {agent}"),
        format!("pkill -f {name}"),
        format!("killall {name}"),
        "kill -9 $PPID".to_owned(),
        "kill $(ps -o ppid= -p $$)".to_owned(),
        "kill -9 -1".to_owned(),
        "kill -s TERM -- -1".to_owned(),
        "ps ax | awk '{print $1}' | xargs kill".to_owned(),
    ];
    assert_verdicts(&world, &commands, "deny");
    // Under `su` the parent is another user's, and out of reach.
    let is_in_reach = rustix::process::getppid().is_some_and(|id| rustix::process::test_kill_process(id).is_ok());
    assert_verdicts(&world, &[format!("kill -9 {terminal}")], if is_in_reach { "deny" } else { "pass" });
    assert_verdicts(&world, &["kill $$", "trap 'kill 0' EXIT", "pkill -P $$", "kill %1"].map(str::to_owned), "pass");
}

#[test]
fn the_parent_or_the_group_of_an_own_process_may_be_the_agents() {
    let (world, marker) = (World::bare(), marker());
    let own = in_a_call(&world, || Sleeper::child(&world, &marker));
    let relatives =
        [format!("kill $(ps -o ppid= -p {})", own.id), format!("kill -- -$(ps -o pgid= -p {} | tr -d ' ')", own.id)];
    assert_verdicts(&world, &relatives, "deny");
    assert_verdicts(&world, &[format!("kill $(ps -o pid= -p {})", own.id)], "pass");
}

#[test]
fn a_tmux_server_is_the_sessions_if_a_call_started_it() {
    let mut world = World::bare();
    let start = |name: &str| {
        let socket = world.path(format!("~/{name}")).display().to_string();
        let id = world.sh(&format!("SHELL=/bin/sh tmux -f /dev/null -S {socket} new -d -P -F '#{{pid}}' 'sleep 600'"));
        (format!("tmux -S {socket} kill-server"), Sleeper { id: id.trim().parse().unwrap(), child: None })
    };
    let (foreign, _theirs) = start("theirs");
    let (own, _ours) = in_a_call(&world, || start("ours"));
    assert_verdicts(&world, &[foreign], "ask");
    assert_verdicts(&world, &[own, "tmux kill-session".to_owned()], "pass");

    world.set_env("TMUX", "/tmp/tmux-0/default,1,0");
    assert_verdicts(&world, &["tmux kill-session", "tmux kill-pane"].map(str::to_owned), "deny");
    assert_verdicts(&world, &["tmux kill-session -t work".to_owned()], "pass");
}

#[test]
fn a_call_that_only_reads_leaves_no_record() {
    let world = World::bare();
    let records = || world.sh("find ~/.local -name process-calls.jsonl | wc -l").trim().to_owned();
    world.bash("ls && cat README.md 2>&1").ends(0, "");
    world.before("Read", json!({"file_path": "README.md"}));
    assert_eq!(records(), "0");
    world.bash("tail -f app.log &");
    assert_eq!(records(), "1");
}
