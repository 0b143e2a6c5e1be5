//! Links that carry a puzzle's f-puzzles JSON, compressed with lz-string.

use percent_encoding::percent_decode_str;

/// The most characters of JSON in a link.
const MAX_JSON: usize = 1 << 20;

const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The compressed puzzle, if a line is such a link.
pub(crate) fn payload(line: &str) -> Option<&str> {
    let link =
        Some(line.trim()).filter(|link| link.starts_with("http") || link.starts_with("www."))?;
    let (_, rest) =
        ["?load=", "/fpuzzles", "=fpuzzles"].iter().find_map(|key| link.split_once(key))?;
    rest.split(['&', '?', '#']).next()
}

pub(crate) fn json(payload: &str) -> Result<String, String> {
    let damaged = || "the link's puzzle is damaged or cut short".to_owned();
    let text = percent_decode_str(payload).decode_utf8_lossy().replace(' ', "+");
    let sextet = |byte| BASE64.iter().position(|&known| known == byte).ok_or_else(damaged);
    let sextets = text.trim_end_matches('=').bytes().map(sextet).collect::<Result<Vec<_>, _>>()?;
    if unpacked_len(&sextets).ok_or_else(damaged)? > MAX_JSON {
        return Err("the link's puzzle is longer than the limit of 1 MiB".into());
    }
    // The crate reads one character ahead.
    let unpacked = lz_str::decompress_from_base64(&(text + "=")).ok_or_else(damaged)?;
    Ok(String::from_utf16_lossy(&unpacked))
}

/// The length of the text, or some length over the limit. The crate has no limit of its own, and a
/// text may be the square of its packed length, so this walks the codes and keeps only lengths.
fn unpacked_len(sextets: &[usize]) -> Option<usize> {
    let mut bits = sextets.iter().flat_map(|sextet| (0..6).rev().map(move |bit| sextet >> bit & 1));
    let mut read = |width: u32| (0..width).try_fold(0, |code, at| Some(code | bits.next()? << at));
    // The codes 0 and 1 bring a new character of one or two bytes, and 2 ends the text.
    let (mut lengths, mut last, mut total) = (vec![0; 3], None, 0);
    while total <= MAX_JSON {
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

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(128) })]

        #[test]
        fn the_length_is_known_before_unpacking(text in "[ab{}\"0-3é☃]{1,900}") {
            let packed = lz_str::compress_to_base64(&text);
            let sextets = packed.bytes().filter_map(|byte| BASE64.iter().position(|&b| b == byte));
            prop_assert_eq!(unpacked_len(&sextets.collect::<Vec<_>>()), Some(text.chars().count()));
            prop_assert_eq!(json(packed.trim_end_matches('=')), Ok(text));
        }

        #[test]
        fn any_payload_is_read_or_refused(payload in "N4Ig[A-Za-z0-9+/%=]{0,200}") {
            prop_assert!(json(&payload).map_or_else(|why| why.contains("damaged"), |text| text.len() < 1 << 16));
        }
    }

    #[test]
    fn a_short_link_cannot_unpack_to_a_long_text() {
        let packed = lz_str::compress_to_base64(&"a".repeat(MAX_JSON + 1));
        assert!(packed.len() < 4000 && json(&packed).unwrap_err().contains("limit"));
    }
}
