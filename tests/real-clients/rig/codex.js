// `codex exec`, against the Responses API.

import { installed } from "./world.js";

const CODEX = installed("@openai/codex/bin/codex.js");

/** Given as arguments, so that `config.toml` is the test's own. @param {string} url */
const settings = (url) => [
  'model="gpt-5.5"',
  'model_provider="mock"',
  `model_providers.mock={name="mock",base_url="${url}/v1",env_key="MOCK_API_KEY",wire_api="responses"}`,
  "check_for_update_on_startup=false",
  "analytics.enabled=false",
  ...["plugins", "apps", "daemon_auto_start", "api_key_model_discovery"].map((name) => `features.${name}=false`),
];

/** Codex as a user starts it: only the hooks approved in `config.toml` run. @type {import("./model.js").Client} */
export const codexUnreviewed = {
  name: "codex",

  launch: (_world, url, prompt) => ({
    argv: [CODEX, "exec", ...settings(url).flatMap((setting) => ["-c", setting]), "--sandbox=workspace-write", prompt],
    env: { MOCK_API_KEY: "dummy" },
  }),

  shell: (cmd, workdir) => ({ tool: "exec_command", input: { cmd, workdir } }),
  write(path, content) {
    const lines = content.trimEnd().replace(/^/gm, "+");
    return { tool: "apply_patch", input: `*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch\n` };
  },

  isTurn: (_path, body) => !body.text?.format && !JSON.stringify(body.input.at(-1)).includes("CHECKPOINT COMPACTION"),
  shown: (body) =>
    body.input.filter((/** @type {any} */ item) => item.role !== "assistant" && !/_call$/.test(item.type)),

  answer(turn, id) {
    const tokens = turn.tokens ?? 100;
    const usage = { input_tokens: tokens, output_tokens: 5, total_tokens: tokens + 5 };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item: outputItem(turn, id) },
      { type: "response.completed", response: { id, usage } },
    ];
  },
};

/** Codex with its own switch for running hooks that nobody has reviewed. @type {import("./model.js").Client} */
export const codex = {
  ...codexUnreviewed,
  launch(world, url, prompt) {
    const { argv, env } = codexUnreviewed.launch(world, url, prompt);
    return { argv: [...argv, "--dangerously-bypass-hook-trust"], env };
  },
};

/** @param {import("./model.js").Turn} turn @param {string} id */
function outputItem(turn, id) {
  if ("text" in turn) {
    return { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text: turn.text }] };
  }
  const common = { call_id: `call_${id}`, name: turn.tool };
  return typeof turn.input === "string"
    ? { type: "custom_tool_call", ...common, input: turn.input }
    : { type: "function_call", ...common, arguments: JSON.stringify(turn.input) };
}
