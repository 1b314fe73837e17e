//! What is written in a line, and what its exit status says about each command.

use fastrand::Rng;
use hookwright::shell::{Join, Nesting, Simple, outline};

use crate::common::{World, finish};

fn find(line: &str, program: &str) -> Simple {
    outline(line).commands.into_iter().find(|command| command.program() == Some(program)).unwrap()
}

#[test]
fn spans_are_bytes_of_the_line_even_inside_substitutions() {
    let line = "é=1; A=\"ü\" echo \"ß $(npm 'i' é)\" `yarn add` 2> log <<E\n${x:-$(pip list)}\nE";
    for (program, written) in [("npm", "npm 'i' é"), ("yarn", "yarn add"), ("pip", "pip list")] {
        let command = find(line, program);
        assert_eq!((&line[command.span], command.nesting), (written, Nesting::Substitution));
    }
    let echo = find(line, "echo");
    assert_eq!(echo.assignments[0].text, "A=ü");
    assert_eq!((echo.args()[0].text.as_str(), echo.args()[0].literal), ("ß $(npm 'i' é)", false));
    assert_eq!(&line[echo.redirects[0].span.clone()], "2> log");
    assert_eq!(echo.redirects[1].body.as_ref().unwrap().text, "${x:-$(pip list)}\n");
}

#[test]
fn escaped_backticks_have_empty_spans() {
    assert!(find(r"echo `npm i \$x`", "npm").span.is_empty());
}

#[test]
fn joins_are_those_on_either_side() {
    let joins: Vec<_> = outline("a && b | c || (d; e) & f").commands.iter().map(|it| (it.before, it.after)).collect();
    use Join::{And, Background, Edge, Or, Pipe, Sequence};
    assert_eq!(
        joins,
        [(Edge, And), (And, Pipe), (Pipe, Or), (Or, Sequence), (Sequence, Background), (Background, Edge)]
    );
}

#[test]
fn the_status_of_a_test_is_seen_or_hidden() {
    for (line, proven_by_success, fails_line) in [
        ("cd x && t", true, true),
        ("t && a", true, true),
        ("(cd x; t) 2>&1", true, true),
        ("a || b && t", true, true),
        ("a || t", false, true),
        ("t || true", false, false),
        ("t | tail", false, false),
        ("set -o pipefail; t | tail", true, true),
        ("t; echo done", false, false),
        ("set -eu; t; echo done", true, true),
        ("set -e; t && a; b", false, false),
        ("t || exit 1; a", true, true),
        ("a && exit 0; t", false, true),
        ("t &", false, false),
        ("! t", false, false),
        ("echo $(t)", false, false),
        ("if t; then a; fi", false, false),
        ("f() { t; }", false, false),
    ] {
        let test = find(line, "t");
        assert_eq!((test.proven_by_success, test.fails_line), (proven_by_success, fails_line), "{line}");
    }
}

/// A line of `true`, `false`, shell options and one `T`, which stands for the test.
fn random_line(rng: &mut Rng, depth: usize, has_test: bool) -> String {
    const OTHERS: [&str; 9] =
        ["true", "true", "false", "set -e", "set +e", "set -o pipefail", "exit 0", "exit 1", "exit"];
    if depth == 0 {
        return if has_test { "T" } else { OTHERS[rng.usize(..OTHERS.len())] }.to_owned();
    }
    let on_the_left = rng.bool();
    let left = random_line(rng, depth - 1, has_test && on_the_left);
    let right = random_line(rng, depth - 1, has_test && !on_the_left);
    let joined = format!("{left} {} {right}", ["&&", "||", ";", ";", "|"][rng.usize(..5)]);
    match rng.usize(..6) {
        0 => format!("( {joined} )"),
        1 => format!("{{ {joined}; }}"),
        _ => joined,
    }
}

#[test]
fn claims_about_status_hold_in_bash() {
    let world = World::bare();
    let mut rng = Rng::with_seed(4);
    let mut claims = 0;
    for _ in 0..1200 {
        let depth = rng.usize(1..4);
        let line = random_line(&mut rng, depth, true);
        let test = find(&line, "T");
        if test.proven_by_success || test.fails_line {
            let mut bash = world.program("bash");
            bash.args(["-c", &format!("T() {{ echo ran >&2; return 1; }}; {line}")]);
            let run = finish(bash, b"");
            let claimed = test.proven_by_success || run.stderr.contains("ran");
            assert!(!claimed || run.code != Some(0), "{line}: {test:?}");
            claims += 1;
        }
    }
    assert!(claims > 200, "{claims}");
}
