//! `learn hook`, which terraphim's scripts pipe payloads to. It runs the memory alone, and always exits 0.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Value, json};

use crate::check::Environment;
use crate::clients::{self, PRIMARY};
use crate::model::Verdict;
use crate::records::faults;
use crate::{hook, memory, secrets};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Whose payload it is. The shape is recognised whatever this says
    #[arg(long, value_enum, default_value_t = Format::Auto)]
    format: Format,
    /// Which moment the payload is from, if it does not say
    #[arg(long, value_enum, value_name = "TYPE", default_value_t = HookType::PostToolUse)]
    learn_hook_type: HookType,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Auto,
    Claude,
    Codex,
    Opencode,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum HookType {
    PostToolUse,
    PreToolUse,
    UserPromptSubmit,
}

impl Args {
    pub fn run(&self) -> Result<()> {
        let started = Instant::now();
        let payload = hook::read_stdin()?;
        // The echo is written last, so that a script which does not read it cannot stop the learning.
        let echo = secrets::redact(&crate::text::decode(&payload.bytes)).into_owned();
        faults::noted("learn hook", self.learn(payload, started));
        Ok(io::stdout().write_all(echo.as_bytes())?)
    }

    fn learn(&self, payload: hook::Payload, started: Instant) -> Result<()> {
        let mut parsed = payload.parse()?;
        let client = clients::sender(PRIMARY, &parsed.json);
        parsed.json = self.complete(parsed.json);
        let mut event = parsed.event(client)?;
        // The memory warns each agent once. The warning here goes to stderr and not to the model, so it is filed under
        // an agent of its own: it is printed every time, and the model still gets its own.
        event.agent_id = Some(format!("stderr of {}", std::process::id()));
        let env = Environment::of(&event, started);
        let cx = env.context(&event);
        let report = memory::check_without_advice(&cx)?;
        for finding in report.findings.iter().filter(|finding| finding.verdict > Verdict::Pass) {
            eprintln!("Warning: {}", finding.text);
        }
        report.writes.into_iter().try_for_each(|write| write(&cx, Verdict::Pass))
    }

    /// Turns what terraphim's scripts and plugin send, which need not name its event, into a whole hook payload.
    fn complete(&self, mut payload: Value) -> Value {
        if payload["tool"].as_str().is_some_and(|tool| tool.eq_ignore_ascii_case("bash")) {
            payload = from_terraphims_plugin(&payload);
        }
        let name = match self.learn_hook_type {
            HookType::PreToolUse => "PreToolUse",
            HookType::PostToolUse if payload["error"].is_string() => "PostToolUseFailure",
            HookType::PostToolUse => "PostToolUse",
            HookType::UserPromptSubmit => "UserPromptSubmit",
        };
        if let Some(fields) = payload.as_object_mut() {
            fields.entry("hook_event_name").or_insert(name.into());
        }
        payload
    }
}

fn from_terraphims_plugin(payload: &Value) -> Value {
    let codes = ["exit", "exitCode", "exit_code"].map(|name| &payload["metadata"][name]);
    json!({
        "session_id": payload["sessionID"],
        "tool_use_id": payload["callID"],
        "tool_name": "Bash",
        "tool_input": payload["args"],
        "tool_result": {"exit_code": codes.into_iter().find(|code| code.is_i64()), "stdout": payload["output"]},
    })
}
