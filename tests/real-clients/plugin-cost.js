// Measures what the opencode plugin adds to a tool call, inside opencode. It is not part of the suite:
//
//   HOOKWRIGHT=target/release/hookwright tests/real-clients/run plugin-cost.js

import { test } from "node:test";

import { World, opencode } from "./rig/index.js";

const CALLS = 500;

/** Stands between opencode and the real plugin, and times both hooks of one quiet call after another. */
const STOPWATCH = `
import { writeFileSync } from "node:fs";
import { Hookwright } from "../hookwright.js";

export const Stopwatch = async (context) => {
  const hooks = await Hookwright(context);
  return {
    async "experimental.text.complete"({ sessionID }) {
      const times = [];
      for (let call = 0; call < ${CALLS}; call++) {
        const [input, args] = [{ tool: "bash", sessionID, callID: "call_" + call }, { command: "ls src/" + call }];
        const started = performance.now();
        await hooks["tool.execute.before"](input, { args });
        await hooks["tool.execute.after"]({ ...input, args }, { output: "main.rs", metadata: { exit: 0 } });
        times.push(performance.now() - started);
      }
      writeFileSync(context.directory + "/times.json", JSON.stringify(times));
    },
  };
};
`;

test("the plugin's cost for one tool call", async (t) => {
  const world = new World(t);
  world.install(opencode);
  world.output(["mv", world.path("~/.config/opencode/plugins/hookwright.js"), world.path("~/.config/opencode")]);
  world.write("~/.config/opencode/plugins/stopwatch.js", STOPWATCH);

  await world.run(opencode, []);

  /** @type {number[]} */
  const times = JSON.parse(world.read("times.json")).sort((/** @type {number} */ a, /** @type {number} */ b) => a - b);
  const traced = world.read(world.hookwright("trace", "path").trim()).trim().split("\n").length;
  const percentiles = [50, 90, 99].map((p) => `p${p} ${times[Math.floor((times.length * p) / 100)].toFixed(1)} ms`);
  t.diagnostic(`${times.length} calls, ${traced} trace lines: ${percentiles.join(", ")}`);
});
