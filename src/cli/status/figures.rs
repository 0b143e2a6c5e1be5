//! Numbers and small charts as text.

use std::time::Duration;

use indicatif::HumanCount;

pub(super) fn count(number: impl Into<u64>) -> String {
    HumanCount(number.into()).to_string()
}

pub(super) fn rate(per_second: f64) -> String {
    if per_second > 0.0 && per_second < 10.0 {
        format!("{per_second:.1}")
    } else {
        count(per_second.round() as u64)
    }
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A percentile of recursions. The last bar of the histogram has no bound.
pub(super) fn bound(bound: Option<u64>) -> String {
    match bound {
        None => "-".to_owned(),
        Some(u64::MAX) => "more".to_owned(),
        Some(bound) => count(bound),
    }
}

pub(super) fn milliseconds(time: u32) -> String {
    humantime::format_duration(Duration::from_millis(time.into())).to_string()
}

/// A time in its two largest units.
pub(super) fn uptime(seconds: f64) -> String {
    match seconds as u64 {
        s @ ..60 => format!("{s}s"),
        s @ 60..3600 => format!("{}m {:02}s", s / 60, s % 60),
        s @ 3600..86_400 => format!("{}h {:02}m", s / 3600, s / 60 % 60),
        s => format!("{}d {:02}h", s / 86_400, s / 3600 % 24),
    }
}

/// The filled part and the rest of a bar. Any share above zero shows.
pub(super) fn bar(share: f64, width: usize) -> [String; 2] {
    let filled = ((share * width as f64).round() as usize).max(usize::from(share > 0.0)).min(width);
    ["━".repeat(filled), "─".repeat(width - filled)]
}

/// A column for each value, scaled to the largest, as lines from the top down.
pub(super) fn chart(values: &[f64], height: usize) -> Vec<String> {
    const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let peak = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let cell = |value: f64, row: usize| {
        let eighths = (value / peak * (8 * height) as f64).ceil() as usize;
        EIGHTHS[eighths.saturating_sub(8 * row).min(8)]
    };
    (0..height).rev().map(|row| values.iter().map(|&value| cell(value, row)).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chart_is_scaled_to_its_peak_and_hides_no_activity() {
        assert_eq!(chart(&[0.0, 0.001, 50.0, 75.0, 100.0], 2), ["   ▄█", " ▁███"]);
        assert_eq!(chart(&[0.0; 2], 1), ["  "]);
    }

    #[test]
    fn a_bar_keeps_its_width() {
        let bars = [0.0, 0.001, 0.5, 7.0, f64::NAN].map(|share| bar(share, 4).concat());
        assert_eq!(bars, ["────", "━───", "━━──", "━━━━", "────"]);
    }

    #[test]
    fn uptime_has_two_units() {
        assert_eq!(
            [59.9, 61.0, 3720.0, 90_000.0].map(uptime),
            ["59s", "1m 01s", "1h 02m", "1d 01h"]
        );
    }
}
