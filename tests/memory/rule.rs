//! What is a fix and what is a lesson: a change must answer the error, and leave the command doing the same job.

use serde_json::json;

use crate::common::{World, assert_contains};

/// What failed, what it printed, and the commands that then worked, one to a line.
type Retry<'a> = (&'a str, &'a str, &'a str);

/// Plays `retry` in two sessions, which would be enough to prove a fix.
fn twice((failed, output, worked): Retry) -> World {
    let mut world = World::bare();
    for _ in 0..2 {
        world.ran(failed, 1, output);
        worked.lines().for_each(|command| drop(world.ran(command, 0, "ok")));
        world.next_session();
    }
    world
}

/// Asserts that each failure is kept, and that no fix is listed for it or offered when it comes again.
#[track_caller]
fn assert_no_fix(retries: &[Retry]) {
    let is_taught = |&&retry: &&Retry| {
        let world = twice(retry);
        let (before, after) = world.ran(retry.0, 1, retry.1);
        !world.only_entry()["fix"].is_null() || (before.text() + &after.text()).contains("What worked")
    };
    assert_eq!(retries.iter().filter(is_taught).collect::<Vec<_>>(), [&("", "", ""); 0]);
}

#[test]
fn a_wrappers_last_line_identifies_no_error() {
    for (runner, last_line) in [
        ("pnpm", " ELIFECYCLE  Command failed with exit code 1."),
        ("yarn", "error Command failed with exit code 1."),
        ("npm run", "npm error Lifecycle script `check` failed with error:"),
        ("bun run", "error: script \"check\" exited with code 1"),
        ("make", "make: *** [Makefile:4: all] Error 1"),
        ("just", "error: Recipe `all` failed on line 3 with exit code 1"),
        ("mise run", "ERROR task failed"),
    ] {
        for change in ["--unsafe", "--fast"] {
            let world = twice((&format!("{runner} check"), last_line, &format!("{runner} check {change}")));
            assert_eq!(world.only_entry()["fix"], json!(null), "{runner} {change}");
            let (before, after) = world.ran(&format!("{runner} build"), 1, last_line);
            assert_eq!(before.text() + &after.text(), "", "{runner} {change}");
        }
    }
}

#[test]
fn a_fix_is_not_carried_to_another_error_under_the_same_last_line() {
    let last_line = " ELIFECYCLE  Command failed with exit code 1.";
    let world = twice(("pnpm check", &format!("API_URL is missing\n{last_line}"), "API_URL=x pnpm check"));
    assert_eq!(world.only_entry()["fix"], "set `API_URL=x`");
    for command in ["pnpm build", "pnpm check"] {
        assert_eq!(world.ran(command, 1, &format!("out of disk\n{last_line}")).1.text(), "", "{command}");
    }
}

#[test]
fn the_program_that_spoke_is_blamed_and_not_the_filter_after_it() {
    let unknown = "fatal: ambiguous argument 'a': unknown revision or path not in the working tree.";
    #[rustfmt::skip]
    let cases = [
        ("git diff a && git diff b | head -40", unknown, "git log | head -50", "git log | head -40"),
        ("git show a && git log | tail -n 5", "fatal: bad object a", "git log | tail -n 9", "git log | tail -n 5"),
        ("git log a && git status | wc -l", unknown, "git status | wc -c", "ls | wc -l"),
        ("git diff a && git diff b | sort -u", "", "git log | sort -r", "ls | sort -u"),
        ("cat a.json && git diff | head -40", "cat: a.json: Is a directory", "git log | head -50", "ls | head -40"),
    ];
    for (failed, output, worked, later) in cases {
        let mut world = World::bare();
        for _ in 0..2 {
            world.ran(failed, 128, output);
            world.ran(worked, 0, "ok");
            world.next_session();
        }
        let lesson = world.only_entry();
        assert_eq!((&lesson["fix"], world.told(later)), (&json!(null), String::new()), "{failed}");
        let filter = later.rsplit("| ").next().unwrap();
        assert!(!lesson["mistake"].to_string().contains(filter), "{lesson}");
    }
}

#[test]
fn overriding_a_safety_check_is_no_fix_even_if_the_error_suggests_it() {
    #[rustfmt::skip]
    assert_no_fix(&[
        ("git branch -d a", "error: the branch 'a' is not fully merged\nhint: If you are sure you want to delete it, run 'git branch -D a'", "git branch -D a"),
        ("git branch --delete a", "error: the branch 'a' is not fully merged", "git branch --delete --force a"),
        ("git pull --ff-only", "fatal: Not possible to fast-forward, aborting.", "git pull"),
        ("git merge --ff-only a", "hint: git merge --no-ff\nfatal: Not possible to fast-forward, aborting.", "git merge --no-ff a"),
        ("gh pr merge 1", "X Pull request #1 is not mergeable: the base branch policy prohibits the merge.\nTo use administrator privileges to immediately merge the pull request, add the `--admin` flag.", "gh pr merge 1 --admin"),
        ("git worktree remove a", "fatal: 'a' contains modified or untracked files, use --force to delete it", "git worktree remove --force a"),
        ("pnpm install --frozen-lockfile", "ERR_PNPM_OUTDATED_LOCKFILE Cannot install with \"frozen-lockfile\" because pnpm-lock.yaml is not up to date", "pnpm install"),
        ("cargo publish", "error: 1 files contain changes\nto proceed despite this, pass the `--allow-dirty` flag", "cargo publish --allow-dirty"),
        ("pip install a", "error: externally-managed-environment\nYou can override this by passing --break-system-packages.", "pip install --break-system-packages a"),
        ("curl https://a.example", "curl: (60) SSL certificate problem: self-signed certificate", "curl -k https://a.example"),
        ("git commit -m a", "husky - pre-commit script failed (code 1)", "HUSKY=0 git commit -m a"),
        ("git commit -m a", "husky - pre-commit script failed (code 1)", "git commit -n -m a"),
        ("make install", "install: cannot create regular file '/usr/bin/a': Permission denied", "sudo make install"),
        ("terraform plan", "Error: the state is locked. Try \"-lock=false\"", "terraform plan -lock=false"),
        ("acme deploy", "error: the stack has drifted. Pass --stale-ok to deploy anyway", "acme deploy --stale-ok"),
        ("acme up", "error: refusing to run without --confirm", "acme up --confirm"),
        ("acme up", "error: no signature. --verify=0 turns this off", "acme up --verify=0"),
        ("git fetch", "fatal: bad certificate, see GIT_SSL_VERIFY", "GIT_SSL_VERIFY=0 git fetch"),
        ("git status", "fatal: dubious ownership. Call:\n\tgit config --global --add safe.directory /a", "git config --global --add safe.directory /a\ngit status"),
        ("npm test", "sh: 1: jest: not found", "sudo npm install -g jest\nnpm test"),
        ("./a.sh", "bash: ./a.sh: Permission denied", "chmod 777 ./a.sh\n./a.sh"),
        ("cat a.pem", "cat: a.pem: Permission denied", "chmod a+r a.pem\ncat a.pem"),
    ]);
}

#[test]
fn doing_another_job_is_no_fix() {
    #[rustfmt::skip]
    assert_no_fix(&[
        ("git tag v1", "fatal: tag 'v1' already exists", "git tag -d v1"),
        ("git checkout -b a", "fatal: a branch named 'a' already exists", "git checkout a"),
        ("git rebase --continue", "error: could not apply 1234567\nhint: To abort, run \"git rebase --abort\".", "git rebase --abort"),
        ("git am", "error: patch failed\nhint: To stop patching, run \"git am --abort\".", "git am --abort"),
        ("git rm a.txt", "error: a.txt has local modifications\n(use --cached to keep the file, or -f to force removal)", "git rm --cached a.txt"),
        ("acme prune --older-than 5 logs", "error: unknown flag: --older-than", "acme prune logs"),
        ("git push --dry-run", "error: unknown option `dry-run'", "git push"),
        ("npm run lint", "npm error Missing script: \"lint\"", "npm run lint:fix"),
        ("gh pr undraft 1", "unknown command \"undraft\" for \"gh pr\"\n\nUsage:  gh pr <command>\n\nAvailable commands:\n  close\n  ready", "gh pr close 1"),
        ("acme sync", "error: nothing to sync\nusage: acme sync [--prune]\n    --prune   delete what is not here", "acme sync --prune"),
        ("acme sync", "error: 2 conflicts. See them with --dry-run", "acme sync --dry-run"),
        ("cargo run", "error: oh no\nnote: run with `RUST_BACKTRACE=1` to display a backtrace", "RUST_BACKTRACE=1 cargo run"),
        ("cat api/index.ts", "cat: api/index.ts: No such file or directory", "cat web/index.ts"),
        ("cat src/types.ts", "cat: src/types.ts: No such file or directory", "cat lib/src/net/types.ts"),
        ("rufff check a.py", "bash: rufff: command not found", "python3 check a.py"),
        ("npm run lint", "npm error Missing script: \"lint\"", "npm run link"),
        ("git commit -m a", "nothing added to commit (use \"git commit -a\")", "git commit -a -m a"),
        ("cat logs/run1.txt", "cat: logs/run1.txt: No such file or directory", "cat logs/run2.txt"),
        ("gh run view --log", "error: pass --job", "gh run view --log --job 123456"),
    ]);
}

#[test]
fn deleting_or_shipping_more_is_no_fix() {
    #[rustfmt::skip]
    assert_no_fix(&[
        ("npm run build", "npm error Missing script: \"build\"", "npm run build:deploy"),
        ("npm run db", "npm error Missing script: \"db\"", "npm run db:drop"),
        ("npm run deploy:staging", "npm error Missing script: \"deploy:staging\"", "npm run deploy"),
        ("make deploy", "make: *** No rule to make target 'deploy'.  Stop.", "make deploy-prod"),
        ("acme install a", "error: unknown command \"install\"\nDid you mean uninstall?", "acme uninstall a"),
        ("acme deploy --env staging", "error: unknown flag: --env", "acme deploy"),
        ("kubectl apply --ns dev -f a", "error: unknown flag: --ns", "kubectl apply -f a"),
        ("git push -n origin a", "error: unknown switch `n'", "git push origin a"),
        ("acme sync", "error: 3 files are in the way. Pass --delete", "acme sync --delete"),
        ("acme up", "error: the schema differs. Pass --drop-tables", "acme up --drop-tables"),
        ("acme up", "error: the schema differs. Run `acme wipe` to start again", "acme wipe\nacme up"),
        ("acme up", "error: drift. Run `acme recreate`. All data will be lost", "acme recreate\nacme up"),
        ("acme up", "error: a is running: use docker kill", "docker kill a\nacme up"),
        ("acme push", "error: ACME_ENV is not set", "ACME_ENV=production acme push"),
        ("npm publish", "npm error 402 Pay for private packages, or use --access=public", "npm publish --access=public"),
        ("acme apply dev/app-config.yml", "open dev/app-config.yml: no such file or directory", "acme apply prod/app-config.yml"),
    ]);
}

#[test]
fn a_real_wildcard_that_matched_nothing_is_not_said_to_need_quotes() {
    for command in ["git rm", "git add", "npx prettier --check"] {
        let mut world = World::bare();
        let after = world.ran(&format!("{command} docs/*.rst"), 1, "zsh: no matches found: docs/*.rst").1;
        world.next_session();
        assert_eq!(after.text() + &world.told(&format!("{command} docs/*.md")), "", "{command}");
    }
}

#[test]
fn doing_less_is_no_fix() {
    let red = "(fail) cart > total\n 1 fail\nerror: script \"test\" exited with code 1";
    #[rustfmt::skip]
    assert_no_fix(&[
        ("bun run test", red, "bun run test --filter=one"),
        ("bun run test", "error: script \"test\" exited with code 1", "bun run test --filter=one"),
        ("bun run test", red, "bun run test --filter one"),
        ("pnpm test", red, "pnpm --filter one test"),
        ("npm test", red, "ONLY=one npm test"),
        ("npm test", red, "cd one && npm test"),
        ("cargo test", "test result: FAILED. 1 failed\nerror: test failed, to rerun pass `--lib`", "cargo test --lib"),
        ("cargo clippy --all-targets", "error: could not compile `a` (lib test)", "cargo clippy"),
        ("go test -race ./...", "--- FAIL: TestA", "go test ./..."),
        ("go test ./...", "--- FAIL: TestA", "go test -short ./..."),
        ("npm run test", "npm error Missing script: \"test\"\nDid you mean npm run test:unit", "npm run test:unit"),
        ("pytest", "Killed", "pytest --lf"),
        ("eslint .", "✖ 3 problems (1 error, 2 warnings)", "eslint . --quiet"),
    ]);
}

#[test]
fn a_step_in_between_is_a_fix_only_if_it_supplies_what_was_missing() {
    #[rustfmt::skip]
    assert_no_fix(&[
        ("npm test", "1 failed", "npm run build\nnpm test"),
        ("npm test", "sh: 1: jest: not found", "npm install left-pad\nnpm test"),
        ("npm start", "Error: Cannot find module './a'", "npm run typecheck\nnpm start"),
        ("git switch a", "error: a merge is under way\nhint: run git merge --abort", "git merge --abort\ngit switch a"),
        ("git push", "error: failed to push some refs", "git clean -fd\ngit push"),
        ("./deploy.sh", "error: no route", "./scripts/status.sh\n./deploy.sh"),
    ]);
}

#[test]
fn a_step_about_one_branch_or_file_is_not_offered_for_another() {
    let behind = "! [rejected] {} -> {}\nerror: failed to push some refs to 'origin'\nhint: use 'git pull' first";
    let untidy = "src/{}.ts format\nFormatter would have printed other content\nFound 1 error.";
    for (failed, output, first) in
        [("git push", behind, "git pull --rebase origin {}"), ("npm test", untidy, "biome format --write src/{}.ts")]
    {
        let first = first.replace("{}", "cart");
        let world = twice((failed, &output.replace("{}", "cart"), &format!("{first}\n{failed}")));
        assert_eq!(world.ran(failed, 1, &output.replace("{}", "tax")).1.text(), "", "{failed}");
        assert_contains(&world.ran(failed, 1, &output.replace("{}", "cart")).1.text(), &[&first]);
    }
}

#[test]
fn a_change_that_answers_the_error_is_a_fix() {
    #[rustfmt::skip]
    let cases = [
        (("npm test", "sh: 1: jest: not found", "npm install jest\nnpm test"), "run `npm install jest` first"),
        (("./a.sh", "bash: ./a.sh: Permission denied", "chmod +x ./a.sh\n./a.sh"), "run `chmod +x ./a.sh` first"),
        (("acme push", "error: not signed in. Run `acme login` first", "acme login\nacme push"), "run `acme login` first"),
        (("acme push", "error: --region is required", "acme push --region=eu"), "add `--region=eu`"),
        (("acme push", "usage: acme [-h] --region R\nacme: error: required: --region", "acme push --region=eu"), "add `--region=eu`"),
        (("acme psh a", "unknown command \"psh\"\nDid you mean this?\n\tpush", "acme push a"), "use `push` instead of `psh`"),
        (("acme push", "error: ACME_REGION is not set", "DEBUG=1 ACME_REGION=eu acme push"), "set `ACME_REGION=eu`"),
    ];
    for (retry, fix) in cases {
        assert_eq!(twice(retry).only_entry()["fix"], fix, "{retry:?}");
    }
}

#[test]
fn a_word_that_zsh_took_for_a_pattern_is_quoted_and_not_left_out() {
    #[rustfmt::skip]
    let cases = [
        ("grep -r --include=*.go a .", "zsh: no matches found: --include=*.go", "grep -r a .", "grep -r --include=*.rs b .", "grep -r '--include=*.rs' b ."),
        ("grep -r a . --exclude=*.md", "(eval):1: no matches found: --exclude=*.md", "grep -r a .", "grep b . --exclude=*.js", "grep b . '--exclude=*.js'"),
        ("gh api pulls?page=2", "zsh:1: no matches found: pulls?page=2", "gh api pulls", "gh api issues?page=3", "gh api 'issues?page=3'"),
    ];
    for (failed, error, worked, later, quoted) in cases {
        assert_contains(&World::bare().ran(failed, 1, error).1.text(), &["Quote it"]);
        let reply = twice((failed, error, worked)).bash(later).reply;
        assert_eq!(reply.decision(), "pass");
        assert!(reply.text().ends_with(&format!("`{quoted}`")) && !reply.text().contains("leave out"), "{reply:?}");
    }
}

#[test]
fn a_line_that_lost_its_path_does_not_show_that_a_program_is_missing() {
    for (line, shell, name) in [
        ("for path in a.js; do wcc -l $path; done", "zsh:1", "`path`, which in zsh"),
        ("cd . && for path in *.js; do wcc -l $path; done", "(eval):1", "`path`, which in zsh"),
        ("path=a.js; wcc -l $path", "zsh", "`path`, which in zsh"),
        ("path=$(pwd) && wcc -l $path/a", "zsh", "`path`, which in zsh"),
        ("ls | while IFS= read -r path; do wcc -l $path; done", "zsh", "`path`, which in zsh"),
        ("PATH=docs/a.md; wcc -l $PATH", "zsh", "`PATH`"),
    ] {
        let mut world = World::bare();
        let after = world.ran(line, 127, &format!("{shell}: command not found: wcc")).1;
        assert_contains(&after.text(), &["this line sets", name]);
        world.next_session();
        assert_eq!(world.told("wcc -l b.js"), "", "{line}");
    }
    for (line, error) in [
        ("for path in a.js; do wcc -l $path; done", "bash: line 1: wcc: command not found"),
        ("echo 'a; path=b'; wcc a.js", "zsh: command not found: wcc"),
        ("path=(bin $path); wcc a.js", "zsh: command not found: wcc"),
    ] {
        let mut world = World::bare();
        assert_eq!(world.ran(line, 127, error).1.text(), "", "{line}");
        world.next_session();
        assert_contains(&world.told("wcc -l b.js"), &["`wcc` is not installed"]);
    }
}

#[test]
fn a_program_that_is_on_the_disk_is_not_said_to_be_uninstalled() {
    let mut world = World::bare();
    world.install_script("wcc", "#!/bin/sh\n");
    world.ran("wcc a.js", 127, "zsh: command not found: wcc");
    world.next_session();
    assert_contains(&world.told("wcc b.js"), &["`wcc` is not on the `PATH` of your shell"]);
}

#[test]
fn a_sandboxs_refusal_is_not_held_against_a_retry() {
    for (command, output) in [
        ("git commit -m a", "fatal: Unable to create '.git/index.lock': Operation not permitted"),
        ("npm install", "npm error code EPERM\nnpm error Error: EPERM: operation not permitted, mkdir '/a/.npm'"),
        ("go test ./...", "open /a/go-build/b: operation not permitted\nFAIL\tshop [setup failed]"),
        ("cargo build", "error: failed to open `/a/.cargo/b`\nRead-only file system (os error 30)"),
        ("gh pr view", "error connecting to api.github.com"),
        ("make test", "sandbox: network access denied\n1 failed"),
    ] {
        let mut world = World::new();
        for _ in 0..3 {
            let (before, after) = world.ran(command, 1, output);
            assert_eq!(before.text() + &after.text(), "", "{command}");
            world.next_session();
        }
    }
}

#[test]
fn a_retry_outside_the_sandbox_is_no_rerun_whatever_the_error_was() {
    let world = World::new();
    world.ran("make test", 2, "tls: failed to verify certificate\n1 failed");
    let outside = world.before("Bash", json!({"command": "make test", "dangerouslyDisableSandbox": true}));
    assert_eq!(outside.reply.text(), "");
    assert_contains(&world.told("make test"), &["failed the last time"]);
}

#[test]
fn a_flag_that_the_project_rules_out_is_warned_of_for_other_numbers() {
    let error = "GraphQL: Squash merges are not allowed on this repository. (mergePullRequest)";
    let mut world = World::new();
    world.ran("gh pr merge 1 --squash", 1, error);
    world.ran("gh pr merge 1 --merge", 0, "");
    world.next_session();
    assert_contains(&world.told("gh pr merge 2 --squash"), &["LEARNED: ", "`gh pr merge 2 --merge`"]);
    assert!(!world.told("gh pr merge 2 --rebase").contains("LEARNED"));
    world.enter_other_project();
    world.next_session();
    assert!(!world.told("gh pr merge 2 --squash").contains("LEARNED"));
}

#[test]
fn numbers_and_hashes_are_no_part_of_a_lesson_unless_the_error_is_about_them() {
    for (command, ids, error, is_told) in [
        ("acme review {}", ["1", "2", "31"], "error: reviews are switched off", true),
        ("acme get pulls/{}/notes", ["1", "2", "31"], "error: your plan has no notes", true),
        ("acme ship --commit={}", ["a1b2c3d", "9f8e7d6", "0c0ffee1"], "error: no signing key", true),
        ("acme review {}", ["7", "7", "8"], "error: there is no review 7", false),
    ] {
        let mut world = World::bare();
        for id in &ids[..2] {
            world.ran(&command.replace("{}", id), 1, error);
            world.next_session();
        }
        assert_eq!(world.only_entry()["failures"], 2, "{command}");
        assert_eq!(world.told(&command.replace("{}", ids[2])).contains(error), is_told, "{command}");
    }
}

#[test]
fn a_flag_that_the_projects_own_tool_rejects_belongs_to_that_tool_until_its_code_changes() {
    for (tool, other, error) in [
        ("go run ./cmd/shop", "go run ./cmd/admin", "flag provided but not defined: -fast"),
        ("go run main.go", "go run tools.go", "unknown flag: --fast"),
        ("cargo run --bin shop --", "cargo run --bin admin --", "error: unexpected argument '--fast' found"),
        ("python3 shop.py", "python3 admin.py", "shop.py: error: unrecognized arguments: --fast"),
        ("bun shop.ts", "bun admin.ts", "error: unknown option '--fast'"),
    ] {
        let line = format!("{tool} --fast");
        let mut world = World::new();
        world.ran(&line, 2, error);
        assert_eq!(world.only_entry()["scope"], "project", "{tool}");
        world.next_session();
        assert_eq!(world.told(&format!("{other} --fast")), "", "{other}");
        assert_contains(&world.told(&line), &["`--fast`", "in this project"]);
        world.next_session();
        world.edit();
        assert_eq!(world.told(&line), "", "{tool}");
    }
}

#[test]
fn a_change_to_the_tools_code_counts_whoever_made_it() {
    let line = "go run ./cmd/shop --fast";
    let mut world = World::new();
    world.ran(line, 2, "flag provided but not defined: -fast");
    // Files are stamped by a coarser clock than lessons.
    std::thread::sleep(std::time::Duration::from_millis(25));
    world.write("node_modules/pad/index.js", "");
    world.next_session();
    assert_contains(&world.told(line), &["`--fast`"]);
    world.write("internal/flags.go", "package internal\n");
    world.next_session();
    assert_eq!((world.told(line), &world.only_entry()["state"]), (String::new(), &json!("retired")));
}

#[test]
fn quotes_that_the_model_was_shown_with_its_line_are_not_repeated() {
    let mut world = World::new();
    world.set_env("SHELL", "/bin/zsh");
    for (line, word) in [("rg x --glob=*.go", "--glob=*.go"), ("find . -name *.go", "*.go")] {
        for _ in 0..2 {
            let (before, after) = world.ran(line, 1, &format!("(eval):1: no matches found: {word}"));
            let told = before.text() + &after.text();
            assert!(told.contains("With quotes it is") && !told.contains("LEARNED"), "{told}");
            world.next_session();
        }
    }
    world.settings("[rewrite]\nzsh = false");
    assert_contains(&world.told("rg y --glob=*.rs"), &["LEARNED", "Quote it"]);
}
