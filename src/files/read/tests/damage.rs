//! Damaged boards, and files that are damaged all over.

use std::{
    env,
    time::{Duration, Instant},
};

use clap::ValueEnum;
use proptest::prelude::*;

use super::{
    layouts::{SIDES, STYLES, samples, write},
    *,
};
use crate::files::read::Layout;

/// Layouts in which `.` is a blank and nothing else, so that a test can find a cell to damage.
const DOTTED: &[&str] = &[
    "dots",
    "count and solution",
    "solution first",
    "named lines",
    "xml",
    "csv",
    "quoted tsv",
    "stacked grids",
    "sdk",
    "simple sudoku",
    "bands apart",
    "json lines",
    "json strings",
];

/// Checks that of the `expected` boards, only the one at `hurt` was lost.
fn assert_only_one_lost(text: &str, expected: &[Sample], hurt: usize) -> Result<(), TestCaseError> {
    let found = read_with(text.as_bytes(), &Options::default()).map_err(TestCaseError::fail)?;
    let found: Vec<_> = found.iter().map(|e| e.fault.is_none().then(|| show(e))).collect();
    let expected = expected.iter().enumerate().map(|(i, s)| (i != hurt).then(|| s.text()));
    prop_assert_eq!(found, expected.collect::<Vec<_>>(), "\n{}", text);
    Ok(())
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn a_lost_added_or_wrong_cell_spoils_only_its_board(
        side in proptest::sample::select(&[6, 9, 12, 16][..]),
        wrong in proptest::sample::select(&["", "..", "?", "Z", "⑤"][..]),
        hurt in 0..3usize,
        seed: u64,
    ) {
        let samples = samples(side, 3, seed);
        for (name, top, board) in STYLES.iter().filter(|style| DOTTED.contains(&style.0)) {
            let mut parts: Vec<_> = samples.iter().enumerate().map(|(i, s)| board(i, s)).collect();
            let blanks = samples[hurt].text().matches('.').count();
            let (at, _) = parts[hurt].match_indices('.').nth(Random(seed).below(blanks)).unwrap();
            // Where each cell is a word, these two are other ways to write a blank.
            if matches!((*name, wrong), ("json strings", "" | "..") | ("bands apart", "..")) {
                continue;
            }
            parts[hurt].replace_range(at..=at, wrong);
            assert_only_one_lost(&(top.to_string() + &parts.concat()), &samples, hurt)?;
        }
    }

    #[test]
    fn a_lost_or_garbled_row_spoils_only_its_grid(
        row in 0..9usize,
        wrong in proptest::sample::select(&["", "oops, sorry\n", "12\n"][..]),
        between in proptest::sample::select(&["\n", "Grid 7\n"][..]),
        hurt in 0..3usize,
        seed: u64,
    ) {
        let samples = samples(9, 3, seed);
        let mut grids: Vec<_> = samples.iter().map(|sample| grid(&sample.text())).collect();
        grids[hurt].replace_range(row * 10..row * 10 + 10, wrong);
        assert_only_one_lost(&grids.join(between), &samples, hurt)?;
    }
}

#[test]
fn grids_with_nothing_between_them_fall_back_into_step() {
    let samples = samples(9, 12, 4);
    let mut grids: Vec<_> = samples.iter().map(|sample| grid(&sample.text())).collect();
    grids[1].replace_range(30..40, "");
    assert_only_one_lost(&grids.concat(), &samples, 1).unwrap();
}

const SPLINTERS: &[&str] = &[
    "\n",
    "\r",
    ",",
    ";",
    "\t",
    " ",
    "\"",
    "'",
    "|",
    "-",
    ".",
    "0",
    "16",
    "-1",
    "X",
    "#",
    "[",
    "]",
    "{",
    "}",
    ":",
    "<",
    "é",
    "\0",
    "\u{feff}",
    "4.3E+78",
    ",,,,,,,,\n",
    "---------\n",
    "1,2,3,4\n",
    "id,puzzle\n",
    "[State]\n",
    "Solution\n",
    "\"puzzle\":",
    "null",
    "................\n",
];

/// A file made of mangled pieces of sound ones, and some options.
pub(super) fn mangled(seed: u64) -> (Vec<u8>, Options) {
    let mut random = Random(seed);
    let piece = |random: &mut Random| {
        let samples = samples(SIDES[random.below(SIDES.len() - 1)], 1 + random.below(3), seed);
        write(&STYLES[random.below(STYLES.len())], &samples).into_bytes()
    };
    let mut bytes = piece(&mut random);
    for _ in 0..random.below(12) {
        let start = random.below(bytes.len() + 1);
        let longest = 1 << random.below(9);
        let end = bytes.len().min(start + random.below(longest));
        let splinter = SPLINTERS[random.below(SPLINTERS.len())];
        let new = match random.below(7) {
            0 => Vec::new(),
            1 => bytes[start..end].repeat(2 + random.below(20)),
            2 => vec![random.below(256) as u8],
            3 => piece(&mut random),
            4 => splinter.repeat(random.below(40)).into_bytes(),
            5 => {
                let old = SPLINTERS[random.below(16)];
                bytes = String::from_utf8_lossy(&bytes).replace(old, splinter).into_bytes();
                bytes.truncate(1 << 15);
                continue;
            }
            _ => splinter.into(),
        };
        bytes.splice(start..end, new);
    }
    let options = Options {
        layout: Layout::value_variants().get(random.below(40)).copied(),
        column: ["1", "3", "puzzle"].get(random.below(16)).map(|column| column.to_string()),
        boxes: Shape::all().nth(random.below(400)).into_iter().collect(),
        answers: random.below(2) == 0,
        answers_below: random.below(4) == 0,
        ..Options::default()
    };
    (bytes, options)
}

/// Checks what holds for any input.
fn fuzz_once(seed: u64) {
    let (bytes, options) = mangled(seed);
    let mut entries = Vec::new();
    let read = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        crate::files::read::read(&bytes[..], &options, &mut entries).is_ok()
    }));
    let is_read = read.unwrap_or_else(|_| panic!("seed {seed}: {}", bytes.escape_ascii()));
    assert!(!is_read || !entries.is_empty(), "seed {seed}: no board, and no error");
    for entry in entries.iter().filter(|entry| entry.fault.is_none()) {
        let mut boards = crate::board::Boards::new();
        boards.push_packed(&entry.cells, entry.shape).unwrap();
        boards.push_packed(&entry.answer, entry.shape).unwrap();
        assert_eq!(boards.len(), 1 + usize::from(!entry.answer.is_empty()), "seed {seed}");
    }
}

/// `SUDOKUD_FUZZ_SECONDS` makes this go on to new seeds for that long.
#[test]
fn mangled_files_never_panic_and_give_only_boards_that_a_daemon_takes() {
    let seconds = env::var("SUDOKUD_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let seeds = (0..).take_while(|&seed| seed < 3000 || Instant::now() < end);
    println!("{} files", seeds.map(fuzz_once).count());
}
