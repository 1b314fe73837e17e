// Copilot CLI in prompt mode, against the chat completions API.

import { chatCompletions } from "./chat-completions.js";
import { installed } from "./world.js";

export const COPILOT = installed(`@github/copilot-linux-${process.arch}/copilot`);

/** The client unpacks 235 MB of itself at its first start, so all worlds share one place for that. */
const UNPACKED = installed(".cache");

/** @type {import("./model.js").Client} */
export const copilot = {
  name: "copilot",

  launch(world, url, prompt) {
    const config = "~/.copilot/config.json";
    if (!world.exists(config)) world.write(config, { trustedFolders: [world.project] });
    return {
      argv: [COPILOT, "--allow-all-tools", "-p", prompt],
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        // The model's name picks the tools.
        COPILOT_MODEL: "claude-sonnet-4.5",
        XDG_CACHE_HOME: UNPACKED,
      },
    };
  },

  shell: (command) => ({ tool: "bash", input: { command, description: "Scripted" } }),
  write: (path, content) => ({ tool: "create", input: { path, file_text: content } }),

  ...chatCompletions,
  // The request for a summary offers the tools too.
  isTurn: (path, body) =>
    chatCompletions.isTurn(path, body) && !JSON.stringify(body.messages.at(-1)).includes("is being compacted"),
};
