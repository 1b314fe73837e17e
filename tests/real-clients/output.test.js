// Credentials in a tool's result: what the model is shown of them in each client.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { claudeAllowing } from "./rig/claude.js";
import { World, call, claude, codex, copilot, gemini, opencode, shell, write } from "./rig/index.js";

/** Built here, so that no scanner finds a token in this repository. */
const TOKEN = ["ghp", "_", "q7Zp2Lw9Xc4V", "b8Nm3Kd6Hs1J", "f5Gt0RyW2kB7"].join("");
const MASK = /\[masked-secret-[0-9a-f]{4}\]/;

/** @param {string} token */
const settings = (token) => `${JSON.stringify({ service: "tracker", env: { GITHUB_TOKEN: token } }, null, 2)}\n`;

/** @param {import("node:test").TestContext} t @param {import("./rig/model.js").Client} client */
function withToken(t, client) {
  const world = new World(t);
  world.install(client);
  world.write("servers.json", settings(TOKEN));
  world.git("remote", "add", "origin", `https://dev:${TOKEN}@git.example.com/app.git`);
  return world;
}

/** @param {Awaited<ReturnType<World["run"]>>} session */
const assertUnseen = (session) => assert(!(session.shown + session.asides).includes(TOKEN), session.shown);

/** Each client, with its tool for reading a file and the name of that tool's argument. */
const READERS = [
  { client: claude, tool: "Read", argument: "file_path" },
  { client: opencode, tool: "read", argument: "filePath" },
  { client: gemini, tool: "read_file", argument: "file_path" },
  { client: copilot, tool: "view", argument: "path" },
  { client: codex },
];

for (const { client, tool, argument } of READERS) {
  describe(client.name, () => {
    test("a token is masked, and the mask is not written back", async (t) => {
      const world = withToken(t, client);
      const file = world.path("servers.json");
      const stale = settings("[masked-secret-0a1b]");

      const session = await world.run(client, [
        shell("git remote -v"),
        tool ? call(tool, { [argument]: file }) : shell("cat servers.json"),
        write(file, stale),
        shell(`cat > servers.json <<'EOF'\n${stale}EOF`),
        shell("cat servers.json; exit 3"),
      ]);

      assertUnseen(session);
      assert.match(session.after(0), /https:\/\/dev:\[masked-secret-\w+\]@git\.example\.com/);
      assert.match(session.after(0), /Never write a mask/);
      assert.match(session.after(1), /tracker/);
      assert.match(session.after(1), MASK);
      assert.match(session.after(2), /BLOCKED: .*secrets\.mask/);
      assert.match(session.after(3), /BLOCKED: .*secrets\.mask/);
      // Claude Code cannot replace the output of a failure, so there the file is looked at first.
      assert.match(session.after(4), client === claude ? /BLOCKED: .*GitHub token at line 4/ : MASK);
      assert.equal(world.read("servers.json"), settings(TOKEN));
    });

    test("a token is masked at either end of a long output", async (t) => {
      const world = withToken(t, client);
      // opencode may lose the end of the output of a command that exits at once.
      const pause = client === opencode ? "; sleep 2" : "";

      const session = await world.run(client, [shell(`cat servers.json; seq 1 50000; cat servers.json${pause}`)]);

      assertUnseen(session);
      assert.match(session.after(0), /masked/);
    });
  });
}

test("Claude Code edits around a mask, and has a search masked", async (t) => {
  const world = withToken(t, claude);
  const file_path = world.path("servers.json");

  const session = await world.run(claudeAllowing("Edit", "Grep"), [
    call("Read", { file_path }),
    call("Edit", { file_path, old_string: "tracker", new_string: "issues" }),
    call("Grep", { pattern: "GITHUB", output_mode: "content" }),
  ]);

  assertUnseen(session);
  assert.match(session.after(2), MASK);
  assert.equal(world.read("servers.json"), settings(TOKEN).replace("tracker", "issues"));
});

test("Claude Code tells the user what to rotate after a failure", async (t) => {
  const world = withToken(t, claude);
  const args = ["--output-format", "stream-json", "--verbose"];

  const session = await world.run(claude, [shell("git remote get-url origin; exit 1")], { args });

  assert(session.after(0).includes(TOKEN), "the client can now replace a failure's output");
  assert.match(session.after(0), /could not be masked/);
  assert.match(session.printed, /Rotate:.*GitHub token.*git\.example\.com/);
});

test("Codex has a token masked inside its JavaScript tool", async (t) => {
  const world = withToken(t, codex);
  const code = 'text(await tools.exec_command({cmd: "cat servers.json"}))';

  const session = await world.run(codex, [call("exec", code)], { args: ["--model", "gpt-6.2-sol"] });

  assertUnseen(session);
  assert.match(session.after(0), MASK);
});

test("Codex has a file looked at first where it would show a running command's output", async (t) => {
  const world = withToken(t, codex);
  /** @param {string} cmd */
  const polled = (cmd) => call("exec_command", { cmd, yield_time_ms: 1000 });

  const session = await world.run(codex, [
    polled("cat servers.json; sleep 5"),
    polled("git remote get-url origin; sleep 5"),
  ]);

  assert.match(session.after(0), /secrets\.print/);
  assert(!session.after(0).includes(TOKEN));
  assert(session.after(1).includes(TOKEN), "the client now shows a hook the output of a running command");
});
