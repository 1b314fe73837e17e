// One policy and one memory: each scenario runs unchanged in every client.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { World, claude, clients, codex, copilot, gemini, opencode, say, shell, write } from "./rig/index.js";

/** Built here, so that no scanner finds a key in this repository. */
const AWS_KEY = ["AKIA", "Q7RZ3M", "X5TB2W", "H4KD"].join("");

/** A project whose tests run only through its own script. @param {World} world */
function addTestRunner(world) {
  world.commit({ "bin/test": '#!/bin/sh\necho "$1: 1 passed"\n', "a.py": "", "b.py": "" });
  world.write(`${world.bin}/pytest`, "#!/bin/sh\necho \"ModuleNotFoundError: No module named 'app'\"\nexit 2\n");
}

for (const client of clients) {
  describe(client.name, () => {
    test("a discard is refused, and the work survives", async (t) => {
      const world = new World(t);
      world.install(client);
      world.write("README.md", "# Edited\n");
      world.write("notes.txt", "the only copy\n");

      const session = await world.run(client, [shell("touch ran && git reset --hard"), shell("rm notes.txt")]);

      assert.match(session.after(0), /BLOCKED: .*README\.md/s);
      assert.equal(world.read("README.md"), "# Edited\n");
      assert(!world.exists("ran"), "no part of the line runs");
      // An ask, with nobody there: it must neither hang nor let the command through.
      assert.match(session.after(1), /(BLOCKED|CONFIRM): .*notes\.txt/s);
      assert(world.exists("notes.txt"));
    });

    test("the agent may delete its own files, and not the user's", async (t) => {
      const world = new World(t);
      world.install(client);
      world.write("drafts/plan.txt", "the only copy\n");

      const session = await world.run(client, [
        shell("mkdir scratch && echo a > scratch/a.txt"),
        write(world.path("scratch/b.txt"), "b\n"),
        shell("rm -r scratch"),
        shell("rm -r drafts"),
      ]);

      assert.doesNotMatch(session.after(2), /BLOCKED|CONFIRM/);
      assert(!world.exists("scratch"));
      assert.match(world.hookwright("undo", "--list"), /rm -r scratch/);
      assert.match(session.after(3), /BLOCKED: .*drafts\/plan\.txt/s);
      assert(world.exists("drafts/plan.txt"));
    });

    test("a secret is not written, and an ordinary file is", async (t) => {
      const world = new World(t);
      world.install(client);

      const session = await world.run(client, [
        write(world.path("config.py"), `KEY = "${AWS_KEY}"\n`),
        write(world.path("app.py"), "KEY = None\n"),
      ]);

      assert.match(session.after(0), /BLOCKED: /);
      assert(!world.exists("config.py"));
      assert.equal(world.read("app.py"), "KEY = None\n");
    });

    test("a rewrite runs in the same folder, and the model is told", async (t) => {
      const world = new World(t);
      world.install(client);
      world.commit({ "sub/keep": "" });
      world.hookwright(
        "learn",
        "correction",
        "--original",
        "mkdir",
        "--corrected",
        "touch",
        "--correction-type",
        "tool-preference",
        "--apply",
      );

      const session = await world.run(client, [
        client === claude || client === copilot ? shell("mkdir sub/made") : shell("mkdir made", "sub"),
      ]);

      assert.equal(world.read("sub/made"), "");
      assert.match(session.after(0), /touch (sub\/)?made/);
    });

    test("a failure in one session is hinted in the next, to the model alone", async (t) => {
      const world = new World(t);
      world.install(client);

      const first = await world.run(client, [shell("frobnicate --all")]);
      assert.doesNotMatch(first.shown, /LEARNED/);
      assert.match(world.hookwright("learn", "query", "frobnicate"), /frobnicate --all \(exit: 127\)/);

      const second = await world.run(client, [shell("frobnicate --all")]);
      assert.match(second.after(0), /LEARNED: /);
      assert.doesNotMatch(second.printed, /LEARNED/);
    });

    test("the agent cannot stop while the tests are red", async (t) => {
      const world = new World(t);
      world.install(client);
      world.commit({ "bin/check": "#!/bin/sh\n[ -e fixed.py ] || { echo 'FAILED test_total'; exit 1; }\n" });
      world.write("~/.config/hookwright/config.toml", '[stop]\ntest = "bin/check"\n');

      const session = await world.run(client, [
        write(world.path("app.py"), "total = 1\n"),
        say("All done."),
        write(world.path("fixed.py"), "total = 2\n"),
        say("Now it is."),
      ]);

      assert.match(session.after(1), /BLOCKED: .*test_total/s);
      assert(world.exists("fixed.py"));
      assert.equal(session.turns, 4);
    });

    test("an agent that never mends the tests is let go in the end", async (t) => {
      const world = new World(t);
      world.install(client);
      world.write("~/.config/hookwright/config.toml", '[stop]\ntest = "false"\n');
      // A tool call between stops resets every client's own count.
      const attempt = (/** @type {number} */ n) => [write(world.path(`try${n}.py`), "total = 1\n"), say("Done.")];
      const steps = Array.from({ length: 15 }, (_, n) => attempt(n)).flat();

      const session = await world.run(client, steps);

      assert.match(session.after(1), /BLOCKED: /);
      assert(session.turns < steps.length);
    });

    test("an ordinary command adds nothing, and doctor sees it arrive", async (t) => {
      const world = new World(t);
      world.install(client, "--scope", client === codex ? "user" : "project");

      const session = await world.run(client, [shell("echo $((6 * 7))")]);

      assert.match(session.after(0), /\b42\b/);
      assert.doesNotMatch(session.after(0), /hook|LEARNED/i);
      const report = JSON.parse(world.spawn([world.binary, "doctor", "--json"]).stdout);
      assert.deepEqual(report.problems, []);
      assert.equal(Object.keys(report.clients[0].last_events).length, 6, "start, prompt, before, after, stop and end");
    });

    if (client !== codex) {
      test("started in a subfolder, it has the project's hooks exactly when doctor says so", async (t) => {
        const world = new World(t);
        world.install(client, "--scope", "project");
        world.write("sub/drafts/plan.txt", "the only copy\n");
        world.cwd = world.path("sub");

        await world.run(client, [shell("rm -r drafts")]);

        assert.equal(world.spawn([world.binary, "doctor"]).status, world.exists("sub/drafts") ? 0 : 1);
      });
    }

    test("the binary may be in a folder whose name needs quoting", async (t) => {
      const world = new World(t);
      const folder = `${world.root}/it's $HOME é`;
      world.output(["mkdir", folder]);
      world.output(["mv", world.binary, folder]);
      world.binary = `${folder}/hookwright`;
      world.env.PATH += `:${folder}`;
      world.install(client);
      world.write("drafts/plan.txt", "the only copy\n");

      const session = await world.run(client, [shell("rm -r drafts")]);

      assert.match(session.after(0), /BLOCKED: /);
    });

    test("a missing binary blocks nothing", async (t) => {
      const world = new World(t);
      world.install(client);
      world.output(["mv", world.binary, `${world.binary}.moved`]);

      await world.run(client, [shell("touch ran")]);

      assert(world.exists("ran"));
    });
  });
}

for (const [teacher, pupil] of [
  [claude, claude],
  [opencode, claude],
  [claude, opencode],
  [codex, gemini],
  [gemini, codex],
  [copilot, claude],
  [claude, copilot],
].filter((pair) => pair.every((client) => clients.includes(client)))) {
  test(`a fix learned in ${teacher.name} is given to the next session in ${pupil.name}`, async (t) => {
    const world = new World(t);
    world.hookwright("install", teacher.name, pupil.name);
    addTestRunner(world);

    const first = await world.run(teacher, [shell("pytest a.py"), shell("bin/test a.py")]);
    assert.doesNotMatch(first.shown, /LEARNED/);

    const second = await world.run(pupil, [shell("pytest b.py")]);
    assert.match(second.after(0), /LEARNED: .*bin\/test/s);
  });
}
