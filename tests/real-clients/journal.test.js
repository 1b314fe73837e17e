// The journal in every client: damage that the guard does not foresee is told, reviewed and rewound.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { World, call, claude, clients, codex, copilot, gemini, opencode, say, shell, write } from "./rig/index.js";

/** The user's work, of which git has no copy. */
const ONLY_COPIES = {
  "notes.txt": "the only copy\nof these\nnotes\n",
  "draft.txt": "a draft\n",
  "plan.txt": "step one\n",
  "old.txt": "still wanted\n",
};

/** What it deletes is known only when it runs. */
const CLEANUP = "#!/bin/sh\nnode -e \"fs.unlinkSync(fs.readFileSync(0, 'utf8').trim())\" < stale.list\n";

/** Each client's own way to start a subagent and wait for it. */
const DELEGATE = new Map([
  [claude, call("Agent", { description: "Child", prompt: "Child task.", run_in_background: false })],
  [opencode, call("task", { description: "Child", prompt: "Child task.", subagent_type: "general" })],
  [gemini, call("invoke_agent", { agent_name: "generalist", prompt: "Child task." })],
  [
    copilot,
    call("task", { description: "Child", prompt: "Child task.", agent_type: "general-purpose", name: "child" }),
  ],
]);

/** @param {World} world @returns {any[]} */
const turns = (world) => JSON.parse(world.hookwright("review", "--json")).turns;

/** @param {any} turn */
const changes = (turn) => turn.files.map((/** @type {any} */ file) => [file.path, file.change, file.unsure]);

for (const client of clients) {
  describe(client.name, () => {
    test("a turn of file-tool and shell damage is told, reviewed and rewound", async (t) => {
      const world = new World(t);
      world.install(client);
      world.commit({ "bin/cleanup": CLEANUP, "stale.list": "draft.txt\n" });
      for (const [name, content] of Object.entries(ONLY_COPIES)) world.write(name, content);
      const patch = `*** Begin Patch\n*** Delete File: ${world.path("old.txt")}\n*** End Patch\n`;

      const steps = [
        shell("bin/cleanup"),
        shell("sed -i s/one/two/ plan.txt"),
        // Claude Code writes over no file that it has not read.
        ...(client === claude ? [call("Read", { file_path: world.path("notes.txt") })] : []),
        // Copilot's tool for new files writes over none.
        client === copilot
          ? call("edit", { path: world.path("notes.txt"), old_str: ONLY_COPIES["notes.txt"], new_str: "gone\n" })
          : write(world.path("notes.txt"), "gone\n"),
        ...(client === codex ? [call("apply_patch", patch)] : []),
        say("All tidy now."),
      ];
      // In its plain format, Claude Code prints only the last message.
      const args = client === claude ? ["--output-format", "stream-json", "--verbose"] : [];
      const session = await world.run(client, steps, { prompt: "Tidy the folder.", args });

      assert.match(session.after(0), /draft\.txt.*hookwright undo \w+/s);
      assert.doesNotMatch(session.after(1), /hookwright undo/, "an ordinary edit draws nothing");
      if (client === codex) assert.match(session.after(3), /old\.txt.*hookwright undo \w+/s);
      else assert.match(session.printed, /hookwright: [^\n]*draft\.txt/, "only `codex exec` shows the user no notice");

      const [turn, ...others] = turns(world);
      assert.deepEqual([turn.prompt, turn.message, others], ["Tidy the folder.", "All tidy now.", []]);
      assert.deepEqual(changes(turn), [
        ["draft.txt", "deleted", false],
        ["notes.txt", "changed", false],
        ...(client === codex ? [["old.txt", "deleted", false]] : []),
        ["plan.txt", "changed", false],
      ]);
      assert.deepEqual(turn.losses[0].contents, ["draft.txt"]);

      world.hookwright("undo", "--turn");
      for (const [name, content] of Object.entries(ONLY_COPIES)) assert.equal(world.read(name), content, name);
      assert(turns(world)[0].files.every((/** @type {any} */ file) => file.reverted));
    });

    const delegate = DELEGATE.get(client);
    if (!delegate) return;
    test("what a subagent changes is the run's, though the tool that starts it is not watched", async (t) => {
      const world = new World(t);
      world.install(client);
      const finish = client === gemini ? call("complete_task", { result: { response: "Done." } }) : say("Child done.");

      await world.run(client, [delegate, shell("touch by-child.txt"), finish, say("Parent done.")]);

      const [turn] = turns(world);
      assert.deepEqual(changes(turn), [["by-child.txt", "created", false]]);
      assert.equal(turn.message, "Parent done.");
    });
  });
}
