//! Other hooks, on the same payloads.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::journal::{WRITING, writing_call};
use crate::measure::{Subject, Trial, race};
use crate::parts::{ORDINARY, before, heading, nothing, ratio};
use crate::stage::Stage;

const ROUNDS: usize = 100;

struct Hook {
    name: &'static str,
    program: PathBuf,
    args: &'static [&'static str],
}

/// A quiet call, a refusal, and a call that writes. `large` has 20,000 files.
pub fn peers(large: &Stage) {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/hook/bash-jq-hook.sh");
    let mut hooks = vec![
        Hook { name: "hookwright", program: large.binary.clone(), args: &["hook", "claude"] },
        Hook { name: "bash and jq", program: script, args: &[] },
    ];
    let peer = std::env::var_os("CC_SAFETY_NET");
    hooks.extend(peer.map(|peer| Hook { name: "cc-safety-net", program: peer.into(), args: &["hook", "-cc"] }));

    let [quiet, denied] = [(ORDINARY, ""), ("git push --force origin main", "deny")].map(|(command, expect)| {
        race(&with_baseline(large, &hooks, command, expect).iter().collect::<Vec<_>>(), ROUNDS)
    });
    heading(&["Hook", "Quiet call, p50", "p99", "Force push denied, p50", "p99"]);
    for (index, hook) in hooks.iter().enumerate() {
        let cells = [(&quiet, 50), (&quiet, 99), (&denied, 50), (&denied, 99)]
            .map(|(times, percent)| ratio(times[index + 1].percentile(percent), times[0].percentile(percent)));
        println!("| {} | {} |", hook.name, cells.join(" | "));
    }

    // We are called before and after. The others are called only before.
    let writing = [&Stage::new(200, 0), large].map(|stage| {
        let others = with_baseline(stage, &hooks[1..], WRITING, "");
        let (ours, others) = writing_call(stage, &others.iter().collect::<Vec<_>>(), ROUNDS);
        [&[ours], &others[1..]].concat().into_iter().map(|time| ratio(time, others[0])).collect::<Vec<_>>()
    });
    println!();
    heading(&["Hook", "Writing call, 200 files", "20,000 files"]);
    for (index, hook) in hooks.iter().enumerate() {
        println!("| {} | {} | {} |", hook.name, writing[0][index], writing[1][index]);
    }
}

/// `true`, and then each hook as it is called before `command`.
fn with_baseline<'a>(stage: &'a Stage, hooks: &'a [Hook], command: &'a str, expect: &'static str) -> Vec<Subject<'a>> {
    let subject = |hook: &'a Hook| -> Subject<'a> {
        Box::new(move |_| {
            let input = before(stage, &stage.binary, "Bash", json!({"command": command})).input;
            Trial { input, expect: Some(expect), ..stage.program(&hook.program, hook.args) }
        })
    };
    std::iter::once(nothing(stage)).chain(hooks.iter().map(subject)).collect()
}
