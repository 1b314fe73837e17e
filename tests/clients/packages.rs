//! Installing from where package managers put the binary. `scripts/check-packages` does it with the real managers.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{CLAUDE, edit_json, machine, read_json};
use crate::common::{BINARY, World, assert_contains, finish};

const KEPT: &str = "~/.local/share/hookwright/bin/hookwright";
const NPM: &str = "~/.nvm/versions/node/v22/lib/node_modules/@hookwright/linux-x64/hookwright";

/// Puts a copy of the binary at `name`, and has the world run that.
fn unpack(world: &mut World, name: &str) {
    world.binary = world.path(name);
    fs::create_dir_all(world.binary.parent().unwrap()).unwrap();
    // A file that this process had open for writing might still be open in another test's child, and could not start.
    assert!(world.program("cp").arg(BINARY).arg(&world.binary).status().unwrap().success());
}

/// Makes the world's binary another build of the same version.
fn upgrade(world: &World) {
    world.sh(&format!("echo newer >>'{}'", world.binary.display()));
}

fn command(world: &World, file: &str) -> String {
    read_json(world, file)["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap().to_owned()
}

/// Whether the command that is registered in `file` refuses what it should.
fn protects(world: &World, file: &str) -> bool {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "git push --force origin main"}});
    let mut shell = world.program("sh");
    shell.arg("-c").arg(command(world, file));
    finish(shell, world.payload("PreToolUse", call).to_string().as_bytes()).stdout.contains("BLOCKED")
}

fn problems(world: &World) -> Vec<Value> {
    let report = world.run(["doctor", "--json"]).json();
    report["clients"][0]["problems"].as_array().unwrap().iter().map(|problem| problem["id"].clone()).collect()
}

fn put_on_path(world: &World, script: &str) -> PathBuf {
    let file = world.root.join("bin/hookwright");
    world.write_script(&file, script);
    file
}

#[test]
fn protection_outlives_the_place_that_it_was_installed_from() {
    for (place, kind) in [
        ("~/.cache/uv/archive-v0/a1/bin/hookwright", "a cache"),
        ("~/.npm/_npx/a1/node_modules/@hookwright/linux-x64/hookwright", "a cache"),
        (NPM, "a node_modules folder"),
        (".venv/bin/hookwright", "a Python environment"),
    ] {
        let mut world = machine();
        world.write(".venv/pyvenv.cfg", "home = /usr/bin\n");
        unpack(&mut world, place);
        assert_contains(&world.run(["install", "--dry-run"]).ok(), &[kind, "would be kept"]);
        assert!(!world.path(KEPT).exists());

        assert_contains(&world.run(["install"]).ok(), &[kind, KEPT, "export PATH="]);
        assert_eq!(problems(&world), [""; 0]);
        assert!(!world.run(["install"]).ok().contains(kind), "the copy is made once");
        let data = world.path("~/.local/share/hookwright").metadata().unwrap();
        assert_eq!(data.permissions().mode() & 0o077, 0, "the folder of lessons and saved work stays private");

        fs::remove_file(&world.binary).unwrap();
        assert!(protects(&world, CLAUDE), "{place}");
    }
}

#[test]
fn a_tool_manager_s_own_link_is_registered_so_that_its_upgrades_take_effect() {
    let mut world = machine();
    world.write("~/.local/share/uv/tools/hookwright/pyvenv.cfg", "home = /usr/bin\n");
    unpack(&mut world, "~/.local/share/uv/tools/hookwright/bin/hookwright");
    let link = world.path("~/.local/bin/hookwright");
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    symlink(&world.binary, &link).unwrap();

    world.run(["install"]).ok();
    assert!(command(&world, CLAUDE).starts_with(link.to_str().unwrap()));
    assert!(!world.path(KEPT).exists());
    upgrade(&world);
    assert_eq!(problems(&world), [""; 0]);
}

#[test]
fn doctor_says_when_an_upgrade_has_not_reached_the_hooks() {
    let mut world = machine();
    unpack(&mut world, NPM);
    world.run(["install"]).ok();
    upgrade(&world);
    assert_eq!(problems(&world), ["other-version"]);
    world.run(["install"]).ok();
    assert_eq!(problems(&world), [""; 0]);

    fs::remove_file(world.path(KEPT)).unwrap();
    world.write_script(KEPT, &format!("#!/bin/sh\n[ $1 = hook ] && exec '{BINARY}' \"$@\"\necho hookwright 0.0.7\n"));
    assert_eq!(world.run(["doctor", "--json"]).json()["clients"][0]["registrations"][0]["version"], "0.0.7");
    assert_contains(&world.run(["doctor"]).ok(), &["which is version 0.0.7, and this is", "hookwright install"]);
}

#[test]
fn a_lasting_install_takes_over_from_an_earlier_copy() {
    let mut world = machine();
    unpack(&mut world, NPM);
    world.run(["install", "claude", "codex"]).ok();

    unpack(&mut world, "~/.cargo/bin/hookwright");
    assert_contains(&world.run(["install", "claude"]).ok(), &["replaced by a link to ~/.cargo/bin/hookwright"]);
    assert_eq!(fs::read_link(world.path(KEPT)).unwrap(), world.binary, "Codex's registration still names it");

    world.binary = world.path(NPM);
    upgrade(&world);
    world.run(["install", "claude"]).ok();
    assert!(!world.path(KEPT).is_symlink());
    assert_eq!(fs::read(world.path("~/.cargo/bin/hookwright")).unwrap(), fs::read(BINARY).unwrap());
}

#[test]
fn a_project_s_registration_goes_past_the_launcher() {
    const PROJECT: &str = ".claude/settings.json";
    let mut world = machine();
    unpack(&mut world, NPM);
    let started = world.path("~/started");
    let launcher = put_on_path(&world, &format!("#!/bin/sh\ntouch '{}'\nexec '{BINARY}' \"$@\"\n", started.display()));
    world.run(["install", "--scope", "project"]).ok();
    assert!(protects(&world, PROJECT) && !started.exists());
    assert_eq!(problems(&world), [""; 0]);

    // Version 1 wrote the command without the copy's folder.
    world.write(PROJECT, world.read(PROJECT).replace("$HOME/.local/share/hookwright/bin:", ""));
    assert_eq!(problems(&world), ["launcher"]);
    fs::remove_file(launcher).unwrap();
    assert!(!protects(&world, PROJECT));
    assert_eq!(problems(&world), ["missing-binary"]);
}

#[test]
fn a_project_s_registration_goes_past_a_shim_to_a_binary_that_lasts() {
    let mut world = machine();
    unpack(&mut world, "~/.pyenv/versions/3.12/bin/hookwright");
    let shim = put_on_path(&world, &format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"));
    world.run(["install"]).ok();
    assert!(!world.path(KEPT).exists(), "a registration by path needs no link");
    world.run(["uninstall"]).ok();

    assert_contains(&world.run(["install", "--scope", "project"]).ok(), &["would be found first", KEPT]);
    assert_eq!(problems(&world), [""; 0]);
    fs::remove_file(shim).unwrap();
    assert!(protects(&world, ".claude/settings.json"));
}

#[test]
fn the_advised_path_lets_a_later_upgrade_come_first() {
    let mut world = machine();
    unpack(&mut world, NPM);
    let said = world.run(["install"]).ok();
    let export = said.lines().find(|line| line.contains("export PATH=")).unwrap();
    let found = || PathBuf::from(world.sh(&format!("{export}; command -v hookwright")).trim_end());
    assert_eq!(found(), world.path(KEPT));
    assert_eq!(put_on_path(&world, "#!/bin/sh\n"), found());
}

#[test]
fn copilot_s_fix_for_claude_code_s_registration_is_one_that_works() {
    let mut world = machine();
    world.write("~/.copilot/config.json", "{}");
    unpack(&mut world, NPM);
    world.run(["install", "claude", "--scope", "local"]).ok();
    upgrade(&world);
    let copilots = || {
        let report = world.run(["doctor", "--json"]).json();
        let copilot = report["clients"].as_array().unwrap().iter().find(|client| client["name"] == "copilot").unwrap();
        copilot["problems"].as_array().unwrap().iter().find(|problem| problem["id"] == "other-version").cloned()
    };
    let problem = copilots().unwrap();
    world.run(problem["fix"].as_str().unwrap().split('`').nth(1).unwrap().split(' ').skip(1)).ok();
    assert_eq!(copilots(), None);
}

#[test]
fn a_cached_binary_that_an_earlier_release_registered_is_reported_and_mended() {
    let mut world = machine();
    unpack(&mut world, "~/.cache/uv/archive-v0/a1/bin/hookwright");
    world.run(["install"]).ok();
    let cached = command(&world, CLAUDE).replace(world.path(KEPT).to_str().unwrap(), world.binary.to_str().unwrap());
    edit_json(&world, CLAUDE, |settings| settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"] = cached.into());
    assert_eq!(problems(&world), ["passing-binary"]);
    world.run(["install"]).ok();
    assert_eq!(problems(&world), [""; 0]);
}

#[test]
fn the_copy_for_everyone_is_outside_the_administrator_s_home() {
    let mut world = machine();
    unpack(&mut world, NPM);
    world.sh(&format!("umask 077; '{}' install claude --scope managed", world.binary.display()));
    let kept = world.root.join("system/usr/local/lib/hookwright/hookwright");
    for path in kept.ancestors().take(3) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o755, "{}", path.display());
    }
    assert!(!world.path(KEPT).exists());
}

#[test]
fn uninstall_names_all_that_stays() {
    let mut world = machine();
    unpack(&mut world, NPM);
    world.run(["install"]).ok();
    world.settings("unattended = true\n");
    world.write(".hookwright.toml", "");
    world.bash("ls");
    let said = world.run(["uninstall"]).ok();
    assert_contains(&said, &[KEPT, NPM, ".hookwright.toml"]);

    let named: Vec<_> = said.lines().filter_map(|line| Some(world.path(line.trim().split_once(": ")?.0))).collect();
    for entry in walkdir::WalkDir::new(&world.home).into_iter().flatten().filter(|entry| !entry.file_type().is_dir()) {
        let is_users = entry.path().starts_with(&world.project) || entry.file_name() == ".gitconfig";
        assert!(is_users || named.iter().any(|path| entry.path().starts_with(path)), "{}", entry.path().display());
    }
}

#[test]
fn the_agent_cannot_remove_the_copy_or_the_package() {
    let mut world = machine();
    world.set_env("XDG_DATA_HOME", world.path("~/data"));
    world.write_script(KEPT, "#!/bin/sh\n");
    for command in [
        "rm ~/.local/share/hookwright/bin/hookwright",
        "uv tool uninstall hookwright",
        "pip uninstall -y hookwright",
        "npm un -g hookwright",
        "npm r -g @hookwright/linux-x64",
        "npx hookwright pause 1h",
        "uvx hookwright@latest uninstall",
    ] {
        assert_eq!(world.bash(command).reply.decision(), "deny", "{command}");
    }
}
