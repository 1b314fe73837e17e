//! Lines that zsh would refuse, and the quotes that mend them.
//!
//! In a case, `«` and `»` stand where the quotes are to go. Only lines that print their words are really run.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::{Reply, Run, World, assert_contains, finish, seeds};

fn world() -> World {
    let mut world = World::new();
    world.set_env("SHELL", "/bin/zsh");
    for file in ["src/a.go", "app/[id]/page.tsx", "app/(shop)/[...slug]/page.tsx", "tests/test_a.py", "old/a.tmp"] {
        world.write(file, "x\n");
    }
    world.sh("git add . && git commit -qm more");
    world
}

/// The line as it is typed, and as it is mended.
fn spellings(case: &str) -> (String, String) {
    (case.replace(['«', '»'], ""), case.replace(['«', '»'], "'"))
}

fn permit(world: &World, permissions: Value) {
    world.write("~/.claude/settings.json", json!({"permissions": permissions}).to_string());
}

#[track_caller]
fn assert_mended(world: &World, cases: &[&str]) {
    for (typed, mended) in cases.iter().copied().map(spellings) {
        let reply = world.bash(&typed).reply;
        assert_eq!((reply.rewritten(), reply.decision()), (Some(&*mended), "pass"), "{typed}: {reply:?}");
        assert_eq!(reply.0["hookSpecificOutput"].get("permissionDecision"), None);
    }
}

#[track_caller]
fn assert_told(world: &World, cases: &[&str]) {
    for (typed, mended) in cases.iter().copied().map(spellings) {
        let reply = world.bash(&typed).reply;
        assert_eq!((reply.rewritten(), reply.decision()), (None, "pass"), "{typed}: {reply:?}");
        assert!(reply.text().ends_with(&format!("With quotes it is:\n{mended}")), "{typed}: {reply:?}");
    }
}

#[track_caller]
fn assert_left(world: &World, lines: &[&str]) {
    for line in lines {
        let reply = world.bash(line).reply;
        assert!(reply.rewritten().is_none() && !reply.text().contains("zsh"), "{line}: {reply:?}");
    }
}

/// The line that opencode, whose zsh has its default options, would run in place of `line`.
fn in_opencode(world: &World, line: &str) -> Option<String> {
    let input = json!({"tool": "bash", "sessionID": "s", "callID": line});
    let payload = json!({"hook": "tool.execute.before", "directory": world.cwd, "input": input, "output": {"args": {"command": line}}});
    let Reply(reply) = world.hook("opencode", payload.to_string());
    reply["command"].as_str().map(str::to_owned)
}

fn zsh(world: &World, line: &str) -> Run {
    let mut zsh = world.program("zsh");
    zsh.args(["-fc", line]);
    finish(zsh, b"")
}

#[test]
fn a_word_with_one_meaning_is_quoted() {
    let world = world();
    permit(&world, json!({"allow": ["Bash"]}));
    assert_mended(
        &world,
        &[
            "grep -rn x --include=«*.go» --exclude-dir=«.*» . 2>/dev/null | head -5",
            "grep -rn x --include «*.go» .",
            "grep -rn x --include=«*».{go,rs} .",
            "grep -n «func.*x» src/a.go",
            "rg x -g«*.go» --glob «!*_test.go»",
            "find . -name «*.go» -o -iname «*.md»",
            "echo $(find src -name «*.rs» | wc -l)",
            "timeout 5 find . -path «*/nothing/*»",
            "jq «.items[0].name» a.json",
            "git log --grep=«fix*» --format=«%h(%an)»",
            "git ls-remote origin «refs/tags/*»",
            "curl -s «https://example.com/search?q=1» | jq .",
            "gh api «repos/{owner}/{repo}/pulls?state=open» --jq length",
            "gh api «repos/a/b/pulls?state=open&per_page=5» --jq length",
            "cat «app/[id]/page.tsx» «app/(shop)/[...slug]/page.tsx»",
            "cd app && wc -l < «[id]/page.tsx»",
            "ls «app/[id]»/*.tsx",
            "ls «app/[id]»/{page,layout}.tsx",
            "cat ~/«project/app/[id]/page.tsx»",
            "git add «app/[id]/page.tsx»",
            "git show «HEAD:app/[id]/page.tsx»",
            "mkdir -p «app/[team]/edit» && touch «app/[team]/edit/page.tsx»",
            "pytest «tests/test_a.py::test_b[one]»",
            "set -euo pipefail; source .venv/bin/activate && pip install -e «.[dev,test]»",
            "python3 -m pip install «httpx[http2]==0.28»",
            "pnpm --filter «@shop/*» add «@shop/cart@workspace:*»",
        ],
    );
    let reply = world.bash("for r in a b; do gh api repos/$r/pulls?state=open; done").reply;
    assert_eq!(reply.rewritten(), Some("for r in a b; do gh api \"repos/$r/pulls?state=open\"; done"));
}

#[test]
fn a_line_that_may_work_or_has_another_meaning_is_left() {
    let mut world = world();
    permit(&world, json!({"allow": ["Bash"]}));
    assert_left(
        &world,
        &[
            // The wildcard is meant for the shell.
            "ls *.go",
            "rm *.tmp",
            "cat docs/*/notes.md",
            "ls app/[a-c]*",
            "cat app/[name]/page.tsx",
            "ls app/[id]/*.css",
            "mkdir -p build/[0-9]",
            "grep -r *.go",
            "grep -e x *.go",
            "pip install dist/*.whl",
            "git log -- *.go",
            // Quotes would not be enough.
            "grep x --include=*.go nowhere/*",
            "rg x -g *.{go,rs}",
            "pip install httpx[http2]>=0.28",
            "curl https://example.com/a?b=1&raw",
            // It matches, or may by then.
            "find . -name *.md",
            "cd src && find . -name *.go",
            "touch b.go && find . -name *.go",
            "make && find . -name *.o",
            "cd $(mktemp -d) && find . -name *.go",
            // Zsh will not refuse it.
            "grep -r x '--include=*.go' . --exclude=\\*.rs",
            "noglob grep -r x --include=*.go .",
            "setopt nonomatch; grep -r x --include=*.go .",
            "unsetopt nomatch; grep -r x --include=*.go .",
            "setopt NULL_GLOB; grep -r x --include=*.go .",
            "set -o noglob; grep -r x --include=*.go .",
            "emulate sh; grep -r x --include=*.go .",
            "bash -c 'grep -r x --include=*.go .'",
            "cat <<EOF\nhttps://example.com/a?b=1\nEOF",
            "url=https://example.com/a?b=1",
            "export URL=https://example.com/a?b=1",
            // Claude Code turns off zsh's `=name`.
            "echo ===",
        ],
    );
    world.write("app/i/page.tsx", "");
    assert_left(&world, &["cat app/[id]/page.tsx"]);
    world.settings("[rewrite]\nzsh = false");
    assert_left(&world, &["grep -r x --include=*.go ."]);
    world.settings("");
    world.set_env("SHELL", "/bin/bash");
    assert_left(&world, &["grep -r x --include=*.go ."]);
}

#[test]
fn a_line_that_would_then_destroy_something_is_never_run_for_the_agent() {
    let world = world();
    permit(&world, json!({"allow": ["Bash"]}));
    assert_told(
        &world,
        &[
            "rm «app/[id]/page.tsx»",
            "find old -name «*.tmp» -delete",
            "grep -rl x --include=«*.go» src | xargs sed -i s/x/y/",
            "echo new > «app/[id]/page.tsx»",
            "mv «app/[id]» app/id",
            "cd «app/[id]» && rm page.tsx",
            "curl -X DELETE «http://localhost:3000/items?id=1»",
            "pip uninstall «httpx[http2]»",
        ],
    );
    // What the guard would stop is not even suggested.
    world.write("app/[id]/page.tsx", "the only copy\n");
    assert_left(&world, &["git checkout -- app/[id]/page.tsx", "cd app/[id] && git reset --hard"]);
}

#[test]
fn the_model_is_told_once_and_the_call_keeps_its_other_fields() {
    let world = world();
    let reply = world.before("Bash", json!({"command": "grep -r x --include=*.go .", "timeout": 9})).reply;
    let input = &reply.0["hookSpecificOutput"]["updatedInput"];
    assert_eq!(*input, json!({"command": "grep -r x --include='*.go' .", "timeout": 9}));
    assert_contains(&reply.text(), &["zsh would have refused", "`--include=*.go`", "grep -r x --include='*.go' ."]);

    let again = world.bash("cat app/[id]/page.tsx").reply;
    assert_eq!((again.rewritten(), &*again.text()), (Some("cat 'app/[id]/page.tsx'"), ""));
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "ls app/[id]"}, "agent_id": "explorer"});
    assert_contains(&world.send("PreToolUse", call).text(), &["ls 'app/[id]'"]);
    assert_eq!(world.trace().iter().filter(|line| line["_meta"]["hook"] == "pre-mend").count(), 3);
}

#[test]
fn it_follows_the_users_own_rewrites_and_only_tells_while_observing() {
    let world = world();
    world.settings("[rewrite.commands]\nnpm = \"pnpm\"");
    assert_eq!(world.bash("npm add left-pad@*").reply.rewritten(), Some("pnpm add 'left-pad@*'"));
    world.settings("mode = \"observe\"");
    assert_told(&world, &["ls «app/[id]»"]);
}

#[test]
fn a_secret_in_the_line_is_kept_in_the_command_and_out_of_the_message() {
    let world = world();
    let token = ["ghp_", "R7mK2xQ9vL4nB8cT1zW5", "yH3jF6dS0aGpE2uN"].concat();
    let reply = world.bash(&format!("curl https://api.github.com/user?access_token={token}")).reply;
    assert_eq!(reply.rewritten(), Some(&*format!("curl 'https://api.github.com/user?access_token={token}'")));
    assert!(reply.text().contains("Write `'https://") && !reply.text().contains(&token), "{reply:?}");
}

#[test]
fn where_quotes_would_change_what_claude_code_asks_the_model_is_only_told() {
    let world = world();
    let (grep, curl, rg) = ("grep -r x --include=«*.go» .", "curl «https://example.com/a?b=1»", "rg x -g «*.go»");
    let find = "find . -name «*.go»";
    assert_mended(&world, &[grep, curl, "gh api «repos/a/b?ref=main»", "git add «app/[id]»"]);
    assert_told(&world, &[rg, find, "git diff «app/[id]»", "ls «app/(shop)»", "curl «https://example.com/?a=1&b=2»"]);

    permit(&world, json!({"allow": ["Bash(rg:*)", "Bash(find *)", "Bash(curl https://example.com/*)"]}));
    assert_mended(&world, &[rg, "curl «https://example.org/a?b=1»"]);
    assert_told(&world, &[find, curl]);

    for kind in ["deny", "ask"] {
        permit(
            &world,
            json!({"allow": ["Bash"], kind: ["Bash(curl https://example.com/:*)", "Bash(grep * --include=*.go *)"]}),
        );
        assert_told(&world, &[curl, "timeout 5 curl «https://example.com/a?b=1» | head", grep]);
    }

    // A project's own allow rules count only once the client trusts it.
    permit(&world, json!({}));
    world.write(".claude/settings.json", json!({"permissions": {"allow": ["Bash(rg:*)"]}}).to_string());
    assert_told(&world, &[rg]);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": spellings(find).0}, "permission_mode": "bypassPermissions"});
    assert_eq!(world.send("PreToolUse", call).rewritten(), Some(&*spellings(find).1));
}

#[test]
fn opencode_gets_a_mended_line_unless_a_rule_could_tell_it_apart() {
    let world = world();
    for (typed, mended) in ["echo «===» a «===»", "[ a «==» a ]", "echo «==»$PWD", "find . -name «*.go»"].map(spellings)
    {
        assert_eq!(in_opencode(&world, &typed), Some(mended));
    }
    assert_eq!(in_opencode(&world, "echo = =ls '==='"), None);
    world.write("opencode.jsonc", r#"{"permission": {"bash": {"git *": "ask", "cat app/*": "deny"}}} // ours"#);
    assert_eq!(in_opencode(&world, "cat app/[id]/page.tsx"), None);
    assert_eq!(in_opencode(&world, "git diff app/[id]").as_deref(), Some("git diff 'app/[id]'"));
    world.write(".opencode/agent/review.md", "---\npermission:\n  bash:\n    \"git diff app/*\": allow\n---\n");
    assert_eq!(in_opencode(&world, "git diff app/[id]"), None);
}

#[test]
fn codex_gets_a_mended_line_unless_a_rule_or_its_policy_has_a_say() {
    let mut world = world();
    // On a Mac, Codex's shell is taken from `$SHELL`.
    world.set_env("HOOKWRIGHT_PLATFORM", "macos");
    let send = |policy: &str, id: &str| {
        let turn = json!({"type": "turn_context", "payload": {"approval_policy": policy}});
        world.write("~/transcript.jsonl", format!("{turn}\n"));
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "gh api a?b=1"}, "tool_use_id": id});
        let reply = world.hook("codex", world.payload("PreToolUse", call).to_string());
        assert!(reply.rewritten().is_some() || reply.text().ends_with("gh api 'a?b=1'"), "{reply:?}");
        reply.rewritten().is_some()
    };
    world.write("~/.codex/rules/default.rules", "prefix_rule(pattern=[\"git\", \"push\"], decision=\"allow\")\n");
    assert!(send("on-request", "1") && !send("untrusted", "2"));
    world.write("~/.codex/rules/default.rules", "prefix_rule(pattern=[\"gh\", \"api\"], decision=\"allow\")\n");
    assert!(!send("on-request", "3"));
}

/// `MEND_SEEDS=0..2000` generates more lines.
#[test]
fn the_real_zsh_refuses_every_mended_line_and_then_passes_the_words_that_were_meant() {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "--include=*.go", "--include=*.{go,md}", "--glob=\"a b\"*", "--glob *.go", "--glob *.md", "--x=it\\'s?", "--x=a[1]",
        "--x='*'", "https://example.com/a?b=1", "a/b?c=$V", "a/{b}?c=1", "\"a b\"?c=1", "app/[id]/page.tsx", "app/[id]/*.tsx",
        "app/[no]", "app/(shop)", "app/(shop)/[...slug]", "'app'/[id]", "~/project/app/[id]", "HEAD:app/[id]",
        "tests/test_a.py::t[1]", "===", "==a", "==$V", "=='a'", "=", "*.go", "*.md", "src/*.go", "plain", "$V",
    ];
    const LEADS: &[&str] = &["", "", "", "cd src && ", "cd app; ", "setopt nonomatch; ", "noglob ", "true | ", "env "];
    let mut world = world();
    world.set_env("V", "two words");
    let mut mended_lines = 0;
    for seed in seeds("MEND_SEEDS", 0..120) {
        let mut rng = Rng::with_seed(seed);
        let words: Vec<_> = (0..rng.usize(1..4)).map(|_| WORDS[rng.usize(..WORDS.len())]).collect();
        let line = format!("{}printf '<%s>' {}", LEADS[rng.usize(..LEADS.len())], words.join(" "));
        let Some(mended) = in_opencode(&world, &line) else { continue };
        mended_lines += 1;
        let (before, after) = (zsh(&world, &line), zsh(&world, &mended));
        assert!(before.code != Some(0) && before.stdout.is_empty(), "seed {seed}: {line} works: {before:?}");
        assert_eq!((after.code, &*after.stderr), (Some(0), ""), "seed {seed}: {line} became {mended}");
        assert_eq!(in_opencode(&world, &mended), None, "seed {seed}: {mended} is mended again");

        // A word is meant as zsh would read it if it let a pattern stand that matches nothing.
        let meant = line.replace("app/[id]/*", "'app/[id]'/*").replace("--glob *.md", "--glob '*.md'");
        let meant = zsh(&world, &format!("setopt nonomatch noequals nobareglobqual; {meant}"));
        assert_eq!(after.stdout, meant.stdout, "seed {seed}: {line} became {mended}");
    }
    assert!(mended_lines > 20);
}
