//! Has the linker put the functions that a hook call runs side by side.
//!
//! They are a small part of the binary, and a call's time goes on faulting in the pages that they lie on. The list
//! only orders code: a name that has gone stale costs a little speed and nothing else.

use std::env;
use std::path::Path;

const SCRIPT: &str = "hot-functions.ld";

fn main() {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let variable = |name| env::var(name).unwrap_or_default();
    // GNU ld and lld read the script. mold and gold do not, so a linker of the user's own choosing is left alone.
    let own_linker = env::var_os("RUSTC_LINKER").is_some()
        || env::var_os("MOLD_PATH").is_some()
        || ["fuse-ld", "ld-path", "linker"].iter().any(|flag| variable("CARGO_ENCODED_RUSTFLAGS").contains(flag));
    if variable("CARGO_CFG_TARGET_OS") == "linux" && variable("PROFILE") == "release" && !own_linker {
        let script = Path::new(&variable("CARGO_MANIFEST_DIR")).join(SCRIPT);
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
}
