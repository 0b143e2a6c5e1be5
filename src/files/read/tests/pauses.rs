//! Input that comes in pieces, with pauses between them.

use std::io;

use proptest::prelude::*;

use super::{damage::mangled, *};

/// Gives its bytes in random pieces, and pauses before some of them.
struct Halting<'a> {
    bytes: &'a [u8],
    random: Random,
    longest: usize,
}

impl Read for Halting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let line = self.bytes.iter().position(|&byte| byte == b'\n').map_or(1, |end| end + 1);
        let count = match self.random.below(6) {
            0 => return Err(io::Error::other(Pause::Brief)),
            1 => return Err(io::Error::other(Pause::Long)),
            2 | 3 => line,
            _ => 1 + self.random.below(self.longest),
        };
        self.bytes.by_ref().take(count as u64).read(buffer)
    }
}

fn outcome(input: impl Read, options: &Options) -> (Vec<Entry>, Option<String>) {
    let mut entries = Vec::new();
    let error = crate::files::read::read(input, options, &mut entries).err();
    (entries, error.map(|error| error.in_file("f")))
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn pieces_and_pauses_change_nothing_in_sound_and_mangled_files(seed: u64, bits in 0..10u32) {
        let (bytes, options) = mangled(seed);
        let halting = Halting { bytes: &bytes, random: Random(seed), longest: 1 << bits };
        let (whole, slow) = (outcome(&bytes[..], &options), outcome(halting, &options));
        // A job that judges answers may have to stop, and then says how to make it wait.
        if slow.1.as_ref().is_some_and(|why| why.contains("pass --answers-below")) {
            prop_assert!(options.answers && !options.answers_below);
        } else {
            prop_assert_eq!(slow, whole, "{}", bytes.escape_ascii());
        }
    }
}

/// Gives `first`, pauses for long, and fails if it is read again without a `rest`.
fn pausing(first: &str, rest: Option<String>) -> impl Read {
    struct Then(Option<Pause>, bool);
    impl Read for Then {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            match self.0.take() {
                Some(pause) => Err(io::Error::other(pause)),
                None if self.1 => Ok(0),
                None => Err(io::Error::other("still open")),
            }
        }
    }
    let then = Then(Some(Pause::Long), rest.is_some());
    first.as_bytes().chain(then).chain(io::Cursor::new(rest.unwrap_or_default()))
}

#[test]
fn a_pause_after_the_first_puzzle_does_not_make_its_solution_a_board() {
    let file = || pausing(PUZZLE, Some(format!("\n{SOLUTION}\n{PUZZLE}\n{SOLUTION}\n")));
    assert_eq!(read_with(file(), &Options::default()).unwrap().len(), 2);

    let first = format!("{PUZZLE}\n");
    let file = || pausing(&first, Some(format!("{SOLUTION}\n{PUZZLE}\n{SOLUTION}\n")));
    assert_eq!(read_with(file(), &Options::default()).unwrap().len(), 2);
    let waiting = Options { answers_below: true, ..judging() };
    let answers: Vec<_> =
        read_with(file(), &waiting).unwrap().into_iter().map(|e| e.answer).collect();
    assert_eq!(answers, [SOLUTION.as_bytes(); 2]);
    let why = read_with(file(), &judging()).unwrap_err();
    assert!(why.starts_with("f:2: this answer came after the puzzle on line 1"), "{why}");
}

#[test]
fn a_whole_board_is_given_before_the_next_line_comes() {
    struct Flushed(Vec<Entry>, usize);
    impl Sink for Flushed {
        fn take(&mut self, entry: &Entry) -> Result<(), Error> {
            self.0.take(entry)
        }
        fn flush(&mut self) -> Result<(), Error> {
            self.1 = self.0.len();
            Ok(())
        }
    }
    let sample = layouts::samples(9, 1, 3);
    for style in layouts::STYLES {
        for options in [Options::default(), judging()] {
            let (text, mut sink) = (layouts::write(style, &sample), Flushed(Vec::new(), 0));
            crate::files::read::read(pausing(&text, None), &options, &mut sink).unwrap_err();
            // Whether lines alternate shows only at the third.
            let waits = style.0 == "solution below" && options.answers
                // A tab after each row may be the start of a tenth column.
                || style.0 == "numbers under a header";
            assert_eq!(sink.1, usize::from(!waits), "{}", style.0);
        }
    }
}
