// The scripted model: a loopback server that answers each request with the next step and keeps what it was shown.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * @typedef {{ tool: string, input: any, along?: Call[] }} Call A tool call in one client's own terms. `along` has more
 *   calls for the same turn, and only the chat completions API sends them.
 * @typedef {({ text: string } | Call) & { tokens?: number }} Turn `tokens` is the prompt size to report.
 * @typedef {Turn | { command: string, dir?: string } | { path: string, content: string }} Step
 *
 * @typedef {object} Client How to start one real client and speak its model's API.
 * @property {string} name What `hookwright install` calls it.
 * @property {(world: import("./world.js").World, url: string, prompt: string) => Launch} launch
 * @property {(command: string, dir?: string) => Call} shell
 * @property {(path: string, content: string) => Call} write
 * @property {(path: string, body: any) => boolean} isTurn False for titles, summaries and token counts.
 * @property {(body: any) => unknown} shown The part of a request that the model did not write itself.
 * @property {(turn: Turn, id: string, path: string, body: any) => object | (object | string)[]} answer
 *   One JSON body, or a list of server-sent events.
 *
 * @typedef {{ argv: string[], env: Record<string, string> }} Launch
 */

/** @type {(command: string, dir?: string) => Step} A shell command, in any client. */
export const shell = (command, dir) => ({ command, dir });

/** @type {(path: string, content: string) => Step} A new file at an absolute path, in any client. */
export const write = (path, content) => ({ path, content });

/** @type {(tool: string, input: any) => Step} A call to one client's own tool. */
export const call = (tool, input) => ({ tool, input });

/** @type {(text: string) => Step} A final answer, after which the client wants to stop. */
export const say = (text) => ({ text });

export class Model {
  /** @type {string[]} For each turn, the text that was new to the model. */
  news = [];
  /** @type {string[]} The text of each request that was not a turn. */
  asides = [];
  /** @type {string[]} */
  #known = [];
  #client;
  #steps;
  #server = createServer((request, response) => void this.#serve(request, response));

  /** @param {Client} client @param {Step[]} steps When they run out, the model says "Done." */
  constructor(client, steps) {
    this.#client = client;
    this.#steps = steps;
  }

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (this.#server.address()).port}`;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  /** @param {import("node:http").IncomingMessage} request @param {import("node:http").ServerResponse} response */
  async #serve(request, response) {
    const body = await json(request).catch(() => undefined);
    if (!body) return response.writeHead(404).end();
    const path = request.url ?? "";
    const turn = this.#client.isTurn(path, body) ? this.#nextTurn(body) : this.#aside(body);
    const answer = this.#client.answer(turn, crypto.randomUUID().replaceAll("-", ""), path, body);
    const streamed = Array.isArray(answer);
    response.writeHead(200, { "content-type": streamed ? "text/event-stream" : "application/json" });
    return response.end(streamed ? answer.map(serverSentEvent).join("") : JSON.stringify(answer));
  }

  /** @param {unknown} body @returns {Turn} */
  #nextTurn(body) {
    const step = this.#steps[this.news.length] ?? say("Done.");
    const texts = strings(this.#client.shown(body));
    this.news.push(without(texts, this.#known).join("\n"));
    this.#known = texts;
    if ("command" in step) return this.#client.shell(step.command, step.dir);
    return "path" in step ? this.#client.write(step.path, step.content) : step;
  }

  /** @param {unknown} body @returns {Turn} */
  #aside(body) {
    this.asides.push(strings(body).join("\n"));
    return { text: "Summary." };
  }
}

/** @param {any} event */
function serverSentEvent(event) {
  const name = event.type ? `event: ${event.type}\n` : "";
  return `${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
}

/** Keys whose values are the API's bookkeeping, not text for the model. */
const BOOKKEEPING = /^(type|role|name|id|.+_id|cache_control)$/;

/** @param {unknown} value @returns {string[]} */
function strings(value) {
  if (typeof value === "string") return [value];
  return Object.entries(value ?? {}).flatMap(([key, inner]) => (BOOKKEEPING.test(key) ? [] : strings(inner)));
}

/** `texts` less one copy of each of `known`, so that a repeated message still counts as new.
 * @param {string[]} texts @param {string[]} known */
function without(texts, known) {
  const left = [...known];
  return texts.filter((text) => !(left.includes(text) && left.splice(left.indexOf(text), 1)));
}
