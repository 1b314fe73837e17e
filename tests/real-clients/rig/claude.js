// Claude Code in print mode, against the Messages API.

import { installed } from "./world.js";

const QUIET = [
  "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
  "DISABLE_TELEMETRY",
  "DISABLE_ERROR_REPORTING",
  "DISABLE_AUTOUPDATER",
];

export const CLAUDE = installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`);

/** @param {string[]} tools The tools that need no permission. @returns {import("./model.js").Client} */
export const claudeAllowing = (...tools) => ({
  name: "claude",

  launch: (world, url, prompt) => ({
    argv: [CLAUDE, "-p", prompt, ...tools.map((tool) => `--allowedTools=${tool}`)],
    env: {
      ...Object.fromEntries(QUIET.map((name) => [name, "1"])),
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_TMPDIR: world.temp,
      XDG_RUNTIME_DIR: world.temp,
    },
  }),

  shell: (command) => ({ tool: "Bash", input: { command } }),
  write: (path, content) => ({ tool: "Write", input: { file_path: path, content } }),

  isTurn: (path, body) => !path.includes("count_tokens") && body.tools?.length > 0,
  shown: (body) => body.messages.filter((/** @type {any} */ message) => message.role !== "assistant"),

  answer(turn, id, path, body) {
    const usage = { input_tokens: turn.tokens ?? 100, output_tokens: 10 };
    if (path.includes("count_tokens")) return usage;
    const [block, delta, reason] =
      "text" in turn
        ? [{ type: "text", text: "" }, { type: "text_delta", text: turn.text }, "end_turn"]
        : [
            { type: "tool_use", id: `toolu_${id}`, name: turn.tool, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(turn.input) },
            "tool_use",
          ];
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, content: [], usage };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: reason }, usage },
      { type: "message_stop" },
    ];
  },
});

export const claude = claudeAllowing("Bash", "Write", "Edit");
