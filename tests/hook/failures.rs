//! When things go wrong, the verdict still stands.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::common::{BINARY, Reply, World, assert_contains, finish};

const DESTRUCTIVE: &str = "git reset --hard";

fn before(world: &World, command: &str) -> String {
    world.payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}})).to_string()
}

/// Sends a payload to a hook that runs under `ulimit`.
fn limited(world: &World, limit: &str, payload: &str) -> Reply {
    let mut command = world.program("bash");
    command.args(["-c", r#"ulimit $1 && exec "$0" hook claude"#, BINARY, limit]);
    Reply(serde_json::from_str(&finish(command, payload.as_bytes()).ok()).unwrap_or_default())
}

#[test]
fn with_no_usable_home() {
    for home in [None, Some(""), Some("relative"), Some("/dev/null/home")] {
        let mut world = World::new();
        world.write("notes.txt", "only copy");
        world.env.remove("HOME");
        world.env.extend(home.map(|home| ("HOME".to_owned(), home.into())));
        assert_eq!(world.bash(DESTRUCTIVE).reply.decision(), "deny");
        assert_contains(&world.bash("rm notes.txt").reply.text(), &["CONFIRM: ", "no undo"]);
        assert!(world.bash("frob").ends(127, "frob: command not found").is_silent());
        assert_eq!(world.sh("git status --porcelain"), "?? notes.txt\n");
    }
}

#[test]
fn when_nothing_can_be_written() {
    let world = World::new();
    world.bash("frob").ends(127, "bash: frob: command not found");
    assert_eq!(limited(&world, "-f 0", &before(&world, DESTRUCTIVE)).decision(), "deny");
    assert!(limited(&world, "-f 0", &before(&world, "ls")).is_silent());
    assert_contains(&world.run(["learn", "list"]).ok(), &["frob"]);
}

#[test]
fn when_another_process_keeps_the_session_and_the_trace_locked() {
    let world = World::new();
    world.bash("ls");
    let trace = world.run(["trace", "path"]).ok();
    let held = [world.path("~/.local/state/hookwright/sessions/run-1"), trace.trim_end().into()].map(File::open);
    held.iter().for_each(|file| file.as_ref().unwrap().lock().unwrap());
    assert_eq!(world.bash(DESTRUCTIVE).reply.decision(), "deny");
    world.bash("frob").ends(127, "bash: frob: command not found");
    assert_contains(&world.run(["learn", "list"]).ok(), &["frob"]);
    assert_contains(&world.run(["trace"]).ok(), &[DESTRUCTIVE, "frob"]);
}

#[test]
fn when_the_session_is_damaged() {
    let world = World::new();
    world.bash("frob").ends(127, "bash: frob: command not found");
    world.sh("for file in ~/.local/state/hookwright/sessions/run-1/*; do head -c 999 /dev/urandom > $file; done");
    assert_eq!(world.bash(DESTRUCTIVE).reply.decision(), "deny");
    assert_contains(&world.bash("frob").reply.text(), &["LEARNED: "]);
}

#[test]
fn when_stdin_never_closes() {
    let world = World::new();
    for (payload, decision) in [(before(&world, DESTRUCTIVE), "deny"), ("{\"half\":".to_owned(), "pass")] {
        let mut hook = world.hook_command("claude").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdin = hook.stdin.take().unwrap();
        stdin.write_all(payload.as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success());
        assert_eq!(Reply(serde_json::from_slice(&output.stdout).unwrap_or_default()).decision(), decision);
    }
}

#[test]
fn when_the_client_has_stopped_listening() {
    let world = World::new();
    let mut hook = world.hook_command("claude").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    drop(hook.stdout.take());
    hook.stdin.take().unwrap().write_all(before(&world, DESTRUCTIVE).as_bytes()).unwrap();
    assert!(hook.wait().unwrap().success());
    assert_eq!(world.trace()[0]["_meta"]["decision"], "deny");
}

#[test]
fn when_git_hangs_its_process_group_is_ended_and_the_reply_says_so() {
    let mut world = World::new();
    world.install_script("git", "#!/bin/sh\nsleep 300 &\necho $! >> ~/children\nwait\n");
    let reply = world.bash(DESTRUCTIVE).reply;
    assert_eq!(reply.decision(), "deny");
    assert_contains(&reply.text(), &["timed out"]);
    assert_eq!(world.sh("for pid in $(cat ~/children); do ps -o stat= -p $pid | grep -v Z || true; done"), "");
}

#[test]
fn a_crash_delivers_what_was_decided_and_is_noted() {
    let mut world = World::new();
    world.write("notes.txt", "only copy");
    world.sh("git add notes.txt");
    // The guard needs only `status`, so this strikes during the snapshot.
    let git = world.sh("command -v git");
    world.install_script(
        "git",
        &format!("#!/bin/sh\n[ $1 = status ] && exec {} \"$@\"\nkill -SEGV $PPID\n", git.trim()),
    );
    assert_eq!(world.bash("git rm -f notes.txt").reply.decision(), "ask");
    assert_contains(&world.read("~/.local/state/hookwright/last-crash"), &["crashed"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces the memory limit")]
fn each_limit_is_named_within_256_mb() {
    let world = World::new();
    let long = |megabytes: usize| before(&world, "echo HUGE").replace("HUGE", &"x".repeat(megabytes << 20));
    let deep = |depth: usize| before(&world, &format!("echo {}x{}", "$(echo ".repeat(depth), ")".repeat(depth)));
    for (payload, limit) in
        [(long(5), "4 MiB"), (long(63), "4 MiB"), (long(65), "64 MiB"), (deep(25), "24"), (deep(200_000), "24")]
    {
        let reply = limited(&world, "-v 262144", &payload);
        assert_eq!(reply.decision(), "ask", "{limit}: {}", world.faults());
        assert_contains(&reply.text(), &[limit]);
    }
}

#[test]
fn text_that_is_not_valid_does_not_hide_a_command() {
    let world = World::new();
    let payload = before(&world, &format!("{DESTRUCTIVE} # ODD"));
    let (start, end) = payload.split_once("ODD").unwrap();
    for odd in [&b"\xFF\xC0"[..], b"\\ud83d", b"\\udc00\\u0000", b"\0"] {
        assert_eq!(world.hook("claude", [start.as_bytes(), odd, end.as_bytes()].concat()).decision(), "deny");
    }
    assert_eq!(world.trace().len(), 4);
}

#[test]
fn fields_of_the_wrong_type_do_not_hide_a_command() {
    let world = World::new();
    for field in ["session_id", "cwd", "transcript_path", "tool_use_id", "agent_id"] {
        for wrong in [json!(null), json!(7), json!({})] {
            let mut payload: Value = serde_json::from_str(&before(&world, DESTRUCTIVE)).unwrap();
            payload[field] = wrong;
            assert_eq!(world.hook("claude", payload.to_string()).decision(), "deny", "{field}");
        }
    }
}

#[test]
fn paths_may_have_spaces_and_accents() {
    let mut world = World::new();
    world.sh("mkdir '../Zoë s' && cp -R . '../Zoë s/mon café' && echo only > '../Zoë s/mon café/résumé 1.txt'");
    (world.home, world.cwd) = (world.path("~/Zoë s"), world.path("~/Zoë s/mon café"));
    world.set_env("HOME", world.home.clone());
    assert_contains(&world.bash("rm 'résumé 1.txt'").reply.text(), &["CONFIRM: ", "résumé 1.txt"]);
    std::fs::remove_file(world.cwd.join("résumé 1.txt")).unwrap();
    world.run(["undo"]).ok();
    assert_eq!(world.read("~/mon café/résumé 1.txt"), "only\n");
    assert_eq!(world.faults(), "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_hook_that_is_ended_before_its_snapshot_says_that_there_is_no_undo() {
    use std::os::fd::AsRawFd;

    let world = World::new();
    world.write("notes.txt", "only copy");
    world.bash("ls");
    let log = File::options().write(true).open(world.path("~/.local/state/hookwright/sessions/run-1/deliveries-v1"));
    let log = log.unwrap();
    // SAFETY: zero is valid for `flock`, where it means the whole file, and the descriptor is open.
    let locked = unsafe {
        let whole = libc::flock { l_type: libc::F_WRLCK as _, ..std::mem::zeroed() };
        libc::fcntl(log.as_raw_fd(), libc::F_SETLK, &whole)
    };
    assert_eq!(locked, 0);

    let mut hook = world.hook_command("claude").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(before(&world, "rm notes.txt").as_bytes()).unwrap();
    let pid = format!(" {} ", hook.id());
    let is_waiting = |line: &str| line.contains("->") && line.contains(&pid);
    while hook.try_wait().unwrap().is_none() {
        if std::fs::read_to_string("/proc/locks").unwrap_or_default().lines().any(is_waiting) {
            // SAFETY: `kill` takes no pointers, and the child has not been reaped.
            unsafe { libc::kill(hook.id() as _, libc::SIGTERM) };
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let reply = Reply(serde_json::from_slice(&hook.wait_with_output().unwrap().stdout).unwrap());
    assert_contains(&reply.text(), &["CONFIRM: ", "the copy did not finish"]);
}
