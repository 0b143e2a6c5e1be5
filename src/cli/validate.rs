//! `sudokud validate`: checks boards, and judges the answers of files that have them.

use super::{
    connect::Servers,
    job::{Answers, Batch, Files, Group, Item, Job, Outcome, Output, Pairs, Stop},
};
use crate::{
    client::Validate,
    files::write::{Subject, ValidateReport},
    proto::{ValidateBatchRequest, ValidateRequest},
    puzzle::{Faults, Grade, Judged, Verdict},
};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,

    /// Solve each puzzle, and list the cells where its answer differs from the one solution
    #[arg(long)]
    mistakes: bool,

    #[command(flatten)]
    answers: Answers,

    #[command(flatten)]
    servers: Servers,
}

impl Outcome for Grade {
    const GOOD: &[Self] = &[Self::Valid];

    fn name(self) -> &'static str {
        self.name()
    }
}

pub(super) struct Validating {
    args: Args,
    marks: Marks,
    resent: String,
}

impl Validating {
    pub fn new(args: Args) -> Self {
        Self { args, marks: Marks::default(), resent: String::new() }
    }

    #[inline]
    fn write(
        &mut self,
        item: &Item<'_>,
        judged: Judged<'_>,
        output: &mut Output<Grade>,
    ) -> Result<(), Stop> {
        let (subject, lists_mistakes) = (&item.subject, self.args.mistakes);
        let is_graded = item.kind.is_some_and(|kind| kind.has_answer || kind.lacks_answer);
        if lists_mistakes {
            self.marks.add(subject, &judged, is_graded);
        }
        let grade = match judged.grade(is_graded) {
            // A file's answers are meant to be finished.
            Grade::OnTrack => Grade::Wrong,
            grade => grade,
        };
        let wrongs =
            if grade == Grade::Wrong { Some(describe(subject, judged.faults)) } else { None };
        let detail = wrongs.as_ref().unwrap_or(&judged.faults.detail);
        output.write(grade, &ValidateReport { lists_mistakes, subject, judged, grade, detail })
    }
}

impl Job for Validating {
    type Outcome = Grade;

    fn open(&mut self) -> Result<Output<Grade>, String> {
        Output::open::<ValidateReport<'_>>(&self.args.files, self.args.mistakes)
    }

    async fn work(&mut self, output: &mut Output<Grade>) -> Result<(), Stop> {
        let (connection, find_mistakes) = (self.args.servers.connect()?, self.args.mistakes);
        let reading = output.reading(&self.args.files, Some(&self.args.answers));
        let requests = move |batch: &Batch| {
            batch.groups().iter().map(|&group| request(batch, group, find_mistakes)).collect()
        };
        let mut pairs = Pairs::start(reading, &connection.client, Validate, requests)?;
        let ended = pairs.each(output, |item, judged, output| match judged {
            Some(judged) => self.write(item, judged, output),
            None => {
                self.write(item, Judged::malformed(&Faults::malformed(item.fault.into())), output)
            }
        });
        let ended = ended.await;
        self.resent = pairs.resent();
        ended
    }

    fn figures(&self) -> Option<String> {
        Some(self.marks.figures() + &self.resent)
    }
}

fn request(batch: &Batch, group: Group, find_mistakes: bool) -> ValidateBatchRequest {
    let require_answer = group.kind.lacks_answer;
    let mut request = ValidateBatchRequest { require_answer, find_mistakes, ..<_>::default() };
    if group.kind.needs_messages {
        let message = |item: Item<'_>| ValidateRequest {
            board: item.message(),
            answer: String::from_utf8_lossy(item.subject.answer).into(),
            ..ValidateRequest::default()
        };
        request.items = batch.items_of(group.kind).map(message).collect();
    } else {
        request.packed = Some(batch.packed(group));
        if group.kind.has_answer {
            request.packed_answers = batch.joined(group, |subject| subject.answer).into();
        }
    }
    request
}

/// Everything that is wrong with an answer.
fn describe(subject: &Subject<'_>, found: &Faults) -> String {
    let side = subject.puzzle.len().isqrt() as u32;
    let mut faults = Vec::from_iter(Some(found.detail.clone()).filter(|it| !it.is_empty()));
    if let [first, rest @ ..] = &found.changed_clues[..] {
        let (row, column) = (first / side + 1, first % side + 1);
        let more =
            if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
        faults.push(format!("the answer changes the clue at row {row}, column {column}{more}"));
    }
    match subject.answer.iter().filter(|&&cell| cell == b'.').count() {
        0 => {}
        1 => faults.push("the answer leaves 1 cell blank".into()),
        blanks => faults.push(format!("the answer leaves {blanks} cells blank")),
    }
    faults.join("; ")
}

/// How much of a file's answers is right.
#[derive(Default)]
struct Marks {
    boards: u64,
    right_boards: u64,
    has_answers: bool,
    /// The blanks of unique puzzles. Clues would flatter an answer that only copies them.
    cells: u64,
    right_cells: u64,
}

impl Marks {
    fn add(&mut self, subject: &Subject<'_>, judged: &Judged<'_>, is_graded: bool) {
        self.boards += 1;
        self.right_boards += u64::from(judged.valid && is_graded);
        self.has_answers |= is_graded;
        if is_graded && judged.comparison.verdict == Some(Verdict::UNIQUE) {
            let puzzle = subject.puzzle;
            let filled =
                puzzle.iter().zip(subject.answer).filter(|&(&p, &a)| p == b'.' && a != b'.');
            let wrong =
                judged.faults.mistakes.iter().filter(|&&at| puzzle.get(at as usize) == Some(&b'.'));
            self.cells += puzzle.iter().filter(|&&cell| cell == b'.').count() as u64;
            self.right_cells += filled.count().saturating_sub(wrong.count()) as u64;
        }
    }

    fn figures(&self) -> String {
        // Rounding down keeps 100% for answers with no fault.
        let share = |right: u64, all: u64, what: &str| match (right * 1000).checked_div(all) {
            Some(share) if self.has_answers => {
                format!("; {right} of {all} {what} right ({}.{}%)", share / 10, share % 10)
            }
            _ => String::new(),
        };
        share(self.right_boards, self.boards, "boards")
            + &share(self.right_cells, self.cells, "cells")
    }
}
