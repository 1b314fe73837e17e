// Folders that the user has granted in the client.

import assert from "node:assert/strict";
import { test } from "node:test";

import { World, claude, codex, copilot, shell, write } from "./rig/index.js";

/** Has the agent write a file in each folder, and says which are there afterwards.
 * @param {World} world @param {import("./rig/model.js").Client} client @param {string[]} folders @param {string[]} args */
async function written(world, client, folders, args) {
  for (const folder of folders) world.write(`~/${folder}/keep`, "");
  const steps = folders.map((folder) => write(world.path(`~/${folder}/new.md`), "new\n"));
  const session = await world.run(client, steps, { args });
  assert.match(session.after(folders.length - 1), /BLOCKED: .*paths\.outside-project/s);
  return folders.filter((folder) => world.exists(`~/${folder}/new.md`));
}

test("Claude Code writes in the folders of its command line and its settings, and in no other", async (t) => {
  const world = new World(t);
  world.write("~/.claude/settings.json", {
    permissions: { additionalDirectories: ["~/listed"] },
    autoMemoryDirectory: "~/memory",
  });
  world.install(claude);
  const granted = ["first", "second", "listed", "memory"];

  const args = ["--add-dir", "../home/first", world.path("~/second")];
  assert.deepEqual(await written(world, claude, [...granted, "other"], args), granted);
});

test("a project's shared settings grant a folder when Claude Code takes them to", async (t) => {
  for (const trusted of [false, true]) {
    const world = new World(t);
    world.install(claude);
    world.write(".claude/settings.json", { permissions: { additionalDirectories: ["../home/lib"] } });
    world.write("~/.claude.json", { projects: { [world.project]: { hasTrustDialogAccepted: trusted } } });
    world.write("~/lib/keep", "");

    const session = await world.run(claude, [write(world.path("~/lib/new.md"), "new\n")]);

    assert.equal(/Additional working directories/.test(session.opening), trusted);
    assert.equal(world.exists("~/lib/new.md"), trusted);
  }
});

test("a skill of the user's is left to Claude Code's own permissions", async (t) => {
  const world = new World(t);
  world.install(claude);

  await world.run(claude, [write(world.path("~/.claude/skills/tidy/SKILL.md"), "Tidy up.\n")]);

  const trace = world.read(world.hookwright("trace", "path").trim());
  assert.match(trace, /"decision":"allow".*skills\/tidy\/SKILL\.md/);
  assert.doesNotMatch(trace, /paths\.outside-project/);
});

test("Codex writes in the folders that it was given, with or without a transcript", async (t) => {
  for (const more of [[], ["--ephemeral"]]) {
    const world = new World(t);
    world.write("~/.codex/config.toml", `sandbox_workspace_write.writable_roots = ["${world.path("~/listed")}"]\n`);
    world.install(codex);

    const args = ["--add-dir", "../home/added", ...more];
    assert.deepEqual(await written(world, codex, ["added", "listed", "other"], args), ["added", "listed"]);
  }
});

test("Copilot writes in the folders of its command line, and in no other", async (t) => {
  const world = new World(t);
  world.install(copilot);

  const args = ["--add-dir", "../home/first", "--add-dir", world.path("~/second")];
  assert.deepEqual(await written(world, copilot, ["first", "second", "other"], args), ["first", "second"]);
});

test("the agent does not grant itself a folder unasked", async (t) => {
  const world = new World(t);
  world.install(claude);
  const settings = JSON.stringify({ permissions: { additionalDirectories: ["~"] } });

  await world.run(claude, [shell(`mkdir .claude && echo '${settings}' > .claude/settings.local.json`)]);

  // The client asks about this folder too, and shows its own question in place of ours.
  assert.match(world.read(world.hookwright("trace", "path").trim()), /"rule":"self\.grant"/);
  assert(!world.exists(".claude/settings.local.json"));
});
