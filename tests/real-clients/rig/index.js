// What a scenario file needs:
//
//   const world = new World(t);
//   world.install(claude);
//   const session = await world.run(claude, [shell("false"), say("Done.")]);
//   assert.match(session.after(0), /Exit code 1/);
//
// Scripted commands really run. They may name only files that the test made in its own world.

export { claude } from "./claude.js";
export { codex } from "./codex.js";
export { gemini } from "./gemini.js";
export { opencode } from "./opencode.js";
export { call, say, shell, write } from "./model.js";
export { World } from "./world.js";
