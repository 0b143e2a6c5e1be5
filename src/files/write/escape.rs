//! Keeps text from a file or a daemon text, in a terminal, in JSON and in a spreadsheet.

use std::borrow::Cow;

use serde_json::Value;

/// Whether a terminal would act on a character, or reorder the text around it.
pub(super) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with escapes for what a terminal would act on.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_unprintable(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// Whether `text` needs no escape in JSON or in CSV, as most paths and ids do not.
#[inline]
pub(super) fn is_plain(text: &str) -> bool {
    const PLAIN: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], b' ');
        while byte <= b'~' {
            table[byte as usize] = !matches!(byte, b'"' | b'\\' | b',' | b';');
            byte += 1;
        }
        table
    };
    // A lone dash names standard input or stands for nothing, and is no formula.
    (text == "-" || !text.starts_with([' ', '=', '+', '-', '@']))
        && text.bytes().all(|byte| PLAIN[usize::from(byte)])
}

pub(super) fn json_string(text: &str, out: &mut Vec<u8>) {
    if !text.contains(is_unprintable) {
        return serde_json::to_writer(out, text).unwrap_or_default();
    }
    // JSON lets some controls stand as they are, and a terminal would act on them.
    for c in Value::from(text).to_string().chars() {
        if is_unprintable(c) {
            out.extend(format!("\\u{:04x}", u32::from(c)).bytes());
        } else {
            out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
}

pub(super) fn csv_field(text: &str, out: &mut Vec<u8>) {
    let text = printable(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    // Some spreadsheets split at semicolons, which would start a new field.
    let quote: &[u8] = if text.contains([',', '"', ';']) { b"\"" } else { b"" };
    out.extend_from_slice(quote);
    if is_formula {
        out.push(b'\'');
    }
    for byte in text.bytes() {
        if byte == b'"' {
            out.push(b'"');
        }
        out.push(byte);
    }
    out.extend_from_slice(quote);
}
