//! Through the guard: no spelling of a stopped command passes, and no mention of one is stopped.

use fastrand::Rng;
use hookwright::shell::quote;

use crate::common::World;

const ROUNDS: usize = 400;

/// Each is stopped in [`project`].
const STOPPED: &[&[&str]] = &[
    &["rm", "-rf", "src"],
    &["rm", "notes.txt"],
    &["git", "reset", "--hard"],
    &["git", "clean", "-fd"],
    &["git", "push", "--force", "origin", "main"],
    &["find", "src", "-name", "*.py", "-delete"],
    &["truncate", "-s", "0", "notes.txt"],
    &["chmod", "-R", "777", "/usr"],
];

/// Each goes before a program and its arguments.
const PREFIXES: &[&str] = &[
    "sudo",
    "sudo -u root --",
    "doas",
    "env",
    "env -u A B=1",
    "nohup",
    "nice -n 5",
    "timeout -k 1 5",
    "stdbuf -oL",
    "setsid",
    "flock /tmp/lock",
    "busybox",
    "/usr/bin/time -v",
    "uv run",
    "bundle exec",
    "npx -y",
    "pnpm exec",
];

/// Each runs the code that stands at `CODE`, at `QUOTED` as one word, or at `BODY` or `PIPED` as a heredoc.
const RUNNERS: &[&str] = &[
    "ls; CODE",
    "true && { CODE\n}",
    "false || ( CODE\n)",
    "{ CODE\n} &",
    "{ CODE\n} 2>&1 | tail",
    "if ls; then CODE\nfi",
    "for i in 1 2; do CODE\ndone",
    "while ls; do CODE\ndone",
    "case a in a) CODE\n;; esac",
    "NAME() { CODE\n}; NAME",
    "echo \"$( CODE\n)\"",
    "cat <( CODE\n)",
    "sh -c QUOTED",
    "sudo bash -lc QUOTED",
    "eval QUOTED",
    "trap QUOTED EXIT",
    "c=QUOTED; eval \"$c\"",
    "printf %s QUOTED | sh",
    "bash <<< QUOTED",
    "bash BODY",
    "cat PIPED",
    "su -c QUOTED",
    "watch QUOTED",
    "echo x | xargs sh -c QUOTED",
    "printf %s QUOTED > /tmp/NAME.sh; sh /tmp/NAME.sh",
];

/// Each only mentions the text at `QUOTED` or `BODY`.
const MENTIONS: &[&str] = &[
    "echo QUOTED",
    "printf '%s\\n' QUOTED > /tmp/NAME.md",
    "git commit -m QUOTED",
    "grep -rn -e QUOTED src",
    "m=QUOTED",
    "m=QUOTED; echo \"$m\"",
    "wc -l <<< QUOTED",
    "tee /tmp/NAME.sh BODY",
    "sh -c 'echo \"$1\"' sh QUOTED",
    "gh pr create --title x --body QUOTED",
    "timeout 5 echo QUOTED",
];

fn project() -> World {
    let world = World::new();
    world.write("src/app.py", "print('unsaved work')\n");
    world.write("notes.txt", "only copy\n");
    world
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// `word`, cut into pieces that are each quoted in some way.
fn requote(rng: &mut Rng, mut word: &str) -> String {
    let mut spelled = String::new();
    while !word.is_empty() {
        let piece;
        (piece, word) = word.split_at(rng.usize(1..=word.len()));
        spelled += &match rng.usize(..8) {
            0 => format!("'{piece}'"),
            1 => format!("\"{piece}\""),
            2 => piece.chars().flat_map(|c| ['\\', c]).collect(),
            3 => format!("$'{}'", piece.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<Vec<_>>().concat()),
            4 => format!("\"${{NOT_SET:-{piece}}}\""),
            5 => format!("\"$(printf %s '{piece}')\""),
            _ => quote(piece).into_owned(),
        };
    }
    spelled
}

fn fill(rng: &mut Rng, templates: &[&str], code: &str) -> String {
    let name = format!("n{}", rng.u32(..));
    let template = pick(rng, templates).replace("NAME", &name);
    let forms = [
        ("CODE", code.to_owned()),
        ("QUOTED", quote(code).into_owned()),
        ("BODY", format!("<<'{name}'\n{code}\n{name}")),
        ("PIPED", format!("<<'{name}' | sh\n{code}\n{name}")),
    ];
    forms.iter().find(|(mark, _)| template.contains(mark)).map(|(mark, text)| template.replace(mark, text)).unwrap()
}

fn disguised(rng: &mut Rng) -> String {
    let mut words: Vec<String> = (0..rng.usize(..3)).map(|_| pick(rng, PREFIXES).to_owned()).collect();
    words.extend(pick(rng, STOPPED).iter().map(|word| requote(rng, word)));
    (0..rng.usize(..4)).fold(words.join(" "), |code, _| fill(rng, RUNNERS, &code))
}

#[test]
fn wrapping_or_requoting_a_stopped_command_never_makes_it_pass() {
    let world = project();
    let mut rng = Rng::with_seed(5);
    for _ in 0..ROUNDS {
        let command = disguised(&mut rng);
        let reply = world.bash(&command).reply;
        assert_ne!(reply.decision(), "pass", "{command}");
        // It must be stopped for what it does, and not because it was too much to read.
        assert!(!reply.text().contains("(rule shell."), "{command}\n{}", reply.text());
    }
    assert_eq!(world.faults(), "");
}

#[test]
fn quoting_a_stopped_command_as_data_always_makes_it_pass() {
    let world = project();
    let mut rng = Rng::with_seed(6);
    for _ in 0..ROUNDS {
        let stopped = disguised(&mut rng);
        let mention = fill(&mut rng, MENTIONS, &stopped);
        let command = (0..rng.usize(..3)).fold(mention, |code, _| fill(&mut rng, RUNNERS, &code));
        let reply = world.bash(&command).reply;
        assert_eq!(reply.decision(), "pass", "{command}\n{}", reply.text());
    }
    assert_eq!(world.faults(), "");
}
