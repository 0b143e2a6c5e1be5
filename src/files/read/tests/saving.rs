//! The same boards, as other programs save them.

use std::{env, fs, io::Write, path::PathBuf};

use flate2::{Compression, write::GzEncoder};

use super::{
    layouts::{STYLES, samples, write},
    *,
};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// Ways to save `text` that must not change its boards.
fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let text = text.replace("\r\n", "\n");
    let marked = format!("\u{feff}{text}");
    let (head, tail) = text.as_bytes().split_at(text.len() / 2);
    let mut all = vec![
        ("as it is", text.clone().into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("BOM", marked.clone().into()),
        ("UTF-16LE", utf16(&marked, u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
        ("gzip with padding", [gzip(text.as_bytes()), vec![0; 700]].concat()),
        ("gzip in two members", [gzip(head), gzip(tail)].concat()),
        ("gzip of UTF-16", gzip(&utf16(&marked, u16::to_le_bytes))),
        ("lower case", text.to_lowercase().into()),
        ("trailing spaces", text.replace('\n', " \n").into()),
        ("blank lines around", format!("\n\n{text}\n\n").into()),
        ("a title", format!("Résumé of our puzzles\n\n{text}").into()),
        ("a code fence", format!("```\n{text}\n```\n").into()),
    ];
    if text.lines().all(|line| line.contains(',') && !line.contains(['"', '['])) {
        let each_line = |change: &dyn Fn(&str) -> String| {
            text.lines().map(|line| change(line) + "\n").collect::<String>().into_bytes()
        };
        let empty = ",".repeat(text.lines().next().unwrap().matches(',').count());
        all.extend([
            ("semicolons", text.replace(',', ";").into()),
            ("tabs", text.replace(',', "\t").into()),
            ("spaces after commas", text.replace(',', ", ").into()),
            ("quotes", each_line(&|line| format!("\"{}\"", line.replace(',', "\",\"")))),
            ("an empty last column", each_line(&|line| format!("{line},"))),
            ("title rows", format!("Report{empty}\n{empty}\n{text}").into()),
            (
                "empty last rows",
                format!("{}\n{empty}\n{empty}\n", text.trim_end_matches('\n')).into(),
            ),
        ]);
    }
    all
}

#[test]
fn encodings_line_ends_separators_and_titles_change_nothing() {
    for side in [4, 9, 16] {
        let samples = samples(side, 3, 7);
        let expected: Vec<_> = samples.iter().map(Sample::text).collect();
        for style in STYLES {
            for (saving, bytes) in savings(&write(style, &samples)) {
                assert_eq!(boards(bytes), expected, "{side}, {}, {saving}", style.0);
            }
        }
    }
}

/// Gives one byte at a time, with a brief wait before each.
struct Trickle<'a>(&'a [u8], bool);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.1 = !self.1;
        if self.1 { Err(std::io::Error::other(Pause::Long)) } else { self.0.read(&mut buffer[..1]) }
    }
}

#[test]
fn input_that_comes_a_byte_at_a_time_reads_the_same() {
    let samples = samples(9, 2, 8);
    for style in STYLES {
        for (saving, bytes) in savings(&write(style, &samples)) {
            let place = |entry: &Entry| (entry.line, show(entry));
            let slow = read_with(Trickle(&bytes, false), &Options::default()).unwrap();
            assert!(
                slow.iter().map(place).eq(entries(&bytes).iter().map(place)),
                "{}, {saving}",
                style.0
            );
        }
    }
}

#[test]
fn gzip_that_is_cut_short_says_so() {
    let packed = gzip(write(&STYLES[0], &samples(9, 50, 1)).as_bytes());
    assert_eq!(boards(&packed[..packed.len() - 30]), ["f: the gzip data is cut short"]);
}

#[test]
#[ignore = "needs the shared data"]
fn real_samples_give_their_boards_however_they_are_saved() {
    let shared = env::var_os("SUDOKUD_SHARED").map(PathBuf::from);
    let shared = shared.unwrap_or(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared"));
    let paths = fs::read_dir(shared.join("formats")).unwrap().map(|entry| entry.unwrap().path());
    let mut checked = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|kind| kind != "expected")) {
        let Ok(expected) = fs::read_to_string(path.with_extension("expected")) else { continue };
        let expected: Vec<_> = expected.lines().collect();
        assert_eq!(boards(fs::read(&path).unwrap()), expected, "{}", path.display());
        for (saving, bytes) in savings(&fs::read_to_string(&path).unwrap()) {
            assert_eq!(boards(bytes), expected, "{}, {saving}", path.display());
        }
        checked += 1;
    }
    assert!(checked >= 49, "only {checked} samples");
}
