// The plugin's own behaviour in opencode. A stand-in for the binary gives it each reply and fault on demand.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { World, call, opencode, say, shell } from "./rig/index.js";
import { Model } from "./rig/model.js";

/** Installs the plugin, then puts a script in the binary's place.
 * @param {World} world @param {Record<string, string>} answers Shell code, by a pattern for the payload. */
function standIn(world, answers) {
  world.install(opencode);
  world.output(["rm", world.binary]);
  const cases = Object.entries(answers).map(([pattern, code]) => `*${pattern}*) ${code} ;;`);
  const log = `printf '%s\\n' "$payload" >> ~/payloads.jsonl`;
  world.write(world.binary, `#!/bin/sh\npayload=$(cat)\n${log}\ncase $payload in\n${cases.join("\n")}\nesac\n`);
  return () =>
    world
      .read("~/payloads.jsonl")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
}

/** @param {object} fields */
const reply = (fields) => `echo '${JSON.stringify(fields)}'`;

const BLOCK_ONCE = `[ -e ~/blocked ] || { sleep 1; touch ~/blocked; ${reply({ block: "KEEP-GOING" })}; }`;

test("every hint reaches the model once, and none the user", async (t) => {
  const world = new World(t);
  standIn(world, {
    "session.start*compact": reply({ context: "HINT-compacted" }),
    "session.start": reply({ context: "HINT-start" }),
    "chat.message": reply({ context: "HINT-prompt" }),
    "execute.before*one": reply({ context: "HINT-before" }),
    "execute.after*one": reply({ context: "HINT-after" }),
    "session.compacting": reply({ context: "HINT-summary" }),
  });

  const big = { ...call("bash", { command: "echo big" }), tokens: 99_000 };
  const session = await world.run(opencode, [shell("echo one"), shell("echo two"), big]);

  assert.deepEqual(session.opening.match(/HINT-\w+/g), ["HINT-start", "HINT-prompt"]);
  assert.deepEqual(session.after(0).match(/HINT-\w+/g), ["HINT-before", "HINT-after"]);
  assert.doesNotMatch(session.after(1), /HINT/);
  assert.match(session.asides, /HINT-summary/);
  assert.match(session.after(2), /HINT-compacted/);
  assert.doesNotMatch(session.printed, /HINT/);
});

test("a binary that crashes, babbles or hangs blocks nothing", async (t) => {
  const world = new World(t);
  standIn(world, { "before*hangs": "exec sleep 600", crashes: "exit 101", "": "echo '{broken'" });
  const plugin = "~/.config/opencode/plugins/hookwright.js";
  world.write(plugin, world.read(plugin).replace("usual: 30_000", "usual: 2_000"));

  await world.run(
    opencode,
    ["crashes", "babbles", "hangs"].map((name) => shell(`touch ${name}`)),
  );

  assert(["crashes", "babbles", "hangs"].every((name) => world.exists(name)));
});

test("two copies send each event once, a subagent's under its parent, and a summary is no stop", async (t) => {
  const world = new World(t);
  world.install(opencode, "--scope", "project");
  const payloads = standIn(world, {});

  await world.run(opencode, [
    call("task", { description: "Child", prompt: "Child task.", subagent_type: "general" }),
    shell("echo child"),
    say("Child done."),
    { ...call("read", { filePath: world.path("absent") }), tokens: 99_000 },
  ]);

  const sent = payloads().map(({ hook, root, input }) =>
    [input.sessionID !== root && "child", input.part?.type ?? hook, input.tool ?? input.source]
      .filter(Boolean)
      .join(" "),
  );
  assert.deepEqual(
    sent.sort(),
    [
      "session.start startup",
      "chat.message",
      "tool.execute.before task",
      "child chat.message",
      "child tool.execute.before bash",
      "child tool.execute.after bash",
      "child step-finish",
      "tool.execute.after task",
      "tool.execute.before read",
      "tool",
      "experimental.session.compacting",
      "session.start compact",
      "step-finish",
      "dispose",
    ].sort(),
  );
});

test("a plan session that is sent back stays a plan session", async (t) => {
  const world = new World(t);
  standIn(world, { "step-finish": BLOCK_ONCE });

  const session = await world.run(opencode, [say("First."), say("Second.")], { args: ["--agent", "plan"] });

  assert.match(session.after(0), /KEEP-GOING/);
  assert.doesNotMatch(session.after(0), /from plan to build/);
  assert.match(session.printed, /Second\./);
});

test("the terminal UI is sent back too", async (t) => {
  const world = new World(t);
  standIn(world, { "step-finish": BLOCK_ONCE });
  const model = new Model(opencode, [say("First."), shell("touch continued"), say("Second.")]);
  t.after(() => model.close());
  const { argv, env } = opencode.launch(world, await model.listen(), "");

  const terminal = spawn("script", ["--quiet", "--command", `exec '${argv[0]}' --prompt Go`, "/dev/null"], {
    cwd: world.project,
    env: { ...world.env, ...env },
    stdio: ["pipe", "ignore", "ignore"],
  });
  for (let waited = 0; waited < 120 && model.news.length < 3; waited += 0.25) await sleep(250);
  terminal.kill();
  await once(terminal, "exit");

  assert.match(model.news[1], /KEEP-GOING/);
  assert(world.exists("continued"));
});
