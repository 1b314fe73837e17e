//! Git. What its subcommands put at risk is worked out in `guard/effects/git`.

use super::prelude::*;

/// All of its own subcommands, because any other word may be an alias.
const VERBS: &str = "add am annotate apply archive bisect blame branch bundle cat-file check-attr check-ignore \
    check-ref-format checkout checkout-index cherry cherry-pick clean clone commit commit-tree config count-objects \
    credential describe diff diff-files diff-index diff-tree difftool fast-export fast-import fetch filter-branch \
    for-each-ref format-patch fsck gc grep hash-object help hook init interpret-trailers log ls-files ls-remote ls-tree \
    maintenance merge merge-base merge-file merge-tree mergetool mktag mktree mv name-rev notes pack-refs patch-id prune \
    pull push range-diff read-tree rebase reflog remote repack replace rerere reset restore rev-list rev-parse revert rm \
    shortlog show show-branch show-ref sparse-checkout stash status submodule subtree switch symbolic-ref tag \
    update-index update-ref var verify-commit verify-tag version whatchanged worktree write-tree";

/// The flags of `clone` and `init`.
pub const CREATE: Syntax = Syntax::gnu(
    "-b|--branch|--initial-branch= -o|--origin= -c|--config= --depth= --filter= --reference= --template= \
     --separate-git-dir= -j|--jobs= -u= --object-format= --ref-format= --shallow-since=",
);

pub const PROGRAMS: &[Program] = &[program("git|hub")
    .syntax(
        Syntax::exact(
            "-C= -c= --git-dir= --work-tree= --namespace= --config-env= --exec-path=? --attr-source= --shallow-file=",
        )
        .in_order()
        .one_reading(),
    )
    .roles(&[Destructive])
    .verbs(VERBS)
    .pattern_flags(&["--list", "--author"])
    .subcommands(&[
        Subcommand::is("blame|cat-file|diff|grep|log|ls-files|rev-parse|show|status", &[ReadOnly, Viewer]),
        Subcommand::is(
            "check-ignore|describe|for-each-ref|ls-remote|ls-tree|merge-base|rev-list|shortlog|show-ref",
            &[ReadOnly],
        ),
        Subcommand::is("check-ignore|config|diff|grep|merge-base", &[Question]),
        // A setting can name a program to run, such as a pager.
        Subcommand::writes("").with(&["-c", "--config-env"]),
        Subcommand::writes("").only(|call| call.args.operands.iter().any(|word| word.as_str().starts_with("--output"))),
    ])
    .examples(&[
        Is("git --no-pager -C web log -p", ReadOnly),
        Is("git --git-dir .git grep -c x", ReadOnly),
        IsNot("git diff --output=a.patch", ReadOnly),
        IsNot("git -C log stash", ReadOnly),
    ])];

/// The flags of `git commit`.
pub const COMMIT: Syntax = Syntax::gnu(
    "-n|--no-verify --no-verbose --verify --dry-run -a|--all -m|--message= -F|--file= -C|--reuse-message= \
     -c|--reedit-message= -t|--template= --author= --date= --fixup= --squash= --cleanup= --trailer= \
     -S|--gpg-sign=? -u|--untracked-files=?",
);

/// The flags of `git add`.
pub const ADD: Syntax =
    Syntax::gnu("-n|--dry-run -A|--all -u|--update -f|--force -N|--intent-to-add -p|--patch -i --chmod=");
