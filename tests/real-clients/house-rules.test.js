// House rules, the user's own checks and the machine's settings: each scenario runs unchanged in every client.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { World, call, claude, clients, codex, opencode, say, shell, write } from "./rig/index.js";
import { claudeAllowing } from "./rig/claude.js";
import { codexUnreviewed } from "./rig/codex.js";

/** A hook script as people write them for Claude Code. */
const NO_PUSH = `#!/bin/bash
input=$(cat)
if [ "$(jq -r .tool_name <<<"$input")" = Bash ] && jq -r .tool_input.command <<<"$input" | grep -q 'git push'; then
  echo "Pushing is for people." >&2
  exit 2
fi
`;

const CHECK = `[[checks]]
id = "no-push"
on = "before-tool"
run = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/no-push.sh'
`;

const RULES = `[[guard.rules]]
id = "no-sleep"
paths = ["*.test.ts"]
content = 'setTimeout\\('
message = "Wait on the condition."

[[guard.rules]]
id = "test-before-push"
command = "git push"
requires = "bin/check"
`;

const NO_DEPLOY = '[[guard.rules]]\nid = "no-deploy"\ncommand = "touch deployed"\nmessage = "CI deploys."\n';
const LOCKED = `locked = ["custom.no-deploy"]\n${NO_DEPLOY}`;

/** Commits and trusts the project's settings. @param {World} world @param {string} settings */
function adopt(world, settings) {
  world.commit({ ".hookwright.toml": settings });
  world.hookwright("trust", "--yes");
}

/** Adds a remote that a sandbox lets the agent write to, and gives a test for a push. @param {World} world */
function addRemote(world) {
  const remote = `${world.temp}/remote.git`;
  world.git("init", "--quiet", "--bare", remote);
  world.git("switch", "--quiet", "--create", "work");
  return { push: `git push ${remote} work`, isPushed: () => world.git("ls-remote", remote) !== "" };
}

/**
 * `client` in a mount namespace of its own, where the world's staged files show through a read-only `/etc`.
 * @param {import("./rig/model.js").Client} client @returns {import("./rig/model.js").Client}
 */
const onManagedMachine = (client) => ({
  ...client,
  launch(world, url, prompt) {
    const { argv, env } = client.launch(world, url, prompt);
    const mount = 'mount -t overlay overlay -o "ro,lowerdir=$0/etc:/etc" /etc && exec "$@"';
    const inside = ["env", "-u", "HOOKWRIGHT_SYSTEM_ROOT", ...argv];
    return {
      argv: ["unshare", "--mount", "--propagation", "private", "sh", "-c", mount, world.system, ...inside],
      env,
    };
  },
});

for (const client of clients) {
  describe(client.name, () => {
    test("one unchanged script blocks a push", async (t) => {
      const world = new World(t);
      world.install(client);
      world.write(".claude/hooks/no-push.sh", NO_PUSH);
      adopt(world, CHECK);
      const { push, isPushed } = addRemote(world);

      const session = await world.run(client, [shell(push), shell("touch ran")]);

      assert.match(session.after(0), /BLOCKED: .*Pushing is for people\./);
      assert(!isPushed());
      assert(world.exists("ran"));
    });

    test("a content rule stops a file tool, and catches the shell", async (t) => {
      const world = new World(t);
      world.install(client);
      adopt(world, RULES);

      const session = await world.run(client, [
        write(world.path("a.test.ts"), "setTimeout(done, 50);\n"),
        write(world.path("a.ts"), "setTimeout(done, 50);\n"),
        shell("cat a.ts > b.test.ts"),
      ]);

      assert.match(session.after(0), /BLOCKED: .*Wait on the condition\./);
      assert(!world.exists("a.test.ts") && world.exists("a.ts"));
      assert.match(session.after(2), /custom\.no-sleep.*b\.test\.ts: `setTimeout/s);
    });

    test("a push waits for the required command to pass on the files as they stand", async (t) => {
      const world = new World(t);
      world.install(client);
      world.write("bin/check", "#!/bin/sh\n");
      adopt(world, RULES);
      const { push, isPushed } = addRemote(world);

      const check = shell("bin/check");
      const edit = write(world.path("a.ts"), "export {};\n");
      const session = await world.run(client, [shell(push), check, edit, shell(push), check, shell(push)]);

      assert.match(session.after(0), /BLOCKED: .*before `bin\/check` has passed/);
      assert.match(session.after(3), /BLOCKED: .*before `bin\/check` has passed/);
      assert.doesNotMatch(session.after(5), /BLOCKED/);
      assert(isPushed());
    });

    test("a locked rule is not lifted by allow, pause or a level", async (t) => {
      const world = new World(t);
      world.install(client);
      const machine = `${world.system}/etc/hookwright/config.toml`;
      world.write(machine, NO_DEPLOY);
      const open = await world.run(client, [shell("touch deployed")]);
      const [, id] = open.after(0).match(/hookwright allow (\w+)/) ?? assert.fail(open.after(0));
      world.hookwright("allow", id, "--always");

      world.write(machine, LOCKED);
      assert.match(world.spawn([world.binary, "allow", id]).stderr, /locks the rule custom\.no-deploy/);
      world.write("~/.config/hookwright/config.toml", 'rules."custom.no-deploy" = "off"\n');
      world.hookwright("pause", "1h");
      const locked = await world.run(client, [shell("touch deployed")]);

      assert.match(locked.after(0), /BLOCKED: .*CI deploys\..*lock the rule/s);
      assert(!world.exists("deployed"));
    });

    test("a managed registration holds for a user who has set up nothing", async (t) => {
      const world = new World(t);
      world.install(client, "--scope", "managed");
      world.write(`${world.system}/etc/hookwright/config.toml`, LOCKED);
      if (client === claude) world.write("~/.claude/settings.json", { disableAllHooks: true });

      const managed = onManagedMachine(client === codex ? codexUnreviewed : client);
      const session = await world.run(managed, [shell("touch deployed")]);

      assert.match(session.after(0), /BLOCKED: .*CI deploys\./);
      assert(!world.exists("deployed"));
      assert.match(world.hookwright("doctor"), /managed scope, .*: self-test passed/);
      if (client === claude || client === codex) assert.match(session.opening, /house-rules/);
    });

    test("the agent can use the skill that drafts rules", async (t) => {
      const world = new World(t);
      world.install(client);
      const use = {
        claude: call("Skill", { skill: "house-rules" }),
        copilot: call("skill", { skill: "house-rules" }),
        gemini: call("activate_skill", { name: "house-rules" }),
      }[client.name];

      // Codex has no tool for it, and takes a skill that the prompt names.
      const session = await world.run(client === claude ? claudeAllowing("Skill") : client, use ? [use] : [], {
        prompt: use ? "Draft rules." : "Use $house-rules",
      });

      // opencode's tool needs ripgrep, which it would download, so there the skill is only seen on offer.
      assert.match(session.shown, client === opencode ? /<name>house-rules</ : /rules --check hookwright\.draft\.toml/);
    });

    test("a check sends the agent back, and the person is called when it is let go", async (t) => {
      const world = new World(t);
      world.install(client);
      world.write(`${world.bin}/notify-send`, '#!/bin/sh\necho "$*" >> ~/shown\n');
      const check = '[[checks]]\nid = "types"\non = "stop"\npaths = ["*.ts"]\nrun = "! grep -H wrong {files}"\n';
      world.write("~/.config/hookwright/config.toml", `notify = "desktop"\nstop.max_blocks = 1\n${check}`);

      const session = await world.run(client, [write(world.path("a.ts"), "wrong\n"), say("Done."), say("Really.")]);

      assert.match(session.after(1), /BLOCKED: .*a\.ts:wrong/s);
      assert.equal(session.turns, 3);
      assert.match(world.read("~/shown"), new RegExp(`^.* ${client.name} in project .*NOT done\\.\n$`));
    });
  });
}

test("the headless recipe has the gate on in a fresh clone", async (t) => {
  const world = new World(t);
  world.commit({ ".hookwright.toml": '[stop]\ntest = "test -e fixed.py"\n' });
  world.git("clone", "--quiet", ".", "../clone");
  world.cwd = world.project = `${world.root}/clone`;
  const page = world.read(`${import.meta.dirname}/../../docs/teams.md`);
  const [, recipe] = page.match(/### A headless run\n.*?```sh\n(.*?)```/s) ?? assert.fail("the recipe is gone");
  world.output(["sh", "-ec", recipe]);

  const steps = [write(world.path("app.py"), "a = 1\n"), say("Done."), write(world.path("fixed.py"), "a = 2\n")];
  const session = await world.run(claude, steps);

  assert.match(session.after(1), /BLOCKED: /);
  assert(world.exists("fixed.py"));
});

test("opencode calls the person when it waits for permission", async (t) => {
  const world = new World(t);
  world.install(opencode);
  const check = '[[checks]]\nid = "ring"\non = "attention"\nrun = "jq -r .message > ~/rung"\n';
  world.write("~/.config/hookwright/config.toml", check);
  world.write("opencode.json", { permission: { bash: "ask" } });

  await world.run(opencode, [shell("touch asked")]);

  assert.equal(world.read("~/rung"), "The agent needs your permission to use bash\n");
});

test("opencode refuses a prompt that a check objects to", async (t) => {
  const world = new World(t);
  world.install(opencode);
  const check = '[[checks]]\nid = "no"\non = "prompt"\nrun = "echo Not today. >&2; exit 2"\n';
  world.write("~/.config/hookwright/config.toml", check);

  await assert.rejects(world.run(opencode, [shell("touch ran")]), /check\.no objects: Not today\./);

  assert(!world.exists("ran"));
});
