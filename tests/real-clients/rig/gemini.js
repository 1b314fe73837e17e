// Gemini CLI in prompt mode, against the generateContent API.

import { installed } from "./world.js";

const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  model: { name: "gemini-2.5-pro" },
};

/** @type {import("./model.js").Client} */
export const gemini = {
  name: "gemini",

  launch(world, url, prompt) {
    const file = "~/.gemini/settings.json";
    world.write(file, { ...SETTINGS, ...(world.exists(file) && JSON.parse(world.read(file))) });
    world.write("~/.gemini/trustedFolders.json", { [world.project]: "TRUST_FOLDER" });
    return {
      argv: [installed("@google/gemini-cli/bundle/gemini.js"), "--yolo", "-p", prompt],
      env: { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url },
    };
  },

  shell: (command, dir) => ({ tool: "run_shell_command", input: { command, dir_path: dir } }),
  write: (path, content) => ({ tool: "write_file", input: { file_path: path, content } }),

  isTurn: (path) => path.includes("streamGenerateContent"),
  shown: (body) => body.contents.filter((/** @type {any} */ content) => content.role !== "model"),

  answer(turn, _id, path) {
    const tokens = turn.tokens ?? 100;
    if (path.includes("countTokens")) return { totalTokens: tokens };
    const part = "text" in turn ? { text: turn.text } : { functionCall: { name: turn.tool, args: turn.input } };
    const reply = {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP", index: 0 }],
      usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 5, totalTokenCount: tokens + 5 },
    };
    return path.includes("streamGenerateContent") ? [reply] : reply;
  },
};
