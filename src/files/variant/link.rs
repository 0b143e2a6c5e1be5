//! Links that carry a puzzle's f-puzzles JSON, compressed with lz-string.

use percent_encoding::percent_decode_str;

use super::{foreign::EXPORT, fpuzzles, stated::Puzzle};
use crate::files::limit::too_long;

pub(crate) const SHORT: &str =
    "this seems to be a short link, which holds no puzzle: open it, and copy the full link";

/// What stands before the puzzle in a link.
const MARKERS: [&str; 5] = ["?load=", "&load=", "fpuzzles=", "fpuzzles", "fpuz"];

/// How lz-string starts any JSON object.
const START: &str = "N4Ig";

/// The sites whose links are meant for puzzles.
const SITES: [&str; 4] =
    ["f-puzzles.com/", "sudokupad.", "crackingthecryptic.com/", "sudokumaker.app/"];

const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The puzzle of a link, or of its compressed part alone. That may unpack to `longest` bytes.
pub(super) fn read(text: &str, longest: usize) -> Option<Result<Puzzle, String>> {
    if let Some(payload) = payload(text) {
        let broken = |error| format!("the link has broken JSON: {error}");
        let file =
            json(payload, longest).and_then(|json| serde_json::from_str(&json).map_err(broken));
        return Some(file.and_then(|file| fpuzzles::read(&file)));
    }
    let is_of_a_site = is_address(text) && SITES.iter().any(|site| text.contains(site));
    if text.contains("sclN4Ig") || text.contains("ctcN4Ig") {
        Some(Err(format!("this seems to be a link in SudokuPad's own format: {EXPORT}")))
    } else if is_of_a_site && text.contains("sudokumaker.app/?puzzle=") {
        Some(Err(format!("this seems to be a SudokuMaker link: {EXPORT}")))
    } else if is_of_a_site && !text.ends_with('/') {
        Some(Err(SHORT.into()))
    } else {
        None
    }
}

/// Whether a text is one address on the web, with or without its scheme.
pub(crate) fn is_address(text: &str) -> bool {
    starts_as_address(text) && !text.contains([' ', '\t', '\n', ','])
}

fn starts_as_address(text: &str) -> bool {
    let rest = ["https://", "http://"].iter().find_map(|scheme| text.strip_prefix(scheme));
    let Some((host, _)) = rest.unwrap_or(text).split_once('/') else { return false };
    let is_name = |part: &str| {
        !part.is_empty() && part.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
    };
    rest.is_some()
        || host.split('.').all(is_name)
            && host.rsplit_once('.').is_some_and(|(_, last)| last.starts_with(char::is_alphabetic))
}

pub(crate) fn holds_puzzle(text: &str) -> bool {
    payload(text.trim()).is_some()
}

/// The compressed puzzle. Some programs turn its plus signs into spaces.
fn payload(text: &str) -> Option<&str> {
    let rest = if starts_as_address(text) {
        let after = |marker: &&str| {
            let (_, rest) = text.split_once(marker)?;
            (rest.starts_with(START) || marker.ends_with('=')).then_some(rest)
        };
        MARKERS.iter().find_map(after)?
    } else {
        let rest = MARKERS.iter().find_map(|marker| text.strip_prefix(marker)).unwrap_or(text);
        rest.starts_with(START).then_some(rest)?
    };
    rest.split(['&', '?', '#']).next()
}

fn json(payload: &str, longest: usize) -> Result<String, String> {
    let damaged = || "the link's puzzle is damaged or cut short".to_owned();
    let text = percent_decode_str(payload).decode_utf8_lossy().replace(' ', "+");
    let sextet = |byte| BASE64.iter().position(|&known| known == byte).ok_or_else(damaged);
    let sextets = text.trim_end_matches('=').bytes().map(sextet).collect::<Result<Vec<_>, _>>()?;
    if unpacked_len(&sextets, longest).ok_or_else(damaged)? > longest {
        return Err(too_long("the link's puzzle", longest));
    }
    // The crate reads one character ahead.
    let unpacked = lz_str::decompress_from_base64(&(text + "=")).ok_or_else(damaged)?;
    Ok(String::from_utf16_lossy(&unpacked))
}

/// The length of the text, or some length over the limit. The crate has no limit of its own, and a
/// text may be the square of its packed length, so this walks the codes and keeps only lengths.
fn unpacked_len(sextets: &[usize], longest: usize) -> Option<usize> {
    let mut bits = sextets.iter().flat_map(|sextet| (0..6).rev().map(move |bit| sextet >> bit & 1));
    let mut read = |width: u32| (0..width).try_fold(0, |code, at| Some(code | bits.next()? << at));
    // The codes 0 and 1 bring a new character of one or two bytes, and 2 ends the text.
    let (mut lengths, mut last, mut total) = (vec![0; 3], None, 0);
    while total <= longest {
        let length = match read(lengths.len().ilog2() + 1)? {
            2 => break,
            code @ (0 | 1) => {
                read(8 << code)?;
                lengths.push(1);
                1
            }
            code => lengths.get(code).copied().or(last.map(|last| last + 1))?,
        };
        lengths.extend(last.replace(length).map(|last| last + 1));
        total += length;
    }
    Some(total)
}

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::*;

    const MAX_JSON: usize = 1 << 20;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(128) })]

        #[test]
        fn the_length_is_known_before_unpacking(text in "[ab{}\"0-3é☃]{1,900}") {
            let packed = lz_str::compress_to_base64(&text);
            let sextets = packed.bytes().filter_map(|byte| BASE64.iter().position(|&b| b == byte));
            prop_assert_eq!(unpacked_len(&sextets.collect::<Vec<_>>(), MAX_JSON), Some(text.chars().count()));
            prop_assert_eq!(json(packed.trim_end_matches('='), MAX_JSON), Ok(text));
        }

        #[test]
        fn any_payload_is_read_or_refused(payload in "N4Ig[A-Za-z0-9+/%=]{0,200}") {
            prop_assert!(json(&payload, MAX_JSON).map_or_else(|why| why.contains("damaged"), |text| text.len() < 1 << 16));
        }
    }

    #[test]
    fn a_short_link_cannot_unpack_to_a_long_text() {
        let packed = lz_str::compress_to_base64(&"a".repeat(MAX_JSON + 1));
        assert!(packed.len() < 4000 && json(&packed, MAX_JSON).unwrap_err().contains("limit"));
    }
}
