// Lines that zsh would refuse: the clients run them mended, and ask about exactly what they ask about without hookwright.

import assert from "node:assert/strict";
import { test } from "node:test";

import { claudeAllowing } from "./rig/claude.js";
import { World, call, claude, codex, opencode, shell } from "./rig/index.js";

const PAGE = "app/[id]/page.tsx";

/** These stand in for programs that would use the network, and print their words. */
const STAND_INS = ["curl", "gh", "pip", "pnpm", "pytest", "eslint"];

const LINES = [
  "grep -rn x --include=*.go . 2>/dev/null | head -5",
  "egrep -r x --include *.go .",
  "fgrep -r x --include=*.{go,rs} .",
  ...["cat", "cat <", "cut -c1", "diff src/a.go", "du", "echo", "head", "ls", "nl", "stat", "tail", "test -f", "wc"]
    .concat(["git add", "git diff", "sed -n 1p", "sort", "touch", "eslint"])
    .map((command) => `${command} ${PAGE}`),
  "(cd app/[id] && ls)",
  "cat app/(shop)/page.tsx",
  "mkdir -p app/[team]",
  "echo new > app/[id]/new.tsx",
  "find . -name *.go",
  "rg x -g *.go",
  "curl https://example.com/a?b=1",
  "curl https://example.org/a?b=1",
  "gh api repos/a/b/pulls?state=open",
  "gh api repos/a/b/pulls?state=open&page=2",
  "gh api repos/$LANG/pulls?state=open",
  "pip install .[dev]",
  "pnpm ls a@*",
  "pytest src/a.go::test[1]",
];

/** @param {import("node:test").TestContext} t */
function inZsh(t) {
  const world = new World(t);
  world.env.SHELL = "/bin/zsh";
  world.commit({ "src/a.go": "x\n", [PAGE]: "the page\n", "app/(shop)/page.tsx": "the shop\n" });
  for (const name of STAND_INS) world.write(`${world.bin}/${name}`, '#!/bin/sh\necho "got $*"\n');
  return world;
}

test("Claude Code runs a mended line, and the model is told once", async (t) => {
  const world = inZsh(t);
  world.install(claude);

  const session = await world.run(claudeAllowing(), [shell("grep -rn x --include=*.go ."), shell(`cat ${PAGE}`)], {
    args: ["--permission-mode", "default"],
  });

  assert.match(session.after(0), /src\/a\.go:1:x.*zsh would have refused/s);
  assert.match(session.after(1), /the page/);
  assert.doesNotMatch(session.after(1), /zsh/);
});

const PREFIXES = ["git", "rg", "find", "sed", "sort", "mkdir", ...STAND_INS].map((name) => `Bash(${name}:*)`);

for (const { name, mode = "default", flags = [], permissions = {} } of [
  { name: "no rules" },
  { name: "edits accepted", mode: "acceptEdits" },
  { name: "rules for programs", permissions: { allow: PREFIXES } },
  { name: "rules that name a word", flags: ["Bash(curl https://example.com/*)", "Bash(git add app/*)"] },
  {
    name: "all allowed but a few",
    flags: ["Bash"],
    permissions: { deny: ["Bash(curl https://example.org/*)"], ask: ["Bash(cat app/*)", "Bash(pip:*)"] },
  },
]) {
  test(`Claude Code, ${name}: a mend neither adds a permission prompt nor skips one`, async (t) => {
    /** Headless, a prompt is a denial. @param {boolean} isInstalled */
    const run = async (isInstalled) => {
      const world = inZsh(t);
      world.write("~/.claude/settings.json", { permissions });
      if (isInstalled) world.install(claude);
      const steps = LINES.map((line) => shell(line));
      const args = ["--permission-mode", mode, "--output-format", "json"];
      const session = await world.run(claudeAllowing(...flags), steps, { args });
      const result = JSON.parse(session.printed.split("\n").find((line) => line.startsWith("{")) ?? "");
      /** @type {string[]} */
      const denied = result.permission_denials.map((/** @type {any} */ denial) => denial.tool_input.command);
      const bare = (/** @type {string} */ line) => line.replace(/['"]/g, "");
      const refused = LINES.filter((_, at) => session.after(at).includes("no matches found"));
      const untold = refused.filter((line) => !session.after(LINES.indexOf(line)).includes("With quotes it is"));
      return { denied: denied.map(bare), refused, untold };
    };

    const [without, mended] = [await run(false), await run(true)];

    assert.deepEqual(mended.denied, without.denied);
    assert(without.denied.length > 0 && mended.refused.length < without.refused.length);
    assert.deepEqual(mended.untold, []);
    t.diagnostic(
      `${without.denied.length} denied; zsh refused ${without.refused.length}, then ${mended.refused.length}`,
    );
  });
}

test("opencode runs a mended line, unless that would escape a rule", async (t) => {
  const world = inZsh(t);
  world.install(opencode);
  world.write("opencode.json", { permission: { bash: { "*": "allow", "cat app/*": "deny" } } });

  const session = await world.run(opencode, [shell("echo === && find . -name *.go"), shell(`cat ${PAGE}`)]);

  assert.match(session.after(0), /===\s+\.\/src\/a\.go/);
  assert.match(session.after(1), /rule/);
  assert.doesNotMatch(session.after(1), /the page/);
});

test("Codex runs a mended line, and is only told of one whose program has a rule", async (t) => {
  const world = inZsh(t);
  world.install(codex);
  world.write("~/.codex/rules/default.rules", 'prefix_rule(pattern=["gh", "api"], decision="prompt")\n');
  // The account's shell cannot be chosen here. On a Mac, hookwright goes by `$SHELL`.
  const env = { HOOKWRIGHT_PLATFORM: "macos" };
  const inShell = (/** @type {string} */ cmd) => call("exec_command", { cmd, shell: "/bin/zsh", login: false });

  const session = await world.run(codex, [inShell("echo === && find . -name *.go"), inShell("gh api a?b=1")], { env });

  assert.match(session.after(0), /===\s+\.\/src\/a\.go/);
  assert.match(session.after(1), /With quotes it is:\s+gh api 'a\?b=1'/);
  assert.doesNotMatch(session.after(1), /got api/);
});
