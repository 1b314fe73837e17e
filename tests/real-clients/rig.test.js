// The rig without hookwright. The other files show that a command was stopped; this one shows that it would have run.

import assert from "node:assert/strict";
import { test } from "node:test";

import { World, clients, shell, write } from "./rig/index.js";

for (const client of clients) {
  test(`${client.name} alone runs every step`, async (t) => {
    const world = new World(t);
    world.write("drafts/plan.txt", "the only copy\n");

    const session = await world.run(client, [
      shell("echo $((6 * 7))"),
      write(world.path("new.txt"), "one\n"),
      shell("rm -r drafts"),
    ]);

    assert.match(session.after(0), /\b42\b/);
    assert.equal(world.read("new.txt"), "one\n");
    assert(!world.exists("drafts"));
  });
}
