//! A small project whose tests are run by a real runner.

use serde_json::json;

use crate::common::{Reply, World};

pub const UNITTEST: &str = "python3 -m unittest";
pub const CART: &str = "def total(a, b):\n    return a + b\n";
pub const CART_TESTS: &str = "import unittest
from cart import total

class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total(2, 3), 5)

    def test_zero(self):
        self.assertEqual(total(0, 0), 0)
";
pub const CART_JS: &str = "exports.total = (a, b) => a + b;\n";
pub const CART_JS_TESTS: &str = "const test = require('node:test');
const assert = require('node:assert');
const { total } = require('./cart');

test('adds prices', () => {
  assert.equal(total(2, 3), 5);
});

test('adds nothing', () => {
  assert.equal(total(0, 0), 0);
});
";

/// A file of tests for `module.value()`, each of which expects 1.
pub fn tests_of(module: &str, names: &[&str]) -> String {
    let test = |name| format!("    def test_{name}(self):\n        self.assertEqual({module}.value(), 1)\n");
    format!(
        "import unittest\nimport {module}\n\nclass Case(unittest.TestCase):\n{}",
        names.iter().map(test).collect::<String>()
    )
}

/// A repository with `files` and `settings` committed, in which a turn has begun.
pub fn project(files: &[(&str, &str)], settings: &str) -> World {
    let mut world = World::new();
    // Python would take a file that is edited within a second for the one that it has compiled.
    world.set_env("PYTHONDONTWRITEBYTECODE", "1");
    for (name, content) in files {
        world.write(name, content);
    }
    world.trusted_settings(settings);
    world.sh("git add . && git commit -qm shop");
    world.prompt("Go.");
    world
}

/// A cart and a tax module, with tests that pass.
pub fn python(more_settings: &str) -> World {
    let (tax, tax_tests) = ("def value():\n    return 1\n", tests_of("tax", &["rate"]));
    let files = [("cart.py", CART), ("test_cart.py", CART_TESTS), ("tax.py", tax), ("test_tax.py", &tax_tests)];
    project(&files, &format!("[stop]\ntest = '{UNITTEST}'\n{more_settings}"))
}

/// The cart in JavaScript, tested by a script.
pub fn node() -> World {
    let files = [("cart.js", CART_JS), ("cart.test.js", CART_JS_TESTS), ("check.sh", "node --test\n")];
    project(&files, "[stop]\ntest = 'sh check.sh'")
}

impl World {
    pub(super) fn stop_saying(&self, message: &str) -> Reply {
        self.send("Stop", json!({"stop_hook_active": false, "last_assistant_message": message}))
    }

    /// Begins a turn of the session with this name.
    pub(super) fn turn_of(&mut self, session: &str) -> Reply {
        self.session = session.to_owned();
        self.prompt("Go.")
    }

    /// The codes of the conditions that do not hold at a stop.
    pub(super) fn unmet(&self) -> String {
        self.stop();
        assert_eq!(self.faults(), "");
        self.traced("stop-ensure-completion")["failures"].as_str().unwrap().to_owned()
    }

    pub(super) fn agent_breaks_cart(&self) {
        let file = ["cart.py", "cart.js"].into_iter().find(|file| self.path(file).exists()).unwrap();
        self.agent_edits(file, "a + b", "a * b");
    }
}
