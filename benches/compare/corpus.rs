//! Boards that no solver has seen: seeded shuffles of a corpus.

use std::{fs, io::Write};

use tempfile::NamedTempFile;

use crate::{
    Args,
    common::boards::{Random, solves},
};

pub const CELLS: usize = 81;

/// A corpus of 9x9 boards.
#[derive(Clone, Copy)]
pub struct Source {
    pub name: &'static str,
    /// The solutions that each board has, where 2 stands for more.
    solutions: u32,
    /// Enough boards that the kernel needs about a tenth of a second.
    boards: usize,
}

pub const CLUE_17: Source = Source { name: "9x9_17_clue", solutions: 1, boards: 1 << 18 };
pub const FORUM_11PLUS: Source = Source { name: "9x9_forum_11plus", solutions: 1, boards: 1 << 13 };
pub const SOURCES: [Source; 6] = [
    Source { name: "9x9_kaggle", solutions: 1, boards: 1 << 19 },
    CLUE_17,
    Source { name: "9x9_serg", solutions: 2, boards: 1 << 17 },
    Source { name: "9x9_top1465", solutions: 1, boards: 1 << 15 },
    FORUM_11PLUS,
    Source { name: "9x9_forum_1106", solutions: 1, boards: 1 << 13 },
];

pub struct Corpus {
    source: Source,
    pub boards: Vec<String>,
    /// The same boards, one a line.
    pub file: NamedTempFile,
}

impl Source {
    pub fn load(self, args: &Args) -> Corpus {
        self.sample(args, self.boards)
    }

    /// Draws evenly from the corpus, going round it again with new shuffles if it is small.
    pub fn sample(self, args: &Args, count: usize) -> Corpus {
        let originals = lines(args, self.name);
        let mut random = Random(args.seed);
        let order = random.permutation(originals.len()).into_iter().cycle().take(count);
        let boards: Vec<_> = order.map(|index| random.shuffle(&originals[index], (3, 3))).collect();
        let mut file = NamedTempFile::new().expect("a temporary file");
        file.write_all((boards.join("\n") + "\n").as_bytes()).expect("the boards are written");
        Corpus { source: self, boards, file }
    }
}

impl Corpus {
    /// Checks each board's count of solutions, and its first solution if there is one to check.
    pub fn check<'a>(&self, limit: u32, answers: impl Iterator<Item = (u32, Option<&'a [u8]>)>) {
        let mut checked = 0;
        for (board, (count, solution)) in self.boards.iter().zip(answers) {
            assert_eq!(count, self.source.solutions.min(limit), "{board}");
            assert!(
                solution.is_none_or(|solution| solves(board.as_bytes(), solution, (3, 3))),
                "{board}"
            );
            checked += 1;
        }
        assert_eq!(checked, self.boards.len());
    }

    pub fn per_board(&self, nanos: f64) -> f64 {
        nanos / self.boards.len() as f64
    }
}

pub fn lines(args: &Args, name: &str) -> Vec<String> {
    let path = args.corpora.join(format!("{name}.txt"));
    let text =
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    text.lines().map(str::to_owned).collect()
}
