// The chat completions API, which several clients speak.

/** @type {Pick<import("./model.js").Client, "isTurn" | "shown" | "answer">} */
export const chatCompletions = {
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
function toolCalls(call, id) {
  const calls = [call, ...(call.along ?? [])].map(({ tool, input }, index) => {
    const invocation = { name: tool, arguments: JSON.stringify(input) };
    return { index, id: `call_${index}${id}`, type: "function", function: invocation };
  });
  return { tool_calls: calls };
}
