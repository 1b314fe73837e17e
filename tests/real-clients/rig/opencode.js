// `opencode run`, against the chat completions API.

import { chatCompletions } from "./chat-completions.js";
import { installed } from "./world.js";

export const OPENCODE = installed(`opencode-linux-${process.arch}/bin/opencode`);

const QUIET = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"];

/** @type {import("./model.js").Client} */
export const opencode = {
  name: "opencode",

  launch(world, url, prompt) {
    world.write("~/.config/opencode/opencode.json", {
      model: "mock/scripted",
      enabled_providers: ["mock"],
      share: "disabled",
      provider: {
        mock: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${url}/v1`, apiKey: "dummy" },
          models: { scripted: { tool_call: true, limit: { context: 100_000, output: 4000 } } },
        },
      },
    });
    // opencode installs its plugin package into each config folder, and offline it waits a minute for that to fail.
    for (const folder of ["~/.config/opencode", ".opencode"].filter((name) => world.exists(name))) {
      world.write(`${folder}/node_modules/.keep`, "");
      world.write(`${folder}/package-lock.json`, {
        packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } },
      });
    }
    return {
      argv: [OPENCODE, "run", prompt],
      env: Object.fromEntries(QUIET.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    };
  },

  shell: (command, workdir) => ({ tool: "bash", input: { command, workdir } }),
  write: (filePath, content) => ({ tool: "write", input: { filePath, content } }),

  ...chatCompletions,
};
