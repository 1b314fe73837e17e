//! `install` and `uninstall`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{CLAUDE, CODEX, GEMINI, OPENCODE, edit_json, machine, read_json, tree};
use crate::common::{BINARY, World, assert_contains, finish};

const ALL: [&str; 4] = ["claude", "opencode", "codex", "gemini"];

/// Settings as people and their editors leave them.
const STYLES: [&str; 10] = [
    "",
    "{}",
    "{\n}\n",
    r#"{"model":"opus","hooks":{}}"#,
    "{\n  \"hooks\": {\n    \"Stop\": []\n  },\n  \"z\": 1.50,\n  \"a\": \"\\u00e9\"\n}\n",
    "{\n\t\"model\": \"opus\"\n}",
    "{\r\n    \"model\": \"opus\"\r\n}\r\n",
    "\u{FEFF}{\n  \"model\": \"opus\"\n}\n",
    "{\n  \"hooks\": {\"Stop\": []},\n  \"hooks\": {\n    \"Stop\": []\n  }\n}\n",
    THEIRS,
];

const THEIRS: &str = r#"{
    "permissions": { "allow": ["Bash(ls *)"] },
    "hooks": {
        "PreToolUse": [
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "audit && hookwright hook claude" }] }
        ]
    },
    "model": "opus"
}
"#;

/// The home folder, less hookwright's own records.
fn home(world: &World) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    tree(&world.home).into_iter().filter(|(path, _)| !path.starts_with(world.path("~/.local"))).collect()
}

fn timeouts(settings: &Value) -> Value {
    let events = settings["hooks"].as_object().unwrap().iter();
    events.map(|(event, groups)| (event, groups[0]["hooks"][0]["timeout"].clone())).collect()
}

fn command(settings: &Value, event: &str) -> String {
    let groups = settings["hooks"][event].as_array().unwrap();
    groups.last().unwrap()["hooks"][0]["command"].as_str().unwrap().to_owned()
}

/// Runs a registered command as a client does.
fn through_shell(world: &World, command: &str, payload: &Value) -> Option<i32> {
    let mut shell = world.program("sh");
    shell.args(["-c", command]);
    finish(shell, payload.to_string().as_bytes()).code
}

#[test]
fn with_no_client_found_it_sets_up_claude_code_and_says_what_is_next() {
    let world = machine();
    let expected = "\
Claude Code: registered at user scope
  created ~/.claude/settings.json
  created ~/.claude/skills/debug-hooks/SKILL.md
  created ~/.claude/skills/house-rules/SKILL.md

On in new sessions: the guard, undo, the memory of fixes, and the trace.
Next: `hookwright doctor` checks that it works.
      `hookwright init`, in a project, adds its tests and linter as gates.
If your shell does not find `hookwright`, add this line to its profile:
";
    assert_eq!(world.run(["install"]).ok().split("      export PATH=").next(), Some(expected));
    let settings = read_json(&world, CLAUDE);
    let expected = json!({
        "SessionStart": 30, "UserPromptSubmit": 30, "PreToolUse": 30, "PreSkillShellCommand": 30, "PostToolUse": 60,
        "PostToolUseFailure": 60, "PreCompact": 60, "Stop": 600, "SubagentStop": 600, "Notification": 30,
        "SessionEnd": 30,
    });
    assert_eq!(timeouts(&settings), expected);
    assert!(!world.read(CLAUDE).contains("matcher"), "Monitor and every other tool must arrive");
    assert_eq!(through_shell(&world, &command(&settings, "Stop"), &world.payload("Stop", json!({}))), Some(0));
    assert_eq!(world.trace()[0]["_meta"]["event"], "Stop");
}

#[test]
fn it_does_not_claim_to_be_on_where_the_client_would_skip_it() {
    let world = machine();
    world.write(CLAUDE, r#"{"disableAllHooks": true}"#);
    assert_contains(&world.run(["install"]).ok(), &["fix: remove `disableAllHooks`", "Once that is mended, on"]);
}

#[test]
fn it_does_not_claim_to_be_on_during_a_pause() {
    let world = machine();
    world.run(["pause", "1h"]).ok();
    let said = world.run(["install"]).ok();
    assert!(said.contains("A pause is on") && !said.contains("On in new sessions"), "{said}");
}

#[test]
fn clients_are_found_by_their_folder_or_their_program() {
    let mut world = machine();
    world.write("~/.gemini/installation_id", "");
    world.install_script("codex", "#!/bin/sh\n");
    assert_contains(&world.run(["install"]).ok(), &["Gemini CLI: registered", "open Codex once and approve"]);
    let written = [CLAUDE, OPENCODE, CODEX, GEMINI].map(|file| world.path(file).exists());
    assert_eq!(written, [false, false, true, true]);
    assert!(!world.path("~/.codex/config.toml").exists(), "the approval is the user's to give");
}

#[test]
fn each_client_gets_timeouts_in_its_own_unit_and_limits() {
    let world = machine();
    world.run(["install", "codex", "Gemini"]).ok();
    let gemini = json!({
        "SessionStart": 30_000, "BeforeAgent": 30_000, "BeforeTool": 30_000, "AfterTool": 60_000,
        "PreCompress": 60_000, "AfterAgent": 600_000, "Notification": 30_000, "SessionEnd": 30_000,
    });
    assert_eq!(timeouts(&read_json(&world, GEMINI)), gemini);
    let codex = json!({
        "SessionStart": 30, "UserPromptSubmit": 30, "PreToolUse": 30, "PostToolUse": 60, "PreCompact": 60,
        "Stop": 600, "SubagentStop": 600, "PermissionRequest": 30, "SessionEnd": 3,
    });
    assert_eq!(timeouts(&read_json(&world, CODEX)), codex);
}

#[test]
fn the_clients_own_variables_move_their_folders() {
    let mut world = machine();
    for variable in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"] {
        world.set_env(variable, world.path("~/moved"));
    }
    world.run(["install"].into_iter().chain(ALL)).ok();
    for file in ["settings.json", "hooks.json", ".gemini/settings.json", "opencode/plugins/hookwright.js"] {
        assert!(world.path("~/moved").join(file).is_file(), "{file}");
    }
}

#[test]
fn uninstall_leaves_nothing_behind_at_any_scope() {
    for (scope, clients) in [("user", &ALL[..]), ("project", &ALL), ("local", &["claude"])] {
        let world = machine();
        fs::create_dir(world.path("~/.codex")).unwrap();
        let before = home(&world);
        world.run(["install", "--scope", scope].iter().chain(clients)).ok();
        let installed = home(&world);
        assert_ne!(installed, before);

        let again = world.run(["install", "--scope", scope].iter().chain(clients)).ok();
        assert_eq!(again.matches("already registered").count(), clients.len());
        assert_eq!(home(&world), installed);

        world.run(["uninstall", "--scope", scope]).ok();
        assert_eq!(home(&world), before, "{scope}");
    }
}

#[test]
fn every_style_of_file_comes_back_byte_for_byte() {
    for original in STYLES {
        let world = machine();
        world.write(CLAUDE, original);
        world.run(["install", "claude"]).ok();
        let installed: Value = serde_json::from_str(world.read(CLAUDE).trim_start_matches('\u{FEFF}')).unwrap();
        assert!(command(&installed, "Stop").ends_with(" hook claude"), "{original:?}");
        world.run(["uninstall", "claude"]).ok();
        assert_eq!(world.read(CLAUDE), original);
    }
}

#[test]
fn what_is_added_follows_the_files_indentation_and_line_ends() {
    for (original, expected) in
        [(STYLES[5], "\n\t\t\"Stop\": [\n\t\t\t{\n"), (STYLES[6], "\r\n        \"Stop\": [\r\n")]
    {
        let world = machine();
        world.write(CLAUDE, original);
        world.run(["install", "claude"]).ok();
        assert_contains(&world.read(CLAUDE), &[expected]);
    }
}

#[test]
fn changes_made_meanwhile_survive_an_uninstall() {
    let commented = "// mine\n{\n  \"model\": \"opus\", // why\n  \"hooks\": {\n    /* later */\n  }\n}\n";
    let ends_in_comment = "{\n  \"model\": \"opus\" // why\n}\n";
    let cases = [
        ("claude", CLAUDE, THEIRS),
        ("claude", CLAUDE, STYLES[6]),
        ("gemini", GEMINI, commented),
        ("gemini", GEMINI, ends_in_comment),
    ];
    for (client, file, original) in cases {
        let world = machine();
        world.write(file, original);
        world.run(["install", client]).ok();
        world.write(file, world.read(file).replace("opus", "sonnet"));
        world.run(["uninstall", client]).ok();
        assert_eq!(world.read(file), original.replace("opus", "sonnet"));
    }
}

#[test]
fn a_teammate_can_uninstall_what_was_committed() {
    let world = machine();
    world.write(".claude/settings.json", THEIRS);
    world.run(["install", "claude", "codex", "--scope", "project"]).ok();
    fs::remove_dir_all(world.path("~/.local")).unwrap();
    world.run(["uninstall", "--scope", "project"]).ok();
    assert_eq!(world.read(".claude/settings.json"), THEIRS);
    assert!(!world.path(".codex/hooks.json").exists());
}

#[test]
fn an_earlier_registration_is_mended_where_it_stands() {
    let world = machine();
    let theirs = json!({"type": "command", "command": "audit"});
    let old =
        json!({"type": "command", "command": "/old/hookwright", "args": ["hook", "claude"], "onFailure": "block"});
    let narrow = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "hookwright hook claude"}]});
    world.write(CLAUDE, json!({"hooks": {"PreToolUse": [narrow, {"hooks": [old, theirs]}]}}).to_string());
    world.run(["install", "claude"]).ok();
    let settings = read_json(&world, CLAUDE);
    let mended = json!({"type": "command", "command": command(&settings, "Stop"), "onFailure": "block", "timeout": 30});
    assert_eq!(settings["hooks"]["PreToolUse"], json!([{"hooks": [mended, theirs]}]));
}

#[test]
fn a_file_that_the_client_could_not_read_is_refused_with_its_line() {
    let cases: [(&[u8], &str); 7] = [
        (b"{\n\"a\": \"\t\"}", "invalid JSON: control character"),
        (b"{\n  \"a\": 1\n  \"b\": 2\n}", "at line 3"),
        (b"{\n  \"a\": 1,\n  // note\n  \"b\": 2\n}", "at line 3"),
        (b"{\n\n  \"a\": [1,]\n}", "at line 3"),
        (b"[]", "something other than a JSON object"),
        (b"{\"hooks\": {\"Stop\": {}}}", "`hooks.Stop` is not a list"),
        (b"\xFF\xFE{\0}\0", "is not UTF-8"),
    ];
    for (content, expected) in cases {
        let world = machine();
        world.write(CLAUDE, content);
        let before = tree(&world.path("~/.claude"));
        assert_contains(&world.run(["install", "claude", "codex"]).error(), &["settings.json", expected]);
        assert_eq!(tree(&world.path("~/.claude")), before);
        assert!(world.path(CODEX).exists(), "the other clients still get their turn");
    }
}

#[test]
fn a_link_stays_a_link_with_its_mode_and_a_backup() {
    let world = machine();
    let real = world.write("~/dotfiles/claude.json", THEIRS);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(world.path("~/.claude")).unwrap();
    symlink("../dotfiles/claude.json", world.path(CLAUDE)).unwrap();

    let said = world.run(["install", "claude"]).ok();
    assert!(world.path(CLAUDE).is_symlink());
    assert!(world.read(&real).contains("PostToolUseFailure"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    let backup = said.split_once("(backup: ").unwrap().1.split_once(')').unwrap().0;
    assert_eq!(world.read(backup), THEIRS);
}

#[test]
fn a_file_since_moved_among_dotfiles_is_emptied_and_not_deleted() {
    let world = machine();
    world.run(["install", "claude"]).ok();
    fs::rename(world.path(CLAUDE), world.path("~/claude.json")).unwrap();
    symlink("../claude.json", world.path(CLAUDE)).unwrap();
    world.run(["uninstall", "claude"]).ok();
    assert!(world.path(CLAUDE).is_symlink());
    assert_eq!(read_json(&world, CLAUDE), json!({}));
}

#[test]
fn a_read_only_file_is_left_alone() {
    let world = machine();
    fs::set_permissions(world.write(CLAUDE, "{}"), fs::Permissions::from_mode(0o444)).unwrap();
    assert_contains(&world.run(["install", "claude"]).error(), &["is read-only"]);
    assert_eq!(world.read(CLAUDE), "{}");
}

#[test]
fn a_dry_run_shows_the_change_and_writes_nothing() {
    let world = machine();
    world.write(CLAUDE, THEIRS);
    let before = tree(&world.home);
    let said = world.run(["install", "--dry-run"]).ok();
    assert_contains(&said, &["would change ~/.claude/settings.json", "+        \"PostToolUseFailure\": ["]);
    assert_eq!(tree(&world.home), before);

    world.run(["install"]).ok();
    let installed = tree(&world.home);
    assert_contains(&world.run(["uninstall", "--dry-run"]).ok(), &["would remove ~/.claude/skills"]);
    assert_eq!(tree(&world.home), installed);
}

#[test]
fn project_files_hold_no_personal_path_and_still_find_the_binary() {
    let world = machine();
    let said = world.run(["install", "--scope", "project"].into_iter().chain(ALL)).ok();
    assert_contains(&said, &["which is not there", "on PATH as hookwright"]);
    for file in world.sh("git ls-files --others").lines() {
        let text = world.read(file);
        assert!(!text.contains(world.home.to_str().unwrap()) && !text.contains(BINARY), "{file}");
    }

    let gemini = command(&read_json(&world, ".gemini/settings.json"), "BeforeTool");
    assert_eq!(through_shell(&world, &gemini, &json!({})), Some(0), "a missing binary must not block Gemini CLI");

    fs::create_dir_all(world.path("~/.cargo/bin")).unwrap();
    symlink(BINARY, world.path("~/.cargo/bin/hookwright")).unwrap();
    let claude = command(&read_json(&world, ".claude/settings.json"), "Stop");
    assert_eq!(through_shell(&world, &claude, &world.payload("Stop", json!({}))), Some(0));
    assert_eq!(world.trace().len(), 1);
}

#[test]
fn a_path_that_needs_quoting_is_registered_and_known_again() {
    let mut world = machine();
    let folder = world.path("~/it's $my \"bin\" é");
    fs::create_dir(&folder).unwrap();
    symlink(BINARY, folder.join("hookwright")).unwrap();
    world.set_env("PATH", std::env::join_paths([folder, world.root.join("bin")]).unwrap());
    world.run(["install", "claude", "opencode"]).ok();
    let registered = command(&read_json(&world, CLAUDE), "Stop");
    assert_contains(&registered, &["é/hookwright"]);
    assert_eq!(through_shell(&world, &registered, &world.payload("Stop", json!({}))), Some(0));
    assert_eq!(world.run(["install"]).ok().matches("already registered").count(), 2);
}

#[test]
fn scopes_that_make_no_sense_are_refused() {
    let mut world = machine();
    assert_contains(&world.run(["install", "codex", "--scope", "local"]).error(), &["Codex: it has no local scope"]);
    assert_contains(&world.run(["install", "--scripts", "--scope", "project"]).error(), &["needs --scope user"]);
    assert_contains(&world.run(["install", "--scope", "local"]).ok(), &["to .gitignore"]);
    world.cwd = world.home.clone();
    assert_contains(&world.run(["install", "--scope", "project"]).error(), &["needs a project"]);
}

#[test]
fn scripts_stand_in_for_tool_events_and_fail_open() {
    let world = machine();
    let before = home(&world);
    world.run(["install"]).ok();
    let plain = home(&world);
    world.run(["install", "--scripts"]).ok();
    let settings = read_json(&world, CLAUDE);
    let scripts = [("PreToolUse", "pre"), ("PostToolUse", "post"), ("PostToolUseFailure", "post")];
    for (index, (event, script)) in scripts.into_iter().enumerate() {
        assert_eq!(settings["hooks"][event].as_array().unwrap().len(), 1);
        assert!(command(&settings, event).ends_with(&format!("/.claude/hooks/{script}_tool_use.sh")));
        let payload = world.payload(event, json!({"tool_name": "Task", "tool_use_id": index.to_string()}));
        assert_eq!(through_shell(&world, &command(&settings, event), &payload), Some(0));
        assert_eq!(world.trace().last().unwrap()["_meta"]["event"], event);
    }

    let script = "~/.claude/hooks/pre_tool_use.sh";
    world.write(script, world.read(script).replace(BINARY, "/gone/hookwright"));
    assert_eq!(through_shell(&world, &command(&settings, "PreToolUse"), &json!({})), Some(0));

    world.run(["install"]).ok();
    assert_eq!(home(&world), plain);
    world.run(["install", "--scripts"]).ok();
    world.run(["uninstall"]).ok();
    assert_eq!(home(&world), before);
}

#[test]
fn files_of_the_same_name_that_are_not_ours_are_kept() {
    let world = machine();
    for file in ["~/.claude/hooks/pre_tool_use.sh", "~/.claude/skills/debug-hooks/SKILL.md", OPENCODE] {
        world.write(file, "mine");
    }
    let before = home(&world);
    assert_contains(&world.run(["install", "--scripts"]).error(), &["is your own script", "is your own plugin"]);
    assert_contains(&world.run(["install", "claude"]).ok(), &["SKILL.md is not ours"]);
    world.run(["uninstall"]).ok();
    assert_eq!(home(&world), before);
}

#[test]
fn codex_approvals_of_ours_go_and_the_users_follow_their_hooks() {
    let world = machine();
    world.run(["install", "codex"]).ok();
    let theirs = json!({"hooks": [{"type": "command", "command": "notify"}]});
    edit_json(&world, CODEX, |hooks| hooks["hooks"]["Stop"].as_array_mut().unwrap().push(theirs.clone()));
    let approval = |key: &str, hash: &str| {
        format!("\n[hooks.state.\"{}:{key}\"]\ntrusted_hash = \"{hash}\"\n", world.path(CODEX).display())
    };
    let (head, tail) = ("# mine\nmodel = 'x'  # why\n", "\n[tui]\nanimations = false\n");
    let approvals = [approval("pre_tool_use:0:0", "a"), approval("stop:0:0", "b"), approval("stop:1:0", "theirs")];
    world.write("~/.codex/config.toml", format!("{head}{}{tail}", approvals.concat()));

    world.run(["uninstall"]).ok();
    assert_eq!(read_json(&world, CODEX), json!({"hooks": {"Stop": [theirs]}}));
    assert_eq!(world.read("~/.codex/config.toml"), format!("{head}{}{tail}", approval("stop:0:0", "theirs")));
}

#[test]
fn mending_a_codex_registration_keeps_the_users_hooks_approved() {
    let world = machine();
    world.run(["install", "codex"]).ok();
    edit_json(&world, CODEX, |hooks| {
        let groups = hooks["hooks"]["PreToolUse"].as_array_mut().unwrap();
        groups[0]["matcher"] = "Bash".into();
        groups.push(json!({"hooks": [{"type": "command", "command": "audit"}]}));
    });
    let approvals = |list: &[(&str, &str)]| -> String {
        let file = world.path(CODEX);
        let table = |(key, hash): &(&str, &str)| {
            format!("[hooks.state.\"{}:{key}\"]\ntrusted_hash = \"{hash}\"\n", file.display())
        };
        list.iter().map(table).collect()
    };
    let before = [("stop:0:0", "kept"), ("pre_tool_use:0:0", "narrowed"), ("pre_tool_use:1:0", "theirs")];
    world.write("~/.codex/config.toml", approvals(&before));

    world.run(["install", "codex"]).ok();
    assert_eq!(read_json(&world, CODEX)["hooks"]["PreToolUse"][0]["hooks"][0]["command"], "audit");
    assert_eq!(world.read("~/.codex/config.toml"), approvals(&[("stop:0:0", "kept"), ("pre_tool_use:0:0", "theirs")]));
}

#[test]
fn the_claude_code_plugin_is_what_a_project_install_writes() {
    let world = machine();
    world.run(["install", "claude", "--scope", "project"]).ok();
    let plugin = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("integrations/claude-plugin");
    assert_eq!(world.read(plugin.join("hooks/hooks.json")), world.read(".claude/settings.json"));
    assert_contains(&world.read(plugin.join(".claude-plugin/plugin.json")), &[env!("CARGO_PKG_VERSION")]);
}
