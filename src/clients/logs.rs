//! Reading the files in which a client keeps what it leaves out of a payload: a transcript, or a long output.

use std::path::Path;

use crate::sys::files;

/// How much of the end of an output file is read.
const OUTPUT_TAIL: u64 = 30_000;

/// How much of a transcript's end to search, and then to search again. One line can hold a megabyte of output.
const WINDOWS: [u64; 2] = [32 << 10, 4 << 20];

/// The end of a command's output, from the file that the client has put it in.
pub fn output_tail(file: &str) -> Option<String> {
    files::read_tail(Path::new(file), OUTPUT_TAIL).ok().map(|tail| String::from_utf8_lossy(&tail).into_owned())
}

/// What `read` makes of the last line that it accepts.
pub fn find_last<T>(transcript: &Path, read: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
    let within = |window| files::read_tail(transcript, window).ok()?.rsplit(|byte| *byte == b'\n').find_map(&read);
    WINDOWS.into_iter().find_map(within)
}
