//! Parses flags such as `30..40`. Both ends count, either may be left out, and `36` is `36..36`.

use std::ops::RangeInclusive;

type Parsed = Result<RangeInclusive<u32>, String>;

pub(super) fn counts(text: &str) -> Parsed {
    parse(text, "a count from 1", |end| end.parse().ok())
}

/// Scores, in tenths.
pub(super) fn tenths(text: &str) -> Parsed {
    parse(text, "a score such as 7.2", |end| {
        let (whole, tenth) = end.split_once('.').unwrap_or((end, "0"));
        (tenth.len() == 1).then(|| format!("{whole}{tenth}").parse().ok())?
    })
}

fn parse(text: &str, what: &str, number: impl Fn(&str) -> Option<u32>) -> Parsed {
    let end = |end: &str, default| match end {
        "" if text.len() > "..".len() => Ok(default),
        _ => {
            number(end).filter(|&value| value > 0).ok_or(format!("give {what}, or a range as A..B"))
        }
    };
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    let range = end(low, 1)?..=end(high, u32::MAX)?;
    if range.is_empty() { Err("the range ends below its start".into()) } else { Ok(range) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_include_both_ends_and_may_lack_one() {
        assert_eq!(
            ["36", "30..40", "..25", "50.."].map(counts),
            [36..=36, 30..=40, 1..=25, 50..=u32::MAX].map(Ok)
        );
        assert_eq!(["7", "7.1..8", "..2.3"].map(tenths), [70..=70, 71..=80, 1..=23].map(Ok));
    }

    #[test]
    fn what_is_no_range_is_refused() {
        for text in ["", "..", "0", "40..30", "3-4", "1...2", "7.25", "-1", "1..2..3"] {
            assert!(counts(text).is_err() && tenths(text).is_err(), "{text}");
        }
    }
}
