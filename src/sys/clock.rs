//! Times and durations, as they are stored and as people type them.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use jiff::{Span, SpanRelativeTo, Timestamp};

use super::Nanos;

/// One day.
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Milliseconds since the Unix epoch.
pub fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

/// How far the clock that stamps files may lag behind the system's.
pub const FILE_TICK: Nanos = 10_000_000;

/// The present, in the unit of a file's times.
pub fn now_nanos() -> Nanos {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as Nanos)
}

/// Whether a file that was stamped at `changed` could change after `now` and be stamped with the same time again.
pub fn may_change_unseen(changed: Nanos, now: Nanos) -> bool {
    const SECOND: Nanos = 1_000_000_000;
    // Some file systems count in whole seconds, or in pairs of them.
    changed + if changed % SECOND == 0 { 2 * SECOND } else { FILE_TICK } >= now
}

/// A moment, given in milliseconds since the epoch, as `YYYY-MM-DDTHH:MM:SSZ`. These sort as text.
pub fn stamp(ms: u64) -> String {
    Timestamp::from_second((ms / 1000) as i64).unwrap_or(Timestamp::MAX).to_string()
}

/// The milliseconds since the epoch of a date such as `2026-01-02T03:04:05.678Z`.
pub fn parse_ms(stamp: &str) -> Option<u64> {
    Some(stamp.parse::<Timestamp>().ok()?.as_millisecond() as u64)
}

/// A stored timestamp in the user's time zone, in a `strftime` format. Anything else is returned as it is.
pub fn local(stamp: &str, format: &str) -> String {
    match stamp.parse::<Timestamp>() {
        Ok(time) => time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime(format).to_string(),
        Err(_) => stamp.escape_debug().to_string(),
    }
}

/// Reads a duration such as `90s`, `15m`, `1h30m` or `2d`.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let example = || format!("`{text}` is not a duration such as 90s, 15m, 2h or 1d");
    let span: Span = text.parse().ok().with_context(example)?;
    let duration = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok().with_context(example)?;
    ensure!(!duration.is_negative(), example());
    Ok(duration.unsigned_abs())
}
