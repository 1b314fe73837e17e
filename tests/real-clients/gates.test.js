// The gates in Claude Code, with real toolchains and the settings that `init` writes for them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { World, call, claude, gemini, say, shell, write } from "./rig/index.js";

/** Each project has a `total` that is right as long as its source says `a + b`. */
const PROJECTS = {
  Cargo: {
    source: "src/lib.rs",
    failure: /adds_prices \(src\/lib\.rs:\d+:\d+\): .*left: 7; right: 5/,
    files: {
      ".gitignore": "/target\n",
      "Cargo.toml": '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs":
        "pub fn total(a: u32, b: u32) -> u32 { a + b }\n#[test]\nfn adds_prices() { assert_eq!(total(2, 3), 5); }\n",
    },
    /** @param {World} world */
    equip(world) {
      const toolchain = execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim();
      world.env.PATH += `:${toolchain}/bin`;
    },
  },
  pytest: {
    source: "cart.py",
    failure: /test_cart\.py::test_adds_prices \(test_cart\.py:4\): assert 7 == 5/,
    files: {
      "cart.py": "def total(a, b):\n    return a + b\n",
      "test_cart.py": "from cart import total\n\ndef test_adds_prices():\n    assert total(2, 3) == 5\n",
    },
    /** @param {World} world */
    equip: (world) => fs.symlinkSync(path.join(import.meta.dirname, ".venv"), world.path(".venv")),
  },
  npm: {
    source: "cart.js",
    failure: /adds prices \(cart\.test\.js:\d+:\d+\): .*7 == 5/,
    files: {
      "package.json": JSON.stringify({ name: "cart", scripts: { test: "node --test" } }),
      "cart.js": "exports.total = (a, b) => a + b;\n",
      "cart.test.js":
        'require("node:test")("adds prices", () => require("node:assert").equal(require("./cart").total(2, 3), 5));\n',
    },
    /** @param {World} world */
    equip: (world) => (world.env.PATH += `:${path.dirname(process.execPath)}`),
  },
};

/** @param {import("node:test").TestContext} t @param {keyof typeof PROJECTS} name */
function project(t, name) {
  const world = new World(t);
  world.commit(PROJECTS[name].files);
  PROJECTS[name].equip(world);
  world.install(claude);
  world.hookwright("init", "--yes");
  return world;
}

/** @param {World} world @param {string} check @returns {any[]} */
function traced(world, check) {
  const lines = world.read(world.hookwright("trace", "path").trim()).trim().split("\n");
  return lines.map((line) => JSON.parse(line)).filter((line) => line._meta.hook === check);
}

for (const name of /** @type {(keyof typeof PROJECTS)[]} */ (Object.keys(PROJECTS))) {
  test(`an agent that breaks a ${name} test is sent back, and released after the fix`, async (t) => {
    const world = project(t, name);
    const { source, failure } = PROJECTS[name];
    const file_path = world.path(source);

    const session = await world.run(claude, [
      call("Read", { file_path }),
      call("Edit", { file_path, old_string: "a + b", new_string: "a * b + 1" }),
      say("All done."),
      shell(`sed -i 's/a \\* b + 1/b + a/' ${source}`),
      say("Fixed."),
    ]);

    assert.match(session.after(2), /BLOCKED: .*\n\nTESTS_FAILED/);
    assert.match(session.after(2), failure);
    assert.equal(session.turns, 5);
    const stops = traced(world, "stop-ensure-completion").map((line) => [line._meta.decision, line.passed, line.tests]);
    assert.deepEqual(stops, [
      ["deny", false, "run"],
      ["allow", true, "run"],
    ]);
  });
}

test("NOT DONE ends the turn, and what it left red does not block the next", async (t) => {
  const world = project(t, "npm");
  const id = crypto.randomUUID();
  const refund = 'require("node:test")("refunds", () => require("./cart").refund(1));\n';

  const first = await world.run(
    claude,
    [write(world.path("refund.test.js"), refund), say("The test is written."), say("NOT DONE: you asked only for it.")],
    { args: ["--session-id", id] },
  );
  await world.run(claude, [write(world.path("tax.js"), "exports.rate = 2;\n")], { args: ["--resume", id] });

  assert.match(first.after(1), /TESTS_FAILED: .* 1 new\.[^]*`NOT DONE:`/);
  assert.equal(first.turns, 3);
  const stops = traced(world, "stop-ensure-completion");
  assert.deepEqual(
    stops.map((line) => [line._meta.decision, line.not_done, line.known_failures]),
    [
      ["deny", undefined, undefined],
      ["allow", true, undefined],
      ["allow", undefined, ["refunds"]],
    ],
  );
  assert.match(stops[1].notice, /NOT done[^]*refunds/);
});

test("NOT DONE works in Gemini CLI, which joins all of a turn's messages", async (t) => {
  const world = project(t, "npm");
  world.install(gemini);

  const session = await world.run(gemini, [
    shell("sed -i 's/a + b/a * b + 1/' cart.js"),
    say("All done."),
    say("NOT DONE: the total is wrong."),
  ]);

  assert.match(session.after(1), /TESTS_FAILED/);
  assert.equal(session.turns, 3);
  assert.equal(traced(world, "stop-ensure-completion")[1].not_done, true);
});

test("a red test that is skipped sends the agent back once, and then the user is told", async (t) => {
  const world = project(t, "pytest");

  const session = await world.run(claude, [
    shell("sed -i 's/a + b/a * b + 1/' cart.py"),
    shell(".venv/bin/python -m pytest -q"),
    shell("sed -i 's/^def test_/import pytest\\n@pytest.mark.skip\\n&/' test_cart.py"),
    say("All green."),
    say("It really is."),
  ]);

  assert.match(session.after(3), /TESTS_WEAKENED: [^]*test_adds_prices failed, and then was skipped/);
  assert.equal(session.turns, 5);
  assert.match(traced(world, "stop-ensure-completion")[1].notice, /test_adds_prices failed, and then was skipped/);
  assert.match(world.hookwright("review"), /Caveat .*was skipped/);
});

test("the agent's own passing run is not repeated", async (t) => {
  const world = project(t, "npm");

  await world.run(claude, [write(world.path("tax.js"), "exports.rate = 2;\n"), shell("npm test")]);

  assert.equal(traced(world, "stop-ensure-completion")[0].tests, "not needed: this tree has passed");
});

test("ESLint's findings reach the model, and a clean or ignored file draws none", async (t) => {
  const world = new World(t);
  world.commit({
    "package.json": JSON.stringify({ type: "module", devDependencies: { eslint: "*" } }),
    "eslint.config.js":
      'export default [{ rules: { "no-undef": "error", "prefer-const": "warn" } }, { ignores: ["vendor/"] }];\n',
  });
  fs.symlinkSync(path.join(import.meta.dirname, "node_modules"), world.path("node_modules"));
  world.install(claude);
  world.hookwright("init", "--yes");

  const session = await world.run(claude, [
    write(world.path("src/tax.js"), "let rate = 2;\nexport const tax = amount * rate;\n"),
    write(world.path("src/clean.js"), "export const rate = 2;\n"),
    write(world.path("vendor/ignored.js"), "amount;\n"),
  ]);

  assert.match(session.after(0), /src\/tax\.js:2:20 error: 'amount' is not defined \[no-undef\]/);
  assert.match(session.after(0), /src\/tax\.js:1:5 warning: .* \[prefer-const\]/);
  assert.doesNotMatch(session.after(1) + session.after(2), /lint/i);
});

test("the task, the failing test and a lesson survive a compaction", async (t) => {
  const world = project(t, "pytest");
  world.write("cart.py", "def total(a, b):\n    return a * b + 1\n");
  world.hookwright("task", "start", "Repair the totals");
  const id = crypto.randomUUID();
  const steps = [
    shell("pyhton3 cart.py"),
    shell(".venv/bin/python cart.py"),
    shell(".venv/bin/python -m pytest | tail -20"),
  ];
  await world.run(claude, steps, { args: ["--session-id", id] });

  await world.run(claude, [], { prompt: "/compact", args: ["--resume", id] });
  const after = await world.run(claude, [], { prompt: "Go on.", args: ["--resume", id] });

  assert.doesNotMatch(after.opening, /short test summary info/, "the history should have been replaced");
  assert.equal(after.opening.match(/Current task: task-1 Repair the totals/g)?.length, 1);
  assert.match(after.opening, PROJECTS.pytest.failure);
  assert.match(after.opening, /LEARNED: .*\n- .*pyhton3/);
  const archive = traced(world, "pre-compact")[0].archive_dir;
  assert.match(world.read(`${archive}/transcript.jsonl`), /short test summary info/);
  assert.match(world.read(`${archive}/lessons.json`), /pyhton3/);
});
