//! Timing whole processes against each other.

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Instant;

/// The argument that makes the benchmark's own binary report a child's peak memory.
pub const PEAK_FLAG: &str = "--peak-memory-of";

/// One process to run, made afresh for each round so that its set-up is not timed.
pub struct Trial {
    pub command: Command,
    pub input: Vec<u8>,
    /// Text that the output must hold or, if empty, that there must be no output. A fast wrong answer is no result.
    pub expect: Option<&'static str>,
}

/// Makes the trial for a round.
pub type Subject<'a> = Box<dyn Fn(usize) -> Trial + 'a>;

/// Wall times in milliseconds, in order.
pub struct Times(Vec<f64>);

impl Times {
    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100).max(1) - 1]
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }
}

/// Runs the subjects in turn, round after round, so that a change in load falls on all alike. The first tenth of the
/// rounds warm the caches and are dropped.
pub fn race(subjects: &[&Subject<'_>], rounds: usize) -> Vec<Times> {
    let warm_up = rounds.div_ceil(10);
    let mut times = vec![Vec::new(); subjects.len()];
    for round in 0..warm_up + rounds {
        // Whoever runs straight after another's set-up pays for its cold caches, so the order rotates.
        for index in (0..subjects.len()).map(|index| (index + round) % subjects.len()) {
            let milliseconds = time(subjects[index](round));
            times[index].extend((round >= warm_up).then_some(milliseconds));
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    times.into_iter().map(Times).collect()
}

fn time(Trial { mut command, input, expect }: Trial) -> f64 {
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut output = Vec::new();
    let start = Instant::now();
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    // `true` does not read its input.
    let _ = child.stdin.take().unwrap().write_all(&input);
    child.stdout.take().unwrap().read_to_end(&mut output).unwrap();
    let status = child.wait().unwrap();
    let elapsed = start.elapsed();
    let output = String::from_utf8_lossy(&output);
    let as_expected = expect.is_none_or(|text| if text.is_empty() { output.is_empty() } else { output.contains(text) });
    assert!(status.success() && as_expected, "{command:?} gave {status} and {output:.500}, not {expect:?}");
    elapsed.as_secs_f64() * 1000.0
}

/// The trial's peak resident memory, in megabytes.
///
/// A child's peak starts from its parent's, so a fresh copy of this program, which is small, starts the child.
pub fn peak_memory(Trial { command, input, .. }: Trial) -> f64 {
    let mut wrapper = Command::new(std::env::current_exe().unwrap());
    wrapper.arg(PEAK_FLAG).arg(command.get_program()).args(command.get_args());
    wrapper.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    wrapper.current_dir(command.get_current_dir().unwrap());
    crate::common::finish(wrapper, &input).ok().trim().parse().unwrap()
}

/// The other half of [`peak_memory`].
pub fn print_peak_memory(mut args: impl Iterator<Item = String>) {
    let mut command = Command::new(args.next().unwrap());
    // SAFETY: the closure does nothing. Having one makes this a real fork, which leaves our mapped code behind.
    unsafe { command.pre_exec(|| Ok(())) };
    command.args(args).stdout(Stdio::null()).status().unwrap();
    // SAFETY: `rusage` is plain integers, and the pointer is to a live one.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    println!("{}", usage.ru_maxrss as f64 * unit / 1e6);
}
