// Written by `hookwright install`, which replaces this file. `hookwright uninstall` removes it.
//
// opencode has no command hooks, so this plugin hands each of its own to `hookwright hook opencode` and carries out
// the reply. It decides nothing. An exception here would block a tool or lose a prompt, so only a refusal is thrown:
// any fault, a missing binary included, lets the agent go on.

import { execFile, execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";

const BINARY = "hookwright";

/** opencode would wait for a hook for ever. */
const TIMEOUT_MS = { usual: 30_000, slow: 60_000, stop: 600_000 };

/** `opencode run` shows no toast. Anywhere else, writing to the terminal would spoil the UI. */
const IS_HEADLESS = process.argv.slice(2).find((word) => !word.startsWith("-")) === "run";

/** The events after which the agent waits for the person. */
const WAITING = ["permission.asked", "question.asked"];

/**
 * @typedef {object} Reply
 * @property {string} [block] Why the tool must not run, the prompt is refused, or the agent must not stop.
 * @property {string} [command] The command to run instead.
 * @property {object} [result] Fields that replace those of the tool's result.
 * @property {string} [context] For the model.
 * @property {string} [notice] For the user.
 *
 * @typedef {{ sessionID: string, [field: string]: unknown }} Input
 * @typedef {import("@opencode-ai/plugin").Hooks} Hooks
 * @typedef {Parameters<NonNullable<Hooks["chat.message"]>>[1]} Prompt
 */

class Refusal extends Error {}

class Session {
  /** @type {string | undefined} Set for a subagent. */
  parent;
  /** Whether the session began in this process. */
  fresh = false;
  /** @type {Promise<Reply> | undefined} The reply to its latest start. */
  brief;
  /** @type {Prompt["message"] | undefined} The user's latest message. */
  prompt;
  /** @type {string | undefined} A message whose end is not a stop: a summary, or one that calls tools. */
  unfinished;
  /** @type {string | undefined} A reason to go on that the model has not been given yet. */
  reason;
  /** @type {Map<string, string>} What the agent has said in its latest step, by part id. */
  said = new Map();
  /** @type {Set<string>} Calls that were let through and have not ended. */
  running = new Set();
  /** @type {Map<string, string>} Hints by call id, until they are bound to a part. Some models reuse call ids. */
  waiting = new Map();
  /** @type {Map<string, string>} Hints by part id. */
  hints = new Map();

  /** @param {string} callID @param {Reply} reply */
  hint(callID, { context }) {
    if (context) this.waiting.set(callID, `${this.waiting.get(callID) ?? ""}\n\n${context}`);
  }
}

/** The only export: opencode calls each one as a plugin. @type {import("@opencode-ai/plugin").Plugin} */
export const Hookwright = async ({ client, directory }) => {
  // opencode loads both the user's copy of this file and the project's. The first that has a binary serves.
  const served = Symbol.for("hookwright");
  if (Reflect.get(client, served)) return {};
  Reflect.set(client, served, !BINARY.includes("/") || existsSync(BINARY));

  /** @type {Map<string, Session>} */
  const sessions = new Map();
  let warned = false;

  /** @param {string} id */
  function session(id) {
    const found = sessions.get(id) ?? new Session();
    sessions.set(id, found);
    return found;
  }

  /** @param {string} id @returns {string} */
  function root(id) {
    const { parent } = session(id);
    return parent ? root(parent) : id;
  }

  /** @param {string} message */
  function toast(message) {
    if (IS_HEADLESS) process.stderr.write(`${message}\n`);
    client.tui.showToast({ body: { title: "hookwright", message, variant: "warning" } }).catch(() => {});
  }

  /** @param {string} hook @param {Input} input @param {unknown} [output] */
  function payload(hook, input, output) {
    return JSON.stringify({ hook, directory, root: root(input.sessionID), input, output, replaces: true });
  }

  /** @param {string} stdout @returns {Reply} */
  function receive(stdout) {
    const reply = JSON.parse(stdout || "{}");
    if (reply.notice) toast(reply.notice);
    return reply;
  }

  /** @returns {Reply} */
  function fault() {
    if (!warned) toast("A check could not run, so it was skipped. Run `hookwright doctor`.");
    warned = true;
    return {};
  }

  /** @param {string} hook @param {Input} input @param {unknown} [output] @returns {Promise<Reply>} */
  function send(hook, input, output, timeout = TIMEOUT_MS.usual) {
    return new Promise((resolve, reject) => {
      const child = execFile(BINARY, ["hook", "opencode"], options(timeout), (error, stdout) =>
        error ? reject(error) : resolve(stdout),
      );
      child.stdin?.on("error", () => {}).end(payload(hook, input, output));
    })
      .then(receive)
      .catch(fault);
  }

  /** @param {string} sessionID @param {"startup" | "resume" | "compact"} source */
  function start(sessionID, source) {
    if (!session(sessionID).parent) session(sessionID).brief = send("session.start", { sessionID, source });
  }

  /** Without the user's agent, a plan session would turn into a build session.
   * @param {string} id @param {string} text @param {boolean} noReply */
  function prompt(id, text, noReply) {
    const { agent, model } = session(id).prompt ?? {};
    const body = { agent, model, noReply, parts: [{ type: /** @type {const} */ ("text"), text, synthetic: true }] };
    return client.session.prompt({ path: { id }, body });
  }

  /** @param {Prompt["parts"][number]} part */
  async function partUpdated(part) {
    const { sessionID } = part;
    const current = session(sessionID);
    if (part.type === "step-start") {
      current.reason = undefined;
      current.said.clear();
    }
    // Only the agent's own text has a time. The user may queue a prompt while it speaks.
    if (part.type === "text" && part.time) current.said.set(part.id, part.text);
    if (part.type === "tool") current.unfinished = part.messageID;
    // A tool that throws gets no after hook.
    if (part.type === "tool" && part.state.status === "error" && current.running.delete(part.callID)) {
      current.hint(part.callID, await send("message.part.updated", { sessionID, part }));
    }
    if (part.type === "step-finish" && part.reason === "stop" && part.messageID !== current.unfinished) {
      // Events are not awaited. Only a blocking call keeps `opencode run` from exiting before the verdict.
      const text = [...current.said.values()].join("\n");
      const input = payload("message.part.updated", { sessionID, part }, { text });
      current.reason = receive(
        execFileSync(BINARY, ["hook", "opencode"], { ...options(TIMEOUT_MS.stop), input }),
      ).block;
      if (current.reason) await prompt(sessionID, current.reason, true);
    }
  }

  /** @type {Hooks} */
  const hooks = {
    async "tool.execute.before"(input, output) {
      const reply = await send("tool.execute.before", input, output);
      if (reply.block) throw new Refusal([reply.block, reply.context].filter(Boolean).join("\n\n"));
      // Replacing `args` itself has no effect.
      if (reply.command) output.args.command = reply.command;
      session(input.sessionID).running.add(input.callID);
      session(input.sessionID).hint(input.callID, reply);
    },

    async "tool.execute.after"(input, output) {
      // An MCP server's result has `content` in place of `output`.
      const content = output && Reflect.get(output, "content");
      const result = { output: output?.output, content, metadata: { exit: output?.metadata?.exit } };
      session(input.sessionID).running.delete(input.callID);
      const reply = await send("tool.execute.after", input, result, TIMEOUT_MS.slow);
      if (reply.result) Object.assign(output, reply.result);
      session(input.sessionID).hint(input.callID, reply);
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const current = session(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (typed.length === 0) return;
      current.prompt = message;
      if (!current.brief) start(sessionID, current.fresh ? "startup" : "resume");
      await current.brief;
      const { context: text, block } = await send("chat.message", { sessionID }, { parts: typed });
      if (block) {
        // opencode shows only a general error for this.
        toast(block);
        throw new Refusal(block);
      }
      const id = `${parts.at(-1)?.id}h`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const context = sessionID && (await session(sessionID).brief)?.context;
      // Some models accept only one system message.
      if (context) system.push([...system.splice(-1), context].join("\n\n"));
    },

    // Hints go into the model's copy of a result. The stored one is what the user sees.
    async "experimental.chat.messages.transform"(_input, { messages }) {
      for (const part of messages.flatMap(({ parts }) => parts).reverse()) {
        if (part.type !== "tool") continue;
        const { waiting, hints } = session(part.sessionID);
        const hint = hints.get(part.id) ?? waiting.get(part.callID);
        if (!hint) continue;
        if (!hints.has(part.id)) waiting.delete(part.callID);
        hints.set(part.id, hint);
        if (part.state.status === "completed" && !part.state.output.endsWith(hint)) part.state.output += hint;
        if (part.state.status === "error" && !part.state.error.endsWith(hint)) part.state.error += hint;
      }
    },

    async "experimental.session.compacting"(input, output) {
      const { context } = await send("experimental.session.compacting", input, undefined, TIMEOUT_MS.slow);
      if (context) output.context.push(context);
    },

    async event({ event }) {
      if (WAITING.includes(event.type)) await send(event.type, /** @type {Input} */ (event.properties));
      switch (event.type) {
        case "session.created":
        case "session.updated": {
          const { id, parentID } = event.properties.info;
          session(id).parent = parentID;
          session(id).fresh ||= event.type === "session.created";
          break;
        }
        case "session.compacted":
          start(event.properties.sessionID, "compact");
          break;
        case "message.updated": {
          const { info } = event.properties;
          if (info.role === "assistant" && info.summary) session(info.sessionID).unfinished = info.id;
          break;
        }
        case "message.part.updated":
          await partUpdated(event.properties.part);
          break;
        case "session.error":
          if (event.properties.sessionID) session(event.properties.sessionID).reason = undefined;
          break;
        // The queued reason came too late for the agent's loop, so start another.
        case "session.idle": {
          const { sessionID } = event.properties;
          const { reason, parent } = session(sessionID);
          session(sessionID).reason = undefined;
          if (reason && !parent) await prompt(sessionID, reason, false);
          break;
        }
      }
    },

    async dispose() {
      await Promise.all([...sessions].map(([sessionID, { brief }]) => brief && send("dispose", { sessionID })));
    },
  };

  /** @param {(...args: unknown[]) => Promise<void>} hook @returns {typeof hook} */
  const failOpen =
    (hook) =>
    (...args) =>
      hook(...args).catch((error) => {
        if (error instanceof Refusal) throw error;
        fault();
      });
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, failOpen(hook)]));
};

/** @param {number} timeout */
function options(timeout) {
  const home = homedir();
  const folders = [`${home}/.local/share/hookwright/bin`, process.env.PATH, `${home}/.cargo/bin`, `${home}/.local/bin`];
  const env = { ...process.env, PATH: folders.filter(Boolean).join(":") };
  return /** @type {const} */ ({ env, timeout, killSignal: "SIGKILL", encoding: "utf8", maxBuffer: Infinity });
}
