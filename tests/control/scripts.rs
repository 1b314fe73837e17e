//! SQL and interpreter code that the guard has to find in files.

use crate::common::{World, assert_contains};

#[test]
fn statements_are_read_from_files() {
    let world = World::new();
    world.write("db/down.sql", "\u{feff}-- undo\r\nDROP TABLE orders;\r\n");
    world.write("db/all.sql", "\\i db/down.sql\n\\i db/all.sql\n");
    world.write("db/up.sql", "CREATE TABLE orders (note text DEFAULT 'DROP TABLE orders');");
    world.write("db/wipe.js", "db.orders.drop()");
    for (command, expected) in [
        ("psql shop -f db/down.sql", "ask"),
        ("psql shop --file=db/all.sql", "ask"),
        ("cd db && mysql shop < down.sql", "ask"),
        ("cat db/down.sql db/up.sql | psql shop", "ask"),
        ("docker exec -i db psql shop < db/down.sql", "ask"),
        ("mysql shop -e 'source db/down.sql'", "ask"),
        ("mongosh shop db/wipe.js", "ask"),
        ("psql shop -f db/up.sql", "pass"),
        ("cat db/down.sql", "pass"),
    ] {
        assert_eq!(world.bash(command).reply.decision(), expected, "{command}");
    }
}

#[test]
fn a_database_file_that_the_session_made_is_its_own() {
    let world = World::new();
    world.write("users.db", "the user's");
    let call = world.bash("sqlite3 try.db 'CREATE TABLE t (a)'");
    world.write("try.db", "the agent's");
    call.ends(0, "");
    assert_eq!(world.bash("sqlite3 try.db 'DROP TABLE t'").reply.decision(), "pass");
    assert_eq!(world.bash("sqlite3 users.db 'DROP TABLE IF EXISTS t'").reply.decision(), "ask");
    assert_eq!(world.bash("sqlite3 new.db 'DROP TABLE IF EXISTS t; CREATE TABLE t (a)'").reply.decision(), "pass");
}

#[test]
fn a_script_file_is_stopped_only_for_a_definite_loss() {
    let world = World::new();
    world.write("src/draft.py", "only copy");
    world.write(
        "tools/wipe.py",
        "import shutil, pathlib\nshutil.rmtree(pathlib.Path(__file__).parent.parent / 'src')\n",
    );
    world.write("tools/wipe.mjs", "import { rmSync } from 'node:fs';\nrmSync(process.argv[2], { recursive: true });\n");
    world.write("tools/tasks.py", "import shutil, sys\nif sys.argv[1] == 'purge':\n    shutil.rmtree('src')\n");
    assert_contains(&world.bash("python3 tools/wipe.py").reply.text(), &["BLOCKED", "src", "tools/wipe.py"]);
    for (command, expected) in [
        ("cd tools && ./wipe.py", "deny"),
        ("node tools/wipe.mjs src", "deny"),
        ("bun run tools/wipe.mjs src", "deny"),
        ("node tools/wipe.mjs dist", "pass"),
        ("node tools/wipe.mjs \"$OUT\"", "pass"),
        ("node --check tools/wipe.mjs src", "pass"),
        ("python3 -m black tools/wipe.py", "pass"),
        ("python3 tools/tasks.py build", "pass"),
    ] {
        assert_eq!(world.bash(command).reply.decision(), expected, "{command}");
    }
}
