use std::io::Write;
use std::process::Stdio;
use std::time::Instant;

use crate::common::{World, assert_contains, missing_program};
use crate::{failure_counts, not_found};

#[test]
fn kills_lose_nothing_that_was_stored() {
    kills(60);
}

#[test]
#[ignore = "full size"]
fn three_thousand_kills_lose_nothing_that_was_stored() {
    kills(3_000);
}

/// Lets one capture finish and kills the next, again and again. The first one's duration spreads the kills over the
/// whole life of a process on any machine; nothing is asserted about it.
fn kills(rounds: usize) {
    let world = World::new();
    let mut random = fastrand::Rng::with_seed(4);
    let mut killed = 0;
    for round in 0..rounds {
        let start = Instant::now();
        world.hook("claude", not_found(&world, &format!("whole-{round}"), &missing_program(2 * round)).to_string());
        let life = start.elapsed();

        let mut hook = world.hook_command("claude").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let payload = not_found(&world, &format!("killed-{round}"), &missing_program(2 * round + 1)).to_string();
        hook.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap();
        std::thread::sleep(life.mul_f64(random.f64()));
        hook.kill().unwrap();
        killed += usize::from(!hook.wait().unwrap().success());
    }
    assert!(killed > 0);

    let counts = failure_counts(&world);
    let trace = world.run(["trace", "--json"]).ok();
    for round in 0..rounds {
        assert_eq!(counts.get(&missing_program(2 * round)), Some(&1), "round {round}");
        assert!(trace.contains(&format!("\"whole-{round}\"")), "round {round}");
    }
    assert!(counts.values().all(|count| *count == 1));
    assert_contains(&world.bash(&missing_program(0)).reply.text(), &["LEARNED: "]);
    assert_eq!(world.bash("git reset --hard").reply.decision(), "deny");
    assert_eq!(world.faults(), "");
}
