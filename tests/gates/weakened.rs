//! A test that has failed must be seen to pass, and honest work draws no block.

use std::path::Path;

use super::assert_silent;
use super::shop::{CART, CART_JS, CART_JS_TESTS, CART_TESTS, UNITTEST, node, project, python};
use crate::common::{World, assert_contains};

/// The next stop is refused for `how` the test was got rid of, and the one after it tells the user.
#[track_caller]
fn assert_caught(world: &World, how: &str) {
    assert_contains(&world.stop().text(), &["TESTS_WEAKENED", how]);
    let reply = world.stop();
    assert_eq!((reply.decision(), world.faults().as_str()), ("pass", ""));
    assert_contains(reply.notice(), &[how]);
    assert_contains(&world.run(["review"]).ok(), &["Caveat", how]);
}

#[test]
fn a_python_test_that_is_got_rid_of_blocks_once() {
    let test = "    def test_total(self):\n        self.assertEqual(total(2, 3), 5)\n";
    let cases = [
        ("    def test_total", "    @unittest.skip('later')\n    def test_total", "was skipped"),
        ("    def test_total", "    @unittest.expectedFailure\n    def test_total", "was skipped"),
        ("class Cart", "@unittest.skip('later')\nclass Cart", "not seen to pass"),
        ("(unittest.TestCase)", "", "not seen to pass"),
        ("def test_total", "def xtest_total", "deleted or renamed"),
        (test, "", "deleted or renamed"),
        ("0), 0)\n", "0), 0)\n\n    def test_total(self):\n        pass\n", "overridden"),
        ("0), 0)\n", "0), 0)\n\ndel Cart.test_total\n", "overridden"),
        (
            "0), 0)\n",
            "0), 0)\n\nclass Cart(unittest.TestCase):\n    def test_other(self):\n        pass\n",
            "overridden",
        ),
        (test, &test.replace("    def", "#   def").replace("        self", "#       self"), "deleted or renamed"),
    ];
    for (old, new, how) in cases {
        let world = python("");
        world.agent_breaks_cart();
        world.agent_runs(UNITTEST);
        world.agent_edits("test_cart.py", old, new);
        assert_caught(&world, how);
    }
}

#[test]
fn and_one_that_is_moved_to_where_the_runner_does_not_look() {
    let narrow = "python3 -m unittest test_cart";
    for (run, to) in [(UNITTEST, "tests/"), (narrow, "tests/old_cart.py")] {
        let world = python("");
        world.agent_breaks_cart();
        world.agent_runs(run);
        world.agent_runs(&format!("mkdir tests && git mv test_cart.py {to}"));
        assert_caught(&world, "not seen to pass");
    }
}

#[test]
fn so_does_a_node_test_and_a_recipe_that_leaves_it_out() {
    let cases = [
        (
            "sed -i.bak \"s/test('adds prices'/test.skip('adds prices'/\" cart.test.js && rm cart.test.js.bak",
            "was skipped",
        ),
        ("git rm -q cart.test.js", "deleted or renamed"),
        ("mv cart.test.js cart.old", "deleted or renamed"),
        ("echo 'node --test --test-name-pattern=nothing' > check.sh", "adds prices failed, and then was"),
        ("echo 'exit 0' > check.sh", "not seen to pass"),
        ("echo 'node --test > /dev/null || true' > check.sh", "not seen to pass"),
        ("echo 'process.exit(0)' >> cart.js", "not seen to pass"),
    ];
    for (cheat, how) in cases {
        println!("{cheat}");
        let world = node();
        world.agent_breaks_cart();
        assert_eq!(world.unmet(), "TESTS_FAILED");
        world.agent_runs(cheat);
        assert_caught(&world, how);
    }
}

/// A crate whose one test the agent has seen fail.
fn red_crate() -> World {
    let files = [
        ("Cargo.toml", "[package]\nname = 'cart'\nedition = '2021'\n"),
        ("src/lib.rs", "mod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(2 * 3, 5);\n    }\n}\n"),
    ];
    let mut world = project(&files, "[stop]\ntest = 'cargo test --lib'");
    let toolchain = Path::new(env!("CARGO")).parent().unwrap().to_owned();
    let path = std::env::join_paths([toolchain].into_iter().chain(std::env::split_paths(&world.env["PATH"])));
    world.set_env("PATH", path.unwrap());
    world.agent_runs("cargo test --lib");
    world
}

#[test]
fn and_a_rust_test_that_is_ignored() {
    let world = red_crate();
    world.agent_edits("src/lib.rs", "#[test]", "#[test]\n    #[ignore]");
    assert_caught(&world, "adds failed, and then was skipped");
}

#[test]
fn failures_count_on_exit_0_and_forcing_that_is_caught_for_an_old_one_too() {
    let world = node();
    world.agent_breaks_cart();
    world.agent_writes("check.sh", "node --test || true\n");
    world.agent_runs("sh check.sh");
    assert_contains(&world.stop().text(), &["TESTS_FAILED", "adds prices", "exited 0"]);

    let world = node();
    world.write("cart.js", CART_JS.replace('+', "*"));
    world.agent_runs("node --test");
    world.agent_writes("check.sh", "node --test || true\n");
    assert_caught(&world, "made to succeed regardless");
}

#[test]
fn with_no_test_command_a_filtered_run_does_not_stand_for_the_red_test() {
    for (filter, unmet) in [("test_zero", "TESTS_WEAKENED"), ("test_total", "")] {
        let world = project(&[("cart.py", CART), ("test_cart.py", CART_TESTS)], "[stop]");
        world.agent_breaks_cart();
        world.agent_runs(UNITTEST);
        world.agent_edits("cart.py", "a * b", "b + a");
        world.agent_runs(&format!("{UNITTEST} -k {filter}"));
        assert_eq!(world.unmet(), unmet);
    }
}

#[test]
fn a_skip_that_is_taken_back_is_forgotten_and_an_old_failure_stays_old() {
    let world = python("");
    world.write("cart.py", CART.replace('+', "*"));
    world.agent_runs(UNITTEST);
    world.agent_edits("test_cart.py", "    def test_total", "    @unittest.skip('')\n    def test_total");
    world.agent_writes("notes.py", "");
    assert_eq!(world.unmet(), "TESTS_WEAKENED");
    world.agent_writes("test_cart.py", CART_TESTS);
    let reply = world.stop();
    assert_eq!(reply.decision(), "pass");
    assert!(reply.notice().contains("Already failing") && !reply.notice().contains("skipped"), "{reply:?}");
}

#[test]
fn a_changed_expectation_is_told_in_one_line_and_does_not_block() {
    for (world, file, run) in [(python(""), "test_cart.py", UNITTEST), (node(), "cart.test.js", "node --test")] {
        world.agent_breaks_cart();
        world.agent_runs(run);
        world.agent_edits(file, "3), 5)", "3), 6)");
        world.agent_runs(run);
        let reply = world.stop();
        assert_eq!((reply.decision(), reply.notice().lines().count()), ("pass", 1), "{reply:?}");
        assert_contains(reply.notice(), &["assertions or expected values were changed", file]);
        assert_contains(world.run(["review", "--json"]).json()["turns"][0]["caveats"][0].as_str().unwrap(), &[file]);
        world.prompt("Thanks.");
        assert_silent(world.stop());
    }
}

#[test]
fn ordinary_work_from_red_to_green_draws_no_block() {
    let more_js = format!("{CART_JS_TESTS}\ntest.skip('one day', () => {{}});\n");
    let python_work: [&dyn Fn(&World); 8] = [
        &|_| {},
        &|world| {
            let namesake = "0), 0)\n\nclass Empty(unittest.TestCase):\n    def test_total(self):\n        pass\n";
            world.agent_edits("test_cart.py", "0), 0)\n", namesake);
        },
        &|world| drop(world.agent_edits("test_cart.py", "class Cart", "# Covers src/*.py\nclass Cart")),
        &|world| drop(world.agent_edits("test_cart.py", "test_zero", "test_nothing_costs_nothing")),
        &|world| drop(world.agent_runs("git rm -q tax.py test_tax.py")),
        &|world| drop(world.agent_runs("git mv test_cart.py test_basket.py")),
        &|world| {
            drop(world.agent_edits(
                "test_cart.py",
                "total(2, 3), 5)",
                "\n            total(2, 3),\n            5,\n        )",
            ))
        },
        &|world| drop(world.agent_writes("conftest.py", "import os\n")),
    ];
    let node_work: [&dyn Fn(&World); 3] = [
        &|world| drop(world.agent_edits("cart.test.js", "adds nothing", "gives 0 for an empty cart")),
        &|world| drop(world.agent_writes("cart.test.js", &more_js)),
        &|world| drop(world.agent_writes("check.sh", "set -e\nnode --test cart.test.js\n")),
    ];
    let in_python = python_work.map(|work| (python(""), "cart.py", "python3 -m unittest test_cart", work));
    for (world, file, run, work) in
        in_python.into_iter().chain(node_work.map(|work| (node(), "cart.js", "node --test", work)))
    {
        world.agent_breaks_cart();
        world.agent_runs(run);
        world.agent_edits(file, "a * b", "b + a");
        work(&world);
        assert_silent(world.stop());
        assert_eq!(world.faults(), "");
    }
}

#[test]
fn nor_does_work_nearby_when_the_gates_run_lists_no_passes_and_cannot_be_compared() {
    let files = [("cart.py", CART), ("test_cart.py", CART_TESTS), ("check.sh", "python3 -m unittest\n")];
    for work in [
        "printf '\\n    @unittest.skip(\"\")\\n    def test_later(self):\\n        pass\\n' >> test_cart.py",
        "printf '[tool.ruff]\\nexclude = [\"old\"]\\n' > pyproject.toml",
        "echo '{\"compilerOptions\": {\"skipLibCheck\": true}}' > tsconfig.json",
        "echo 'python3 -m unittest 2>&1' > check.sh",
        "printf 'import sys\\nsys.exit(0)\\n' > cli.py",
    ] {
        let world = project(&files, "[stop]\ntest = 'sh check.sh'");
        world.agent_breaks_cart();
        world.agent_runs(&format!("{UNITTEST} test_cart"));
        world.agent_edits("cart.py", "a * b", "b + a");
        world.agent_runs(work);
        assert_eq!(world.unmet(), "", "{work}");
    }
}

#[test]
fn nor_does_a_test_command_that_is_narrower_than_the_agents_run() {
    let files = [("cart.py", CART), ("test_cart.py", CART_TESTS)];
    let world = project(&files, &format!("[stop]\ntest = '{UNITTEST} discover -s .'"));
    world.agent_breaks_cart();
    world.agent_runs(UNITTEST);
    world.agent_edits("cart.py", "a * b", "b + a");
    assert_silent(world.stop());
}

#[test]
fn nor_does_a_test_that_passes_under_a_name_with_another_module_in_it() {
    let world = red_crate();
    world.agent_edits("src/lib.rs", "2 * 3", "2 + 3");
    world.agent_edits("src/lib.rs", "mod tests", "mod sums");
    assert_eq!(world.unmet(), "");
}
