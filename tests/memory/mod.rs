//! The memory, through the hook and the `learn` subcommands. Commands are only ever text.

mod briefing;
mod commands;
mod corrections;
mod explained;
mod fixes;
mod history;
mod outcomes;
mod recall;
mod rule;
mod sharing;
mod spellings;
mod store;

use crate::common::{Reply, World};
use serde_json::{Value, json};

/// A program that no machine has, and what bash says of it.
const RUNNER: &str = "pytezt";
const NO_RUNNER: &str = "bash: line 1: pytezt: command not found";

impl World {
    /// Sends both events of a command, and gives the replies before and after it.
    #[track_caller]
    fn ran(&self, command: &str, code: i32, output: &str) -> (Reply, Reply) {
        let call = self.bash(command);
        let after = call.ends(code, output);
        (call.reply, after)
    }

    /// What the model is told before `command`.
    #[track_caller]
    fn told(&self, command: &str) -> String {
        self.bash(command).reply.text()
    }

    fn edit(&self) {
        let input = json!({"file_path": self.path("src/app.py"), "old_string": "v1", "new_string": "v2"});
        self.before("Edit", input).ends(0, "");
    }

    fn next_session(&mut self) {
        self.session.push('+');
    }

    /// Makes another repository beside the project, and moves there.
    fn enter_other_project(&mut self) {
        self.sh("git init -q --template= ~/other");
        self.cwd = self.path("~/other");
    }

    /// Every entry listed here, newest first.
    #[track_caller]
    fn entries(&self) -> Vec<Value> {
        self.run(["learn", "list", "--recent", "1000", "--json"]).json().as_array().unwrap().clone()
    }

    #[track_caller]
    fn only_entry(&self) -> Value {
        let mut entries = self.entries();
        assert_eq!(entries.len(), 1, "{entries:#?}");
        entries.remove(0)
    }

    /// A session in which [`RUNNER`] is missing and `bin/test` does its job.
    fn find_the_runner(&mut self) {
        self.ran(&format!("{RUNNER} a.py"), 127, NO_RUNNER);
        self.ran("bin/test a.py", 0, "1 passed");
        self.next_session();
    }
}
