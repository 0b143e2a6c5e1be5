//! What `explain` says about a board.

use serde_json::{Value, json};

use super::{Conflict, Record, Report, Subject, named_count, printable};

#[derive(Debug, Default)]
pub(crate) struct Explained<'a> {
    pub outcome: &'a str,
    /// Empty unless the board is unique.
    pub difficulty: &'a str,
    pub ending: &'a str,
    pub steps: Vec<Step<'a>>,
    /// The board after the steps.
    pub cells: &'a str,
    /// Why there are no more steps.
    pub detail: &'a str,
    /// The game that the steps start from, if it is not the puzzle as it was set.
    pub progress: &'a [u8],
    pub mistakes: &'a [u32],
}

#[derive(Debug)]
pub(crate) struct Step<'a> {
    pub technique: &'a str,
    pub cells: &'a [u32],
    /// Cells, each with a symbol.
    pub placements: Vec<(u32, &'a str)>,
    pub removals: Vec<(u32, &'a str)>,
    pub sentence: &'a str,
    /// A chain's links, from each of its assumptions.
    pub branches: Vec<Vec<Link<'a>>>,
}

#[derive(Debug)]
pub(crate) struct Link<'a> {
    pub cell: u32,
    pub symbol: &'a str,
    pub holds: bool,
    pub reason: &'a str,
    pub premises: &'a [u32],
    /// Empty unless the reason names one.
    pub unit: &'a str,
    pub step: Option<Step<'a>>,
}

impl Link<'_> {
    fn json(&self) -> Value {
        let Self { cell, symbol, holds, reason, premises, unit, step } = self;
        let mut link = json!({ "cell": cell, "symbol": symbol, "holds": holds, "reason": reason, "premises": premises });
        if !unit.is_empty() {
            link["unit"] = json!(unit);
        }
        if let Some(step) = step {
            link["step"] = step.json();
        }
        link
    }
}

impl Step<'_> {
    fn json(&self) -> Value {
        let object = |(cell, symbol): &(u32, &str)| json!({ "cell": cell, "symbol": symbol });
        let mut step = json!({
            "technique": self.technique,
            "cells": self.cells,
            "placements": self.placements.iter().map(object).collect::<Value>(),
            "removals": self.removals.iter().map(object).collect::<Value>(),
            "sentence": self.sentence,
        });
        if !self.branches.is_empty() {
            let branch = |links: &Vec<Link<'_>>| links.iter().map(Link::json).collect::<Value>();
            step["branches"] = self.branches.iter().map(branch).collect();
        }
        step
    }

    /// The technique as players write it.
    fn title(&self) -> String {
        match self.technique.strip_suffix("_wing") {
            Some(letters) => format!("{}-wing", letters.to_uppercase()),
            None if self.technique == "bug" => "BUG".to_owned(),
            None => {
                let mut rest = self.technique.chars();
                let first = rest.next().unwrap_or('?').to_ascii_uppercase();
                format!("{first}{}", rest.as_str().replace('_', " "))
            }
        }
    }
}

impl Report for Explained<'_> {
    fn fields(&self, record: &mut Record<'_>) {
        record.word("outcome", self.outcome.as_bytes());
        record.word("difficulty", self.difficulty.as_bytes());
        record.word("ending", self.ending.as_bytes());
        record.text("cells", self.cells);
        record.text("detail", self.detail);
        if record.is_json() {
            record.nested("steps", &self.steps.iter().map(Step::json).collect());
        } else {
            let sentences: Vec<_> = self.steps.iter().map(|step| step.sentence).collect();
            record.text("steps", &sentences.join(" "));
        }
        record.numbers("mistakes", self.mistakes);
    }

    fn board<'a>(&'a self, subject: &Subject<'a>) -> &'a [u8] {
        subject
            .shape
            .map_or(&[], |_| if self.progress.is_empty() { subject.puzzle } else { self.progress })
    }

    fn verdict(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.outcome.as_bytes());
        if !self.difficulty.is_empty() {
            out.extend(format!(" difficulty={} ", self.difficulty).bytes());
            named_count("steps", self.steps.len() as u32, out);
        }
    }

    /// A unique board's detail comes after its steps.
    fn detail(&self) -> &str {
        if self.difficulty.is_empty() { self.detail } else { "" }
    }

    fn conflicts(&self) -> &[Conflict<'_>] {
        &[]
    }

    fn mistakes(&self) -> &[u32] {
        self.mistakes
    }

    fn postscript(&self, out: &mut Vec<u8>) {
        for (step, number) in self.steps.iter().zip(1..) {
            let sentence = printable(step.sentence);
            out.extend(format!("{number:>4}. {}: {sentence}\n", step.title()).bytes());
        }
        if !self.difficulty.is_empty() {
            out.extend(format!("{}\n", printable(self.detail)).bytes());
        }
    }
}
