//! A tour of the subcommands and hooks, which notes each exit code and the shape of all the JSON that it meets.
//! Commands that go to the guard or a hook are only text.

use std::cell::RefCell;

use serde_json::{Value, json};

use super::{Facts, shape};
use crate::common::{Reply, World, fixture};
use crate::release::{SUITE, TX, gemini_payload, repository, words};

const STOPPED: &str = "git push origin main";
const NO_RUNNER: &str = "bash: pytezt: command not found";

const SETTINGS: &str = r#"
rewrite = { commands = { yarn = "pnpm" }, graphs = ["~/graph"] }
stop = { test = "sh ~/suite", max_blocks = 1, require_commit = true, require_task_done = true }
lint.commands."*.py" = "sh -c 'echo $0:1:1: error: unused; exit 1' {file}"
doom_loop = { edits = 2, failures = 2 }
lint.commands."*.md" = "missing-linter"
guard.rules = [
    { id = "no-deploy", program = "deploy", message = "CI deploys.", stops = ["deploy"], passes = ["ls"] },
    { id = "slow", program = "slow", action = "hint", message = "It takes an hour." },
]
"#;

struct Tour {
    world: World,
    facts: RefCell<Facts>,
}

/// Takes each part of the tour, in a world of its own.
pub fn observe() -> Facts {
    let parts = [setting_up, guarding, undoing, learning, rewriting, tasks, replies, tracing];
    let mut facts = Facts::new();
    for part in parts {
        let mut tour = Tour { world: repository(), facts: RefCell::default() };
        part(&mut tour);
        tour.note_traces();
        facts.extend(tour.facts.into_inner());
    }
    facts
}

impl Tour {
    fn note(&self, facts: impl IntoIterator<Item = String>) {
        self.facts.borrow_mut().extend(facts);
    }

    /// Runs each line. A comment in it tells it from the same line in other circumstances.
    fn run(&self, lines: &[&str]) {
        for line in lines {
            self.run_on(line, "");
        }
    }

    /// Runs a line in which the word `IT` stands for `it`, and gives the JSON that it prints, if any.
    fn run_on(&self, line: &str, it: &str) -> Value {
        let run = self.world.run(words(line).iter().map(|word| if word == "IT" { it } else { word }));
        self.note([format!("exit {line}: {}", run.code.unwrap())]);
        let value = serde_json::from_str(&run.stdout).unwrap_or(Value::Null);
        if let Some((subcommand, _)) = line.split_once(" --json") {
            self.note(shape(&format!("json {subcommand}"), &value));
        }
        value
    }

    fn note_reply(&self, subject: &str, reply: Reply) {
        self.note(shape(&format!("reply {subject}"), &reply.0));
    }

    /// The lines of all checks share their `_meta`, so its fields are noted once.
    fn note_traces(&self) {
        for line in self.world.run(words("trace --all --verbose --json")).stdout.lines() {
            let mut line: Value = serde_json::from_str(line).unwrap();
            let meta = line.as_object_mut().unwrap().remove("_meta").unwrap();
            self.note(shape(&format!("trace {}", meta["hook"].as_str().unwrap()), &line));
            // `rules` does not list the doom loop's ids.
            self.note(meta["rule"].as_str().filter(|id| id.starts_with("loop.")).map(|id| format!("trace rule {id}")));
            self.note(shape("trace of any check", &json!({"_meta": meta})));
        }
    }

    fn configure(&self) {
        self.world.settings(SETTINGS);
        self.world.write("~/suite", SUITE);
        self.world.write("~/graph/bunx.md", "# bunx\n\nsynonyms:: npx\n");
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn setting_up(tour: &mut Tour) {
    tour.run(&["--version", "--help", "# no subcommand", "frobnicate", "undo --frobnicate", "completions bash", "man"]);
    tour.run(&["doctor # not registered", "doctor --json # not registered", "install codex --scope local"]);
    tour.run(&["install claude --dry-run", "install claude"]);
    tour.world.bash("ls");
    tour.run(&["doctor", "doctor --json", "install codex", "doctor --json # not approved", "uninstall"]);
    tour.run(&["uninstall claude # again"]);

    tour.run(&["init --yes # no commands found", "trust --yes # nothing to trust"]);
    tour.world.write("go.mod", "module app\n");
    tour.run(&["init # nobody answers", "init --yes", "trust --revoke", "trust # nobody answers", "trust --yes"]);
    tour.world.settings("presett = 1\n");
    tour.run(&["config", "config --json", "config --schema"]);
    tour.world.write(".hookwright.toml", "preset = \"strict\"\n");
    tour.run(&["config --json # not trusted"]);
    tour.world.settings("preset = \n");
    tour.run(&["config # broken", "config --json # broken"]);
}

fn guarding(tour: &mut Tour) {
    tour.configure();
    tour.world.write("notes.txt", "the only copy\n");
    tour.world.write("clean.sh", "rm notes.txt\n");
    tour.run(&["guard ls", "guard 'rm notes.txt'", "guard --fail-open deploy", "guard ls --guard-thesaurus missing"]);
    tour.run(&["guard --json ls", "guard --json slow", "guard --json 'rm notes.txt'"]);
    tour.run(&["explain deploy", "explain --json 'sh clean.sh; ssh host ls'"]);
    tour.run(&["rules", "rules --json", "rules git", "rules frobnicate", "rules --check", "rules --markdown"]);

    let once = tour.run_on("guard --json deploy", "");
    let always = tour.run_on("guard --json IT", STOPPED);
    tour.run(&["guard 'terraform destroy'", "allow ffffffff", "allow --revoke ffffffff"]);
    tour.run_on("allow IT", text(&once["allow_id"]));
    tour.run_on("allow IT --always", text(&always["allow_id"]));
    tour.run(&["allow", "allow --json", "explain --json deploy", "explain --json 'git push origin main'"]);
    tour.world.bash("deploy");
    tour.run(&["allow --revoke git.push-protected", "pause", "pause 1h", "pause 2d", "explain --json ls # paused"]);
    tour.world.bash(STOPPED);
    tour.run(&["pause --end"]);
    tour.world.settings("guard.rules = [{ id = \"wrong\", program = \"deploy\", stops = [\"ls\"] }]\n");
    tour.run(&["rules --check # an example fails"]);
}

fn undoing(tour: &mut Tour) {
    tour.run(&["undo # nothing saved", "undo ffff", "undo --list"]);
    tour.world.settings("mode = \"observe\"\n");
    tour.world.sh("git branch old; echo stashed > README.md; git stash -q; echo staged > README.md; git add README.md
        mkdir notes; echo draft > notes/a.txt; ln -s a.txt notes/link; git branch -f old stash");
    // This really runs, on the files that were just made.
    let losing = "rm -r notes; git reset --hard; git stash clear; git branch -D old";
    tour.world.bash(losing);
    tour.world.sh(losing);
    tour.run(&["undo --json --list", "undo --json --dry-run", "undo --json", "undo", "explain --json ls # observing"]);
    tour.run(&["trace overview --json"]);
    tour.world.sh("rm -r notes; grep -rlx draft ~/.local/share/hookwright | xargs rm");
    tour.run(&["undo --json # a saved copy is gone"]);
}

fn learning(tour: &mut Tour) {
    for session in ["first", "second", "third"] {
        tour.world.session = session.to_owned();
        tour.world.bash("pytezt a.py").ends(127, NO_RUNNER);
        tour.world.bash("bin/test a.py").ends(0, "ok");
    }
    tour.world.prompt("Use rg instead of ack.");
    tour.run(&[
        "learn capture ./deploy.sh --error 'no target'",
        "learn correction --original npm --corrected bun --correction-type tool-preference --context Faster.",
        "learn correction --original npm --corrected npm",
        "learn list",
        "learn list --json",
        "learn query pytezt",
        "learn query frobnicate",
        "learn show ffffffffffff",
        "learn forget ffffffffffff",
        "learn export",
        "learn compile",
        "learn export-kg --output graph",
        "learn import missing",
        "learn hook",
        "learn hook --frobnicate",
    ]);
    let correction = tour.run_on("learn query --json npm", "");
    let lesson = tour.run_on("learn query --json pytezt", "");
    tour.run_on("learn show --json IT # a correction", text(&correction[0]["id"]));
    tour.run_on("learn show --json IT", text(&lesson[0]["id"]));
    tour.run_on("learn correct IT --correction bin/test", text(&lesson[0]["id"]));
    tour.run_on("learn forget IT", text(&lesson[0]["id"]));
    tour.note(shape(
        "json learn compile's file",
        &serde_json::from_str(&tour.world.read("compiled-corrections.json")).unwrap(),
    ));

    for day in [1, 2] {
        let call = json!({"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "pytezt"}});
        let error = format!("Exit code 127\n{NO_RUNNER}");
        let result = json!({"type": "tool_result", "tool_use_id": "a", "content": error, "is_error": true});
        let lines = [("assistant", call), ("user", result)].map(|(kind, block)| {
            let (time, message) = (format!("2026-03-0{day}T10:00:00Z"), json!({"content": [block]}));
            json!({"type": kind, "cwd": tour.world.project, "sessionId": time, "timestamp": time, "message": message})
        });
        tour.world.write(format!("~/.claude/projects/app/{day}.jsonl"), format!("{}\n{}\n", lines[0], lines[1]));
    }
    tour.run(&["learn backtest", "learn backtest --json", "learn import --json"]);
    tour.run_on("learn import IT", fixture("terraphim/learnings").to_str().unwrap());
}

fn rewriting(tour: &mut Tour) {
    tour.configure();
    tour.run(&["replace 'npx tsc'", "replace --json 'npx tsc'", "replace ls --role nobody", "graph", "graph --json"]);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "npx tsc"}});
    for (hook_type, input) in [
        ("pre-tool-use", call),
        ("post-tool-use", json!({"tool_name": "Other", "tool_result": "npx"})),
        ("pre-commit", json!({"diff": "npx"})),
        ("prepare-commit-msg", json!({"message": "npx"})),
    ] {
        tour.run_on(&format!("hook --hook-type {hook_type} --json --input IT"), &input.to_string());
    }
    tour.run(&[
        "hook --hook-type pre-tool-use --input {",
        "hook --hook-type pre-commit --input {",
        "hook --hook-type x",
    ]);
    tour.world.settings("rewrite.graphs = [\"~/missing\"]\n");
    tour.run(&["graph # no graph", "replace ls # no graph", "replace --json ls --fail-open # no graph"]);
}

fn tasks(tour: &mut Tour) {
    tour.run(&["task # none", "task done # none", "task start", "task start --json Fix it --description Soon."]);
    tour.run(&["task --json", "task show --json", "task done --json"]);
    tour.world.install_script("tx", TX);
    tour.world.write(".tx/config.toml", "");
    tour.world.run(["trust", "--yes"]).ok();
    tour.run(&["task start --json Add tax # with tx", "task show --json # with tx"]);
    tour.world.prompt("Work on tx-abc123.");
    tour.world.prompt("Add the tax.");
}

/// Each kind of reply, in each client's format.
fn replies(tour: &mut Tour) {
    tour.configure();
    tour.run(&["hook claude # no payload", "hook frobnicate", "hook"]);
    tour.world.write(".hookwright.toml", "mode = \"observe\"\n");
    tour.world.write("notes.txt", "the only copy\n");
    tour.world.write("src/app.py", "BUG test_total\n");
    for client in ["claude", "codex", "gemini", "opencode"] {
        tour.world.session = client.to_owned();
        let world = &tour.world;
        let send = |moment: &str, command: &str| {
            let reply = world.hook(client, payload(world, client, moment, command).to_string());
            tour.note_reply(format!("{client} {moment} {command}").trim_end(), reply);
        };
        send("start", "");
        for command in ["deploy", "rm notes.txt", "yarn test", "slow"] {
            send("before", command);
        }
        world.write("src/more.py", format!("BUG test_{client}\n"));
        send("after", "slow");
        send("stop", "");
    }
}

fn payload(world: &World, client: &str, moment: &str, command: &str) -> Value {
    let (event, gemini, opencode) = match moment {
        "start" => ("SessionStart", "SessionStart", "session.start"),
        "before" => ("PreToolUse", "BeforeTool", "tool.execute.before"),
        "after" => ("PostToolUse", "AfterTool", "tool.execute.after"),
        _ => ("Stop", "AfterAgent", "message.part.updated"),
    };
    let args = json!({"command": command});
    match client {
        "gemini" => gemini_payload(world, gemini, command),
        "opencode" => json!({
            "hook": opencode, "directory": world.project, "output": {"args": args},
            "input": {"sessionID": world.session, "tool": "bash", "args": args, "part": {"reason": "stop"}},
        }),
        _ => world.payload(event, json!({"tool_name": "Bash", "tool_input": args})),
    }
}

/// A session that has something for every check to say, and then each view of it.
fn tracing(tour: &mut Tour) {
    tour.run(&["trace # no runs", "trace list # no runs", "trace path # no runs"]);
    tour.configure();
    let world = &tour.world;
    world.write("notes.txt", "the only copy\n");
    world.write("~/transcript.jsonl", "{}\n");
    world.run(["task", "start", "Fix it"]).ok();
    world.start("startup");
    tour.note_reply("claude prompt", world.prompt("Use pnpm instead of npm."));
    for command in [STOPPED, "rm notes.txt", "yarn test"] {
        world.bash(command);
    }
    let red = std::fs::read_to_string(fixture("diagnose/pytest.txt")).unwrap();
    for _ in 0..2 {
        tour.note_reply("claude failure", world.bash("pytest").ends(1, &red));
    }
    for (old, new) in [("v1", "v2"), ("v2", "v1"), ("v1", "v2")] {
        let edit = json!({"file_path": world.path("src/app.py"), "old_string": old, "new_string": new});
        let call = world.before("Edit", edit);
        world.write("src/app.py", format!("BUG test_{new}\n"));
        tour.note_reply("claude edit", call.ends(0, ""));
    }
    world.before("Read", json!({"file_path": world.path("README.md")})).ends(0, "");
    world.before("WebSearch", json!({}));
    world.agent_writes("README.md", "# shop\n");
    let from_subagent =
        json!({"agent_id": "a1", "tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "1"});
    for _ in 0..2 {
        world.send("PreToolUse", from_subagent.clone());
    }
    world.stop();
    tour.note_reply("claude stop that lets go", world.stop());
    for event in ["PreCompact", "Notification", "SessionEnd"] {
        world.send(event, json!({}));
    }
    world.settings("mode = \"observe\"\n");
    world.bash("terraform destroy");

    tour.run(&[
        "trace",
        "trace frobnicate",
        "trace path",
        "trace report",
        "trace list",
        "trace stats",
        "trace overview",
    ]);
    tour.run(&["trace --json --check session-end", "trace list --json", "trace stats --json", "trace overview --json"]);
}
