//! The commands of frameworks and migration tools that empty a database. Rolling back one step is routine.

use super::packages::publish;
use super::prelude::*;

const SYNTAX: Syntax = Syntax::exact(
    "-e|--env|--environment= -c|--config= -d|--dataSource= --schema= --settings= --database= -x= -n|--name= \
     --knexfile= --url= --database-url= --to= --file=",
);

pub(super) const fn reset(pattern: &'static str) -> Subcommand {
    Subcommand::new(pattern, ResetDatabase, "empties or drops the application's database").only(is_outside_tests)
}

const fn tool(names: &'static str, subcommands: &'static [Subcommand]) -> Program {
    program(names).roles(&[Operator]).syntax(SYNTAX).subcommands(subcommands)
}

/// Subcommands that run a line of the application's own language.
const fn evaluates(pattern: &'static str) -> Subcommand {
    Subcommand::is(pattern, &[Alters]).only(calls_a_writing_method)
}

pub const PROGRAMS: &[Program] = &[
    tool("prisma", &[reset("migrate reset"), reset("db push").with(&["--force-reset", "--accept-data-loss"])])
        .sql(&SqlClient::after("db execute")),
    tool(
        "rails rake hanami",
        &[
            // These list tasks.
            Subcommand::harmless("").with(&["-T", "--tasks", "-D", "--describe"]),
            reset(
                "... db:drop*|db:reset*|db:purge*|db:migrate:reset|db:schema:load*|db:structure:load|db:truncate_all|\
             db:seed:replant",
            ),
            reset("... db:migrate VERSION=0"),
            reset("db drop"),
            publish("release"),
            evaluates("runner|r"),
        ],
    )
    .syntax(Syntax::gnu("-e|--env|--environment= -n|--dry-run -f|--rakefile= -C|--directory="))
    .roles(&[Dispatcher, ProjectRunner])
    .manifests(&["Rakefile"])
    .test_words(&["spec", "spec:*"])
    .sql(&SqlClient::after("dbconsole")),
    tool(
        "manage.py django-admin|django",
        &[
            reset("flush|reset_db|reset_schema"),
            reset("migrate * zero").unless(&["--plan", "--fake"]),
            evaluates("shell*"),
        ],
    )
    .roles(&[Dispatcher])
    .sql(&SqlClient::after("dbshell")),
    tool(
        "artisan ace sail",
        &[
            reset("... migrate:fresh|migrate:refresh|migrate:reset|db:wipe").unless(&["--pretend"]),
            reset("... migration:fresh|migration:refresh|migration:reset").unless(&["--pretend"]),
            evaluates("tinker"),
        ],
    )
    .test_words(&["test"]),
    tool(
        "console symfony",
        &[
            reset("... doctrine:database:drop|d:d:d|doctrine:schema:drop").with(&["--force", "-f"]),
            reset("... doctrine:fixtures:load").unless(&["--append"]),
        ],
    ),
    tool(
        "alembic flask",
        &[Subcommand::is("", &[Inspects]).with(&["--sql"]), reset("... downgrade base").unless(&["--sql"])],
    ),
    tool("sequelize|sequelize-cli", &[reset("db:drop|db:migrate:undo:all|db:seed:undo:all")]),
    tool("typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm", &[reset("schema:drop")]),
    tool("mikro-orm", &[reset("schema:drop|schema:fresh").with(&["--run", "-r"]), reset("migration:fresh")]),
    tool("knex", &[reset("migrate:rollback").with(&["--all"])]),
    tool("drizzle-kit", &[reset("drop"), reset("push|push:*").with(&["--force"])]),
    tool("flyway liquibase", &[reset("... clean|dropAll|drop-all")]),
    tool("sqlx diesel", &[reset("... database|db drop|reset"), reset("migration revert|redo").with(&["--all", "-a"])]),
    tool("sea-orm-cli", &[reset("migrate fresh|refresh|reset")]),
    tool(
        "wp drush",
        &[
            reset("db reset|drop|clean"),
            reset("site empty"),
            reset("sql-drop|sql:drop"),
            Subcommand::is("... cim|updb|activate|deactivate", &[Alters]),
        ],
    )
    .sql(&SqlClient::statements_after("db query")),
    program("dbt")
        .syntax(Syntax::exact("-t|--target= -s|--select= --profiles-dir= --project-dir= --vars="))
        .subcommands(&[Subcommand::is("run|build|seed|snapshot|run-operation|retry", &[Alters])]),
    program("migrate goose dbmate")
        .roles(&[Operator])
        .syntax(Syntax::go("-path= -source= -database= -dir= -u|--url= -e|--env="))
        .subcommands(&[reset("... drop|reset"), reset("... down-to 0"), reset("down").with(&["-all"])]),
];

fn calls_a_writing_method(ParsedCall { args, .. }: &ParsedCall) -> bool {
    const METHODS: &str = "bulk_*|create*|delete*|destroy*|forceDelete|insert*|save*|truncate|update*";
    let code = args.operands.iter().copied().chain(args.flags.iter().filter_map(|flag| flag.value.as_ref()));
    let members = code.flat_map(|code| code.as_str().split(['.', ':', '>']).skip(1));
    let mut names = members.filter_map(|member| member.split(|c: char| !c.is_alphanumeric() && c != '_').next());
    names.any(|name| is_one_of(name, METHODS) && !name.ends_with("_at"))
}

/// A test database is made to be reset.
fn is_outside_tests(ParsedCall { args, variables }: &ParsedCall) -> bool {
    const VARIABLES: &[&str] = &["RAILS_ENV", "RACK_ENV", "MIX_ENV", "NODE_ENV", "APP_ENV"];
    let variables = variables.iter().filter(|(name, _)| VARIABLES.contains(&name.as_str())).map(|(_, value)| value);
    let mut environments = variables.chain(args.value("--env")).map(|word| word.as_str());
    !environments.any(|name| is_one_of(name, "test|testing"))
        && !args.operands.iter().any(|word| *word == "RAILS_ENV=test")
}
