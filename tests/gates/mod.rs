//! The stop gate, lint, recovery, the doom loop, context and tasks, through the real binary.

mod archive;
mod context;
mod done;
mod doom_loop;
mod fair;
mod init;
mod lint;
mod ralph;
mod recovery;
mod reports;
mod shop;
mod stop;
mod tasks;
mod trust;
mod weakened;

use serde_json::Value;

use crate::common::{Reply, World};

/// What an agent does, as Claude Code would report it.
impl World {
    /// The last line of the trace that a check wrote.
    fn traced(&self, check: &str) -> Value {
        self.trace().into_iter().rfind(|line| line["_meta"]["hook"] == check).unwrap_or_default()
    }

    /// Installs `pytest`, a stand-in with a failing test for each `BUG name` line in `src/`. It counts its runs.
    fn install_suite(&mut self) {
        let script = r#"#!/bin/sh
echo run >> ~/runs
cat src/*.py | sed -n 's/^BUG \(.*\)/FAILED tests\/test_app.py::\1 - assert 6 == 5/p' | grep . && exit 1
echo '1 passed in 0.01s'
"#;
        self.install_script("pytest", script);
    }

    fn suite_runs(&self) -> usize {
        std::fs::read_to_string(self.path("~/runs")).unwrap_or_default().lines().count()
    }

    /// Makes this a trusted tx project. The stand-in logs its arguments to `~/tx.log`, a call a line with `|` between
    /// them, and prints the file in `~/tx/` that is named after its first two.
    fn install_tx(&mut self) {
        let script = r#"#!/bin/sh
(IFS='|'; printf '%s\n' "$*") >> ~/tx.log
for answer in "$1-$2" "$1"; do
    [ -f ~/tx/"$answer" ] && exec cat ~/tx/"$answer"
done
case $1 in
    show) echo "Task not found: $2" >&2; exit 2 ;;
    ready | list | memory) echo '[]' ;;
esac
"#;
        self.install_script("tx", script);
        self.write(".tx/config.toml", "");
        self.run(["trust", "--yes"]).ok();
    }

    fn tx_answers(&self, call: &str, answer: Value) {
        self.write(format!("~/tx/{call}"), answer.to_string());
    }
}

/// The output of a real tool.
fn recording(name: &str) -> String {
    std::fs::read_to_string(crate::common::fixture(&format!("diagnose/{name}.txt"))).unwrap()
}

#[track_caller]
fn assert_silent(reply: Reply) {
    assert!(reply.is_silent(), "{reply:?}");
}
