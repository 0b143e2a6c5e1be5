//! What `explain` says about a board.

use serde_json::{Value, json};

use super::{
    columns::{Columns, Record},
    escape::printable,
    report::{Report, Subject, rule_columns, source_columns},
};
use crate::{
    board::symbols,
    files::Cells,
    puzzle::{Because, Candidate, Ending, Explanation, Step, StepLink, Technique},
};

#[derive(Debug)]
pub(crate) struct ExplainReport<'a> {
    pub subject: &'a Subject<'a>,
    pub explanation: &'a Explanation,
    /// Whether the steps start from the subject's answer, and not from the puzzle as it was set.
    pub is_of_game: bool,
}

fn candidate_json(candidate: &Candidate) -> Value {
    json!({ "cell": candidate.cell, "symbol": symbols::to_string(&[candidate.digit]) })
}

fn link_json(StepLink { claim, because, premises }: &StepLink) -> Value {
    let mut link = candidate_json(&claim.candidate);
    link["holds"] = json!(claim.holds);
    link["reason"] = json!(because.name());
    link["premises"] = json!(premises);
    match because {
        Because::Last(Some(unit)) => link["unit"] = json!(unit.name()),
        Because::Step(step) => link["step"] = step_json(step),
        _ => {}
    }
    link
}

fn step_json(step: &Step) -> Value {
    let mut object = json!({
        "technique": step.technique.name(),
        "cells": step.cells,
        "placements": step.placement.iter().map(candidate_json).collect::<Value>(),
        "removals": step.removals.iter().map(candidate_json).collect::<Value>(),
        "sentence": step.sentence,
    });
    if !step.branches.is_empty() {
        let branch = |links: &Vec<StepLink>| links.iter().map(link_json).collect::<Value>();
        object["branches"] = step.branches.iter().map(branch).collect();
    }
    object
}

/// The technique as players write it.
fn title(technique: Technique) -> String {
    let name = technique.name();
    match name.strip_suffix("_wing") {
        Some(letters) => format!("{}-wing", letters.to_uppercase()),
        None if technique == Technique::Grave => name.to_uppercase(),
        None => name[..1].to_uppercase() + &name[1..].replace('_', " "),
    }
}

impl Record for ExplainReport<'_> {
    type Choices = ();

    fn choices(&self) {}

    fn columns((): (), columns: &mut impl Columns<Self>) {
        source_columns(columns);
        columns.word("outcome", |row| row.explanation.verdict.name());
        columns.word("difficulty", |row| row.explanation.difficulty.map_or("", |it| it.name()));
        columns.word("ending", |row| row.explanation.ending.map_or("", Ending::name));
        columns.board("cells", |row| Cells::Digits(&row.explanation.cells));
        columns.text("detail", |row| &row.explanation.detail);
        columns.add("steps", |row, mut field| {
            let steps = row.explanation.steps.iter();
            if field.is_json {
                field.json(&steps.map(step_json).collect::<Value>());
            } else {
                field.text(&steps.map(|step| step.sentence.as_str()).collect::<Vec<_>>().join(" "));
            }
        });
        columns.numbers("mistakes", |row| &row.explanation.mistakes);
        columns.is_recent("mistakes");
        rule_columns(columns);
    }
}

impl Report for ExplainReport<'_> {
    fn subject(&self) -> &Subject<'_> {
        self.subject
    }

    fn board(&self) -> Cells<'_> {
        if self.is_of_game { Cells::Symbols(self.subject.answer) } else { self.subject.cells() }
    }

    fn verdict(&self, out: &mut Vec<u8>) {
        let Explanation { verdict, difficulty, steps, .. } = self.explanation;
        out.extend_from_slice(verdict.name().as_bytes());
        if let Some(difficulty) = difficulty {
            out.extend(format!(" difficulty={} steps={}", difficulty.name(), steps.len()).bytes());
        }
    }

    /// The detail of a board that is explained comes after its steps.
    fn detail(&self) -> &str {
        if self.explanation.difficulty.is_none() { &self.explanation.detail } else { "" }
    }

    fn is_wrong(&self, cell: usize) -> bool {
        self.explanation.mistakes.contains(&(cell as u32))
    }

    fn postscript(&self, out: &mut Vec<u8>) {
        for (step, number) in self.explanation.steps.iter().zip(1..) {
            let sentence = printable(&step.sentence);
            out.extend(format!("{number:>4}. {}: {sentence}\n", title(step.technique)).bytes());
        }
        if self.explanation.difficulty.is_some() {
            out.extend(format!("{}\n", printable(&self.explanation.detail)).bytes());
        }
    }
}
