// What a scenario file needs:
//
//   const world = new World(t);
//   world.install(claude);
//   const session = await world.run(claude, [shell("false"), say("Done.")]);
//   assert.match(session.after(0), /Exit code 1/);
//
// Scripted commands really run. They may name only files that the test made in its own world.

import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";

export { claude, codex, copilot, gemini, opencode };
export { call, say, shell, write } from "./model.js";
export { World } from "./world.js";

/** Those that a scenario for every client runs in. */
export const clients = [claude, opencode, codex, gemini, copilot];
