// `opencode run`, against the chat completions API.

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

  isTurn: (_path, body) => body.tools?.length > 0,
  shown: (body) => body.messages.filter((/** @type {any} */ message) => message.role !== "assistant"),

  answer(turn, id) {
    const tokens = turn.tokens ?? 100;
    const usage = { prompt_tokens: tokens, completion_tokens: 5, total_tokens: tokens + 5 };
    const [delta, reason] = "text" in turn ? [{ content: turn.text }, "stop"] : [toolCalls(turn, id), "tool_calls"];
    return [
      { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: reason }], usage },
      "[DONE]",
    ];
  },
};

/** @param {import("./model.js").Call} call @param {string} id */
function toolCalls({ tool, input }, id) {
  const invocation = { name: tool, arguments: JSON.stringify(input) };
  return { tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: invocation }] };
}
