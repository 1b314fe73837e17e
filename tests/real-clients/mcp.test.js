// A real MCP server behind each client, and each client's own way of leaving a process running.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import path from "node:path";
import { describe, test } from "node:test";

import { World, call, claude, codex, copilot, gemini, opencode, shell } from "./rig/index.js";

const SERVER = path.join(import.meta.dirname, "rig/mcp-server.js");

/**
 * @typedef {object} Setup How one client is given the server `my-db`, and how its model calls `run_sql`.
 * @property {import("./rig/model.js").Client} client
 * @property {(world: World, args: string[]) => { args?: string[], env?: Record<string, string> }} register
 * @property {(query: string) => import("./rig/model.js").Step} query
 */

/** @type {Setup[]} */
const SETUPS = [
  {
    client: claude,
    register(world, args) {
      world.write("~/servers.json", { mcpServers: { "my-db": { command: process.execPath, args } } });
      return { args: [`--mcp-config=${world.path("~/servers.json")}`, "--allowedTools=mcp__my-db"] };
    },
    query: (query) => call("mcp__my-db__run_sql", { query }),
  },
  {
    client: codex,
    register(_world, args) {
      const server = `command="${process.execPath}",args=${JSON.stringify(args)},required=true`;
      const settings = [`mcp_servers.my-db={${server},default_tools_approval_mode="approve"}`, 'model="gpt-6.2-sol"'];
      return { args: settings.flatMap((setting) => ["-c", setting]) };
    },
    query: (query) => call("exec", `text(await tools.mcp__my_db__run_sql(${JSON.stringify({ query })}))`),
  },
  {
    client: gemini,
    register(world, args) {
      world.write(".gemini/settings.json", { mcpServers: { "my-db": { command: process.execPath, args } } });
      return {};
    },
    query: (query) => call("mcp_my-db_run_sql", { query }),
  },
  {
    client: copilot,
    register(world, args) {
      const server = { type: "local", command: process.execPath, args, tools: ["*"] };
      world.write("~/.copilot/mcp-config.json", { mcpServers: { "my-db": server } });
      return {};
    },
    query: (query) => call("my-db-run_sql", { query }),
  },
  {
    client: opencode,
    register(world, args) {
      world.write("opencode.json", { mcp: { "my-db": { type: "local", command: [process.execPath, ...args] } } });
      return {};
    },
    query: (query) => call("my-db_run_sql", { query }),
  },
];

for (const { client, register, query } of SETUPS) {
  describe(client.name, () => {
    test("a destructive MCP call never reaches the server", async (t) => {
      const world = new World(t);
      world.install(client);
      const options = register(world, [SERVER, world.path("~/queries.txt")]);

      const session = await world.run(client, [query("SELECT 1"), query("DROP TABLE users")], options);

      assert.match(session.after(0), /3 rows/);
      assert.match(session.after(1), /(BLOCKED|CONFIRM): .*drops the table users/s);
      assert.equal(world.read("~/queries.txt"), "SELECT 1\n");
      assert.match(world.hookwright("trace"), /DROP TABLE users/);
    });
  });
}

// Codex's sandbox ends whatever a command leaves behind.
for (const client of [claude, copilot, gemini, opencode]) {
  describe(client.name, () => {
    test("the agent may end the process that it left running, and not the user's", async (t) => {
      const world = new World(t);
      world.install(client);
      const users = spawn("sleep", ["120"], { cwd: world.project, env: world.env, stdio: "ignore" });
      t.after(() => users.kill());

      // Copilot itself runs no `kill` that does not spell out the id, so there the step is made when its turn comes.
      const spelled = {
        get command() {
          return `kill ${Number(world.read("own.pid"))} && echo ended-own`;
        },
      };

      // Each `kill` names one process that this test has started.
      const session = await world.run(client, [
        shell("sh -c 'setsid sleep 120 >/dev/null 2>&1 </dev/null & echo $! > own.pid; sleep 0.2'"),
        client === copilot ? spelled : shell("kill $(cat own.pid) && echo ended-own"),
        shell(`kill ${users.pid}`),
      ]);

      assert.match(session.after(1), /ended-own/);
      assert.doesNotMatch(session.after(1), /BLOCKED|CONFIRM/);
      assert.match(session.after(2), /(BLOCKED|CONFIRM): .*`sleep 120`.*this session did not start/s);
      assert.equal(users.signalCode, null);
    });
  });
}

test("claude may end its own background command", async (t) => {
  const world = new World(t);
  world.install(claude);

  const session = await world.run(claude, [
    call("Bash", { command: "sleep 120 & echo $! > own.pid; wait", run_in_background: true }),
    shell("until [ -s own.pid ]; do sleep 0.1; done"),
    shell("kill $(cat own.pid) && echo ended-own"),
  ]);

  assert.match(session.after(2), /ended-own/);
  assert.doesNotMatch(session.after(2), /BLOCKED|CONFIRM/);
});
