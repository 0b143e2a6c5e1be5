//! What `solve` says about a board.

use super::{Conflict, Record, Report, Subject, named_count, number, places};

#[derive(Debug, Default)]
pub(crate) struct Solved<'a> {
    pub outcome: &'a str,
    pub solution: &'a [u8],
    pub solution_count: u32,
    pub count_is_exact: bool,
    pub stats: Stats<'a>,
    pub conflicts: Vec<Conflict<'a>>,
    pub broken_rules: &'a [u32],
    pub detail: &'a str,
    /// Present on every board of a job that asks for ratings.
    pub rating: Option<Rating<'a>>,
    /// Likewise for scores.
    pub score: Option<Score>,
    pub findings: Option<&'a Findings<'a>>,
}

/// Each of these is present on every board of a job that asks for it, and empty if there is none.
#[derive(Debug, Default)]
pub(crate) struct Findings<'a> {
    pub extra_solutions: Option<&'a [String]>,
    pub canonical: Option<&'a [u8]>,
    pub true_candidates: Option<&'a [u32]>,
    /// The redundant clues, and a minimal puzzle.
    pub minimized: Option<(&'a [u32], &'a [u8])>,
}

impl Findings<'_> {
    fn fields(&self, record: &mut Record<'_>) {
        if let Some(solutions) = self.extra_solutions {
            record.words("extra_solutions", solutions);
        }
        if let Some(form) = self.canonical {
            record.word("canonical", form);
        }
        if let Some(sets) = self.true_candidates {
            record.numbers("true_candidates", sets);
        }
        if let Some((redundant, minimal)) = self.minimized {
            record.numbers("redundant_clues", redundant);
            record.word("minimal", minimal);
        }
    }

    fn verdict(&self, out: &mut Vec<u8>) {
        // A key keeps the API's symbols, whatever the file's are.
        if let Some(form @ [_, ..]) = self.canonical {
            out.extend(b" canonical=".iter().chain(form));
        }
        if let Some((redundant, minimal @ [_, ..])) = self.minimized {
            let cells = places(redundant, minimal.len().isqrt() as u32);
            out.extend(
                format!(" redundant={}", if cells.is_empty() { "none" } else { &cells }).bytes(),
            );
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Stats<'a> {
    pub recursion_count: u64,
    pub guess_count: u64,
    pub backtrack_count: u64,
    pub max_depth: u32,
    pub clue_count: u32,
    pub solve_nanos: u64,
    pub search: &'a str,
}

/// Empty unless the board is unique.
#[derive(Debug, Default)]
pub(crate) struct Rating<'a> {
    pub difficulty: &'a str,
    pub techniques: Vec<(&'a str, u32)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Score {
    /// 0 if the board has none.
    pub value: f64,
    pub is_lower_bound: bool,
}

impl Score {
    pub(super) fn text(self) -> Option<String> {
        (self.value.is_normal()).then(|| format!("{:.1}", self.value))
    }
}

impl Report for Solved<'_> {
    const PRINTS: bool = true;

    #[inline(always)]
    fn fields(&self, record: &mut Record<'_>) {
        record.word("outcome", self.outcome.as_bytes());
        record.word("solution", self.solution);
        record.number("solution_count", self.solution_count.into());
        record.flag("count_is_exact", self.count_is_exact);
        record.number("recursion_count", self.stats.recursion_count);
        record.number("guess_count", self.stats.guess_count);
        record.number("backtrack_count", self.stats.backtrack_count);
        record.number("max_depth", self.stats.max_depth.into());
        record.number("clue_count", self.stats.clue_count.into());
        record.number("solve_nanos", self.stats.solve_nanos);
        record.word("search", self.stats.search.as_bytes());
        record.text("detail", self.detail);
        record.conflicts(&self.conflicts);
        record.broken_rules(self.broken_rules);
        if let Some(rating) = &self.rating {
            record.word("difficulty", rating.difficulty.as_bytes());
            record.counts("techniques", &rating.techniques);
        }
        if let Some(score) = self.score {
            record.decimal("score", score.text().as_deref());
            record.flag("score_is_lower_bound", score.is_lower_bound);
        }
        if let Some(findings) = self.findings {
            findings.fields(record);
        }
    }

    fn board<'a>(&'a self, _: &Subject<'a>) -> &'a [u8] {
        self.solution
    }

    #[inline]
    fn verdict(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.outcome.as_bytes());
        out.extend_from_slice(b" recursions=");
        number(self.stats.recursion_count, out);
        if self.solution_count > 1 {
            out.extend_from_slice(b" solutions=");
            number(self.solution_count.into(), out);
            out.extend((!self.count_is_exact).then_some(b'+'));
        }
        if let Some(rating) = self.rating.as_ref().filter(|rating| !rating.difficulty.is_empty()) {
            out.extend_from_slice(b" difficulty=");
            out.extend_from_slice(rating.difficulty.as_bytes());
            for &(technique, count) in &rating.techniques {
                out.push(b' ');
                named_count(technique, count, out);
            }
        }
        if let Some(score) = self.score
            && let Some(text) = score.text()
        {
            out.extend(format!(" score={text}").bytes());
            out.extend(score.is_lower_bound.then_some(b'+'));
        }
        if let Some(findings) = self.findings {
            findings.verdict(out);
        }
    }

    #[inline]
    fn candidates(&self) -> &[u32] {
        self.findings.and_then(|findings| findings.true_candidates).unwrap_or_default()
    }

    #[inline]
    fn more_boards(&self) -> Vec<(&str, &[u8])> {
        let Some(findings) = self.findings else { return Vec::new() };
        let extras = findings.extra_solutions.into_iter().flatten();
        let minimal = findings.minimized.filter(|(_, minimal)| !minimal.is_empty());
        (extras.map(|solution| ("extra_solution", solution.as_bytes())))
            .chain(minimal.map(|(_, minimal)| ("minimal", minimal)))
            .collect()
    }

    fn caption(&self) -> Vec<String> {
        let difficulty = self.rating.as_ref().map_or("", |rating| rating.difficulty);
        let score = self.score.and_then(Score::text).map(|score| format!("score {score}"));
        let fault = match self.outcome {
            "unique" | "solved" => "",
            "multiple" => "more than one solution",
            "unsolvable" => "no solution",
            _ => self.detail,
        };
        [difficulty, &score.unwrap_or_default(), fault].map(String::from).into()
    }

    fn detail(&self) -> &str {
        self.detail
    }

    fn conflicts(&self) -> &[Conflict<'_>] {
        &self.conflicts
    }
}
