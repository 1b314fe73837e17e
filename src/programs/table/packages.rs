//! Package managers: the commands and scripts that they run, and how they publish a release or take one away.

use super::migrations::reset;
use super::prelude::*;
use super::runners::RUN_SOURCE;

pub(super) const fn publish(pattern: &'static str) -> Subcommand {
    Subcommand::new(pattern, Publish, "publishes a package").only(is_real_registry)
}

pub(super) const fn withdraw(pattern: &'static str) -> Subcommand {
    Subcommand::new(pattern, Unpublish, "withdraws a published package").only(is_real_registry)
}

const NPM_REGISTRY: &[Subcommand] = &[
    publish("publish"),
    publish("npm|recursive publish"),
    publish("workspace * publish"),
    publish("workspace|workspaces ... npm publish"),
    withdraw("unpublish|deprecate"),
    withdraw("dist-tag|owner rm|remove"),
    Subcommand::new("token revoke|delete|rm", RevokeCredential, "ends a registry token"),
];

const NPM: Syntax = Syntax::exact(
    "-p|--package= -c|--call= -w|--workspace= --workspaces|--ws -C|--prefix|--dir= --cache= --registry= --userconfig= \
     --node-options= --loglevel= --script-shell= --tag= --access= --otp= --ignore-scripts -g -s --bun --no",
);

const UV: Syntax = Syntax::exact(
    "-w|--with= --with-editable= --with-requirements= --from= -p|--python= --project= --directory= --package= --extra= \
     --group= --only-group= --no-group= --no-extra= --env-file= --index= -i|--index-url= --default-index= \
     --extra-index-url= -f|--find-links= --cache-dir= --config-file= --color= --resolution= --prerelease= \
     --exclude-newer= --link-mode= -P|--upgrade-package= --reinstall-package= --python-preference= \
     -C|--config-setting= --publish-url= --prompt= -m|--module --frozen --locked --isolated --active --all-extras --clear",
);

const PYPI: &[Subcommand] = &[publish("publish|upload")];
const PYTHON_TOOL: Syntax = Syntax::exact(
    "-r|--repository|--repo= --repository-url= --publish-url= --index= -C|--directory= -P|-p|--project= \
     -e|--environment= --spec= --python=",
);

/// A manager of a project's dependencies, which also runs its scripts.
const fn manager(names: &'static str, syntax: Syntax) -> Program {
    program(names).syntax(syntax).roles(&[PackageManager, ProjectRunner])
}

pub const PROGRAMS: &[Program] = &[
    // JavaScript.
    manager("npm", NPM)
        .manifests(&["package.json"])
        .roles(&[Dispatcher])
        .verbs(
            "install|i|in|add ci|clean-install uninstall|un|remove|rm|r update|up|upgrade run|run-script exec|x \
             test|t|tst start stop restart ls|list view|info|show link|ln init|create",
        )
        .scripts(Scripts { shortcuts: "test start stop restart", by_name: false })
        .wrappers(&[Wrapper { code: "--call", ..Wrapper::environment("exec|x") }])
        .subcommands(NPM_REGISTRY)
        .neutral(&["run", "--silent"])
        .package_flags(&["-w", "--workspace", "--prefix"])
        .examples(&[
            Same("npm --prefix web i", "npm --prefix web install"),
            Runs("npm exec --yes -- jest -u", "jest -u"),
            Causes("npm --loglevel silent publish", Publish),
            Causes("npm --fetch-retries 5 --foreground-scripts publish", Publish),
            Harmless("npm --foreground-scripts run publish"),
        ]),
    program("npx pnpx bunx")
        .syntax(NPM.in_order())
        .roles(&[ProjectRunner])
        .wrappers(&[Wrapper { code: "--call", ..Wrapper::environment("") }]),
    manager(
        "pnpm",
        Syntax::exact(
            "-C|--dir|--prefix= -F|--filter= -r|--recursive -w|--workspace-root --package= --resume-from= --loglevel= \
             --registry= --reporter= --tag= --access= --otp= -c|--shell-mode --ignore-scripts -g -s",
        ),
    )
    .roles(&[Dispatcher])
    .verbs(
        "add audit bin cache config create dedupe deploy dlx doctor env exec fetch help import info|view init install|i \
         licenses link|ln list|ls login logout outdated owner pack patch prune publish rebuild \
         remove|rm|un|uninstall root run|run-script setup store test|t|tst unlink unpublish update|up|upgrade version why",
    )
    .scripts(Scripts { shortcuts: "test", by_name: true })
    .wrappers(&[Wrapper { chdir: "--dir", joins: "--shell-mode", ..Wrapper::environment("exec|dlx") }])
    .subcommands(NPM_REGISTRY)
    .neutral(&["run"])
    .lock_files(&["pnpm-lock.yaml"])
    .package_flags(&["-C", "--dir", "-F", "--filter"])
    .examples(&[Causes("pnpm -w publish", Publish), Runs("pnpm -F web exec vitest", "vitest")]),
    manager("yarn|yarnpkg", Syntax::exact("--cwd|--dir= -p|--package= --registry= --tag= --access= --otp= --ignore-scripts -s"))
        .roles(&[Dispatcher])
        .verbs(
            "add audit bin cache config create dedupe dlx exec global help import info init install licenses link list \
             login logout node npm outdated owner pack patch plugin publish rebuild remove run set tag unlink up \
             upgrade version why workspace workspaces",
        )
        .scripts(Scripts { shortcuts: "", by_name: true })
        .wrappers(&[
            Wrapper { chdir: "--cwd", ..Wrapper::environment("dlx") },
            Wrapper { chdir: "--cwd", form: Form::Joined, ..Wrapper::environment("exec") },
        ])
        .subcommands(NPM_REGISTRY)
        .neutral(&["run"])
        .lock_files(&["yarn.lock"])
        .package_flags(&["--cwd"]),
    manager(
        "bun",
        Syntax::exact(
            "-e|--eval|--code= -p|--print -r|--require|--preload= --import= --loader= --env-file= --config= \
             --conditions= --cwd|--dir= -F|--filter= --registry= --tag= --access= --otp= --ignore-scripts -b|--bun \
             --watch --hot",
        ),
    )
    .roles(&[Dispatcher])
    .language(Language::JavaScript)
    .verbs("add|a audit build create exec help info init install|i link outdated patch pm publish remove|rm run test unlink update upgrade why x")
    .scripts(Scripts { shortcuts: "", by_name: true })
    .lock_files(&["bun.lock", "bun.lockb"])
    .wrappers(&[
        Wrapper { chdir: "--cwd", form: Form::Joined, ..Wrapper::environment("exec") },
        Wrapper { syntax: Some(Syntax::exact("-p|--package= --bun")), ..Wrapper::environment("x") },
    ])
    .subcommands(NPM_REGISTRY),
    manager(
        "deno",
        Syntax::exact("-e|--eval|--code= -p|--print --import-map= --env-file=? -c|--config= --check -A|--allow-all"),
    )
    .roles(&[Dispatcher])
    .language(Language::JavaScript)
    .manifests(&["deno.json"])
    .verbs("eval install|i run task")
    .subcommands(NPM_REGISTRY),
    program("jsr lerna changeset vsce ovsx").syntax(NPM).subcommands(NPM_REGISTRY),
    // Python.
    program("pip").manifests(&["pyproject.toml", "setup.py", "requirements.txt", "requirements-dev.txt"]).roles(&[PackageManager, Versioned]).examples(&[Same("pip3 install x", "python -mpip install x")]),
    manager("uv", UV)
        .lock_files(&["uv.lock"])
        .wrappers(&[
            Wrapper { chdir: "--directory", ..Wrapper::environment("run") },
            Wrapper { chdir: "--directory", ..Wrapper::environment("tool run") },
        ])
        .verbs("venv pip")
        .installs_with("sync")
        .subcommands(PYPI)
        .examples(&[Runs("uv run --with rich python -m pytest", "pytest")]),
    program("uvx").syntax(UV.in_order()).wrappers(&[Wrapper { chdir: "--directory", ..Wrapper::environment("") }]),
    manager("poetry", PYTHON_TOOL).lock_files(&["poetry.lock"]).wrappers(&[Wrapper { chdir: "-C", ..Wrapper::environment("run") }]).subcommands(PYPI),
    manager("pdm", PYTHON_TOOL).lock_files(&["pdm.lock"]).wrappers(&[Wrapper::environment("run")]).subcommands(PYPI),
    manager("pipenv hatch rye pixi", PYTHON_TOOL).wrappers(&[Wrapper::environment("run")]).subcommands(PYPI),
    program("pipx").syntax(PYTHON_TOOL).roles(&[PackageManager]).wrappers(&[Wrapper::environment("run")]),
    program("twine flit maturin").syntax(PYTHON_TOOL).subcommands(PYPI),
    program("setup.py").syntax(Syntax::gnu("-r|--repository=")).subcommands(&[publish("... upload")]),
    program("conda mamba micromamba")
        .syntax(Syntax::exact("-n|--name= -p|--prefix= --cwd= --live-stream"))
        .roles(&[PackageManager])
        .wrappers(&[Wrapper { chdir: "--cwd", ..Wrapper::environment("run") }]),
    // Other languages.
    manager("cargo", Syntax::exact("-n|--dry-run --config= -Z= -C= --color= --index= -p|--package= --locked --release"))
        .roles(&[Dispatcher])
        .manifests(&["Cargo.toml", ".cargo/config.toml"])
        .verbs("build|b check|c doc|d test|t run|r remove|rm")
        .subcommands(&[
            publish("publish"),
            publish("+*|workspaces|ws publish"),
            publish("release").with(&["--execute", "-x"]).unless(&["--no-publish"]),
            withdraw("yank").unless(&["--undo"]),
            Subcommand::is("run|r", &[RunsSource]),
            // `cargo sqlx` and `cargo diesel`.
            Subcommand::harmless("test|run|build|nextest"),
            reset("... database|db drop|reset"),
        ])
        .neutral(&["-q", "--quiet", "-v", "--verbose", "--no-fail-fast", "--color="]),
    program("gem")
        .syntax(Syntax::gnu("--host= -k|--key="))
        .roles(&[PackageManager])
        .subcommands(&[publish("push"), withdraw("yank")]),
    manager("bundle|bundler", Syntax::exact("--gemfile=")).manifests(&["Gemfile"]).wrappers(&[Wrapper::environment("exec")]),
    manager("composer", Syntax::UNKNOWN).manifests(&["composer.json"]).roles(&[Dispatcher]).verbs("install|i update|u|upgrade run|run-script"),
    manager("dotnet dotnet-ef", Syntax::exact("-s|--source= -n|--dry-run -c|--context= -p|--project= -e|--env|--environment="))
        .roles(&[Dispatcher])
        .test_words(&["vstest"])
        .setups(&[Toolchain::Dotnet.runs(Aim::Test, "dotnet test", "Microsoft.NET.Test.Sdk MSTest.Sdk IsTestProject xunit")])
        .subcommands(&[
            RUN_SOURCE,
            publish("nuget push"),
            withdraw("nuget delete"),
            reset("... database drop"),
            reset("... database update 0"),
        ]),
    program("nuget pod").syntax(Syntax::exact("-s|--source=")).subcommands(&[
        publish("push"),
        publish("trunk push"),
        withdraw("trunk delete|deprecate"),
    ]),
    program("dart flutter").syntax(Syntax::exact("-n|--dry-run")).roles(&[Dispatcher]).subcommands(&[RUN_SOURCE, publish("pub publish")]),
    program("goreleaser semantic-release release-it").syntax(Syntax::exact("-d|--dry-run -f|--config=")).subcommands(&[
        Subcommand::harmless("check|build|init|healthcheck|completion|jsonschema"),
        publish("").unless(&["--snapshot", "--skip", "--skip-publish", "--version", "-v", "--noop"]),
    ]),
    // The system's.
    program("apt|apt-get brew dnf").roles(&[PackageManager]),
];

/// Neither a registry on this machine nor PyPI's practice one.
fn is_real_registry(ParsedCall { args, .. }: &ParsedCall) -> bool {
    const FLAGS: &[&str] =
        &["--registry", "--repository", "--repository-url", "--publish-url", "--index", "--host", "--source"];
    let mut named = FLAGS.iter().filter_map(|flag| args.value(flag)).map(|value| value.as_str());
    !points_here(args, FLAGS)
        && !named.any(|name| name == "testpypi" || name.contains("test.pypi.org") || name.starts_with(['.', '/']))
}
