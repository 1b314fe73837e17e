// What is particular to Copilot CLI: it runs a project's hooks for Claude Code, and runs its hooks one after another.

import assert from "node:assert/strict";
import { test } from "node:test";

import { World, call, claude, copilot, say, shell, write } from "./rig/index.js";

const CLAUDES = ".claude/settings.json";

/** @param {World} world @returns {any[]} */
function trace(world) {
  const lines = world.read(world.hookwright("trace", "path").trim()).trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** The ids of the problems that `doctor` finds with the clients. @param {World} world @returns {string[]} */
function problems(world) {
  const { clients } = JSON.parse(world.spawn([world.binary, "doctor", "--json"]).stdout);
  return clients.flatMap((/** @type {any} */ client) => client.problems.map((/** @type {any} */ it) => it.id));
}

/** Whether a command runs for someone who has the project and no hookwright. @param {World} world */
async function runsWithoutTheBinary(world) {
  world.output(["mv", world.binary, `${world.binary}.moved`]);
  await world.run(copilot, [shell("touch ran")]);
  world.output(["mv", `${world.binary}.moved`, world.binary]);
  return world.exists("ran");
}

test("a committed hook from an earlier release blocks a teammate without the binary, until it is mended", async (t) => {
  const world = new World(t);
  world.install(claude, "--scope", "project");
  world.write(CLAUDES, world.read(CLAUDES).replaceAll(" || true", ""));

  assert(!(await runsWithoutTheBinary(world)));
  assert.deepEqual(problems(world), ["fails-closed"]);

  world.install(copilot, "--scope", "project");
  assert.deepEqual(problems(world), []);
  assert(await runsWithoutTheBinary(world));
});

test("through the hook for Claude Code alone, its file tools are judged and its failures learned", async (t) => {
  const world = new World(t);
  world.install(claude, "--scope", "project");
  world.write(".env", `DATABASE_PASSWORD=${["q7Zp2Lw9", "Xc4Vb8Nm"].join("")}\n`);
  world.write("notes.txt", "PASSWORD policy\n");
  const registered = world.read(CLAUDES);

  const session = await world.run(copilot, [
    call("view", { path: world.path(".env") }),
    call("grep", { pattern: "PASSWORD", paths: ["notes.txt", ".env"], output_mode: "content" }),
    call("grep", { pattern: "PASSWORD", paths: "notes.txt .env", output_mode: "content" }),
    call("edit", { path: world.path(CLAUDES), old_str: '"PreToolUse"', new_str: '"Unused"' }),
    shell("frobnicate --all"),
  ]);

  assert.match(session.after(0), /(BLOCKED|CONFIRM): .*\.env/s);
  assert.match(session.after(1), /(BLOCKED|CONFIRM): .*\.env/s);
  assert.match(session.after(2), /(BLOCKED|CONFIRM): .*\.env/s);
  assert.match(session.after(3), /(BLOCKED|CONFIRM): .*self\.hooks/s);
  assert.equal(world.read(CLAUDES), registered);
  assert.match(world.hookwright("learn", "query", "frobnicate"), /exit: 127/);
  assert(trace(world).every((line) => line._meta.client === "copilot"));
  assert.match(
    world.hookwright("doctor"),
    /Copilot CLI: on\n {2}project scope, \.claude\/settings\.json: self-test passed/,
  );
});

test("registered three times, each event counts once and each thing is said once", async (t) => {
  const world = new World(t);
  world.install(copilot);
  world.hookwright("install", "claude", "copilot", "--scope", "project");
  world.write("~/.config/hookwright/config.toml", '[stop]\ntest = "false"\nmax_blocks = 2\n');
  const correction = ["--original", "mkdir", "--corrected", "touch", "--correction-type", "tool-preference"];
  world.hookwright("learn", "correction", ...correction, "--apply");

  const session = await world.run(copilot, [shell("mkdir made"), say("One."), say("Two."), say("Three.")]);

  assert.equal(world.read("made"), "");
  assert.equal(session.after(0).match(/touch made/g)?.length, 1, session.after(0));
  assert.match(session.after(1), /check 1 of 2/);
  assert.match(session.after(2), /check 2 of 2/);
  assert.equal(session.printed.match(/the work is NOT done/g)?.length, 1, session.printed);
  const calls = trace(world).filter(({ _meta }) => _meta.tool && !_meta.part);
  assert.deepEqual(
    calls.map(({ _meta }) => [_meta.event, _meta.duplicate ?? false]),
    ["PreToolUse", "PostToolUse"].flatMap((event) => [false, true, true].map((isRepeat) => [event, isRepeat])),
  );
});

test("registered twice, one of several calls that are made together is refused, and the others run", async (t) => {
  const world = new World(t);
  world.install(copilot);
  world.install(claude, "--scope", "project");
  const check = "jq -r .tool_input.command | tee -a ~/checked | grep -qv ledger || exit 2";
  world.write("~/.config/hookwright/config.toml", `[[checks]]\nid = "no"\non = "before-tool"\nrun = "${check}"\n`);
  const commands = ["touch first", "touch second", "touch ledger"];

  await world.run(copilot, [
    { ...copilot.shell(commands[0]), along: commands.slice(1).map((it) => copilot.shell(it)) },
  ]);

  assert.deepEqual(
    ["first", "second", "ledger"].filter((file) => world.exists(file)),
    ["first", "second"],
  );
  assert.deepEqual(world.read("~/checked").trim().split("\n"), commands);
});

test("a patch is judged file by file", async (t) => {
  const world = new World(t);
  world.install(copilot);
  /** @param {string} file */
  const adding = (file) =>
    call("apply_patch", { input: `*** Begin Patch\n*** Add File: ${file}\n+a\n*** End Patch\n` });

  const env = { COPILOT_MODEL: "gpt-5.4" };
  const session = await world.run(copilot, [adding("new.txt"), adding(".git/HEAD")], { env });

  assert.equal(world.read("new.txt"), "a\n");
  assert.match(session.after(1), /(BLOCKED|CONFIRM): .*\.git/s);
});

test("a failure is learned from the end of a long output, and from a command in the background", async (t) => {
  const world = new World(t);
  world.install(copilot);
  world.commit({
    "bin/long": "#!/bin/sh\nseq 30000\necho 'error: the ledger is locked'\nexit 5\n",
    "bin/late": "#!/bin/sh\nsleep 1\ntouch late.txt\nexit 4\n",
  });

  await world.run(copilot, [
    shell("bin/long"),
    call("bash", { command: "bin/late", description: "Late", mode: "async", shellId: "job" }),
    call("read_bash", { shellId: "job", delay: 20 }),
  ]);

  assert.match(world.hookwright("learn", "query", "bin/long"), /exit: 5/);
  assert.match(world.hookwright("learn", "list", "--json"), /the ledger is locked/);
  assert.match(world.hookwright("learn", "query", "bin/late"), /exit: 4/);
  assert.match(world.hookwright("review"), /late\.txt/);
});

test("a file is looked at first where the client would show a background command's output unmasked", async (t) => {
  const world = new World(t);
  world.install(copilot);
  const token = ["ghp", "_", "q7Zp2Lw9Xc4V", "b8Nm3Kd6Hs1J", "f5Gt0RyW2kB7"].join("");
  world.write("servers.json", { env: { GITHUB_TOKEN: token } });
  world.git("remote", "add", "origin", `https://dev:${token}@git.example.com/app.git`);
  /** @param {string} command */
  const background = (command) => call("bash", { command, description: "Scripted", mode: "async" });

  const session = await world.run(copilot, [
    background("cat servers.json"),
    background("sleep 1; git remote get-url origin"),
    shell("sleep 4"),
  ]);

  assert.match(session.after(0), /secrets\.print/);
  assert(!session.after(0).includes(token));
  assert(session.shown.includes(token), "the client now shows a hook the output of a background command");
});

test("the task is given again after a compaction", async (t) => {
  const world = new World(t);
  world.install(copilot);
  world.hookwright("task", "start", "Repair the totals");
  const large = { ...copilot.shell("echo large"), tokens: 99_000 };

  const steps = [shell("echo one"), shell("echo two"), large, shell("sleep 1"), shell("echo after")];
  const session = await world.run(copilot, steps, { env: { COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "100000" } });

  const later = session.after(3) + session.after(4);
  assert.match(later, /history has been summarized/);
  assert.equal(later.match(/Current task: task-1 Repair the totals/g)?.length, 1);
  assert.equal(session.asides.match(/Current task/g)?.length, 1, "only the first briefing is summarized away");
  const { archive_dir } = trace(world).find((line) => line._meta.hook === "pre-compact");
  assert.match(world.read(`${archive_dir}/transcript.jsonl`), /echo large/);
});

test("doctor says that hooks are off exactly when the project's settings turn them off", async (t) => {
  for (const file of ["~/.copilot/settings.json", ".github/copilot/settings.json", ".claude/settings.local.json"]) {
    const world = new World(t);
    world.install(copilot);
    world.write(file, { disableAllHooks: true });
    world.write("drafts/plan.txt", "the only copy\n");

    await world.run(copilot, [shell("rm -r drafts")]);

    assert.equal(problems(world).includes("hooks-disabled"), !world.exists("drafts"), file);
  }
});

test("the person is called when it waits for permission, and a check can refuse a prompt", async (t) => {
  const world = new World(t);
  world.install(copilot);
  const ring = '[[checks]]\nid = "ring"\non = "attention"\nrun = "jq -r .message >> ~/rung"\n';
  const refuse =
    '[[checks]]\nid = "no"\non = "prompt"\nrun = "grep -q Deploy || exit 0; echo Not today. >&2; exit 2"\n';
  world.write("~/.config/hookwright/config.toml", ring + refuse);
  world.write("~/outside.txt", "a\n");

  const steps = [call("view", { path: world.path("~/outside.txt") }), shell("sleep 1"), write(world.path("a"), "a")];
  await world.run(copilot, steps);
  assert.match(world.read("~/rung"), /^Path permission needed: .*outside\.txt\n$/);

  await assert.rejects(world.run(copilot, [shell("touch ran")], { prompt: "Deploy." }), /Not today\./);
  assert(!world.exists("ran"));
});
