//! A book to print: the puzzles several to a sheet, and their solutions at the back.

mod board;
mod sheets;

use self::{
    board::Picture,
    sheets::{Figure, Sheets, escaped},
};
use super::{drawing::Drawing, report::Report};
use crate::files::Cells;

/// What a user may choose about a book.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edition {
    pub title: Option<String>,
    /// The puzzles on a sheet, from 1. Without it, their size and rules decide.
    pub per_page: Option<u8>,
}

#[derive(Debug, Default)]
pub(super) struct Book {
    edition: Edition,
    sheets: Sheets,
    /// These wait for the last puzzle.
    solutions: Vec<Figure>,
    solution_bytes: usize,
}

impl Book {
    /// Some 15,000 solutions of 9x9, which is more than a browser can print.
    const MOST_BYTES: usize = 64 << 20;

    pub fn new(edition: Edition) -> Self {
        let mut book = Self { edition, ..Self::default() };
        if let Some(title) = &book.edition.title {
            book.sheets.heading = format!("<h1>{}</h1>", escaped(title));
        }
        book
    }

    /// What goes before the first puzzle.
    pub fn opening(&self) -> String {
        let title = escaped(self.edition.title.as_deref().unwrap_or("Sudoku"));
        let (rules, page) = (Drawing::STYLE, include_str!("page.css"));
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=740\">\n<title>{title}</title>\n\
             <style>\n{rules}\n{page}</style>\n"
        )
    }

    /// Appends a puzzle and keeps its solution, unless there is no room for that.
    pub fn write(
        &mut self,
        report: &impl Report,
        carry: &[String],
        out: &mut Vec<u8>,
    ) -> Result<(), &'static str> {
        if self.solution_bytes >= Self::MOST_BYTES {
            return Err("the page is full: its solutions take 64 MiB");
        }
        let (subject, solution) = (report.subject(), report.solution());
        let number = u128::from(subject.index) + 1;
        let side = subject.shape.map_or(0, |shape| shape.side());
        if subject.shape.is_some_and(|shape| shape.cells() == solution.len()) {
            let picture = Picture { legend: Vec::new(), ..board::draw(subject, solution, &[]) };
            self.solution_bytes += size_of::<Figure>() + picture.svg.capacity();
            let per_sheet = solutions_per_sheet(side);
            self.solutions.push(Figure { number, caption: String::new(), picture, per_sheet });
        }

        let carried = carry.iter().zip(subject.carried).filter(|(_, value)| !value.is_empty());
        let mut caption = vec![subject.id.to_owned()];
        caption.extend(report.caption());
        caption.extend(carried.map(|(name, value)| format!("{name}: {value}")));
        caption.retain(|part| !part.is_empty());
        let sets = if report.candidates().is_empty() { subject.marks } else { report.candidates() };
        let picture = board::draw(subject, Cells::NONE, sets);
        let per_sheet = self.edition.per_page.unwrap_or(puzzles_per_sheet(side, &picture));
        self.sheets.add(&Figure { number, caption: caption.join(" · "), picture, per_sheet }, out);
        Ok(())
    }

    /// Appends what follows the last puzzle.
    pub fn close(&mut self, out: &mut Vec<u8>) {
        self.sheets.finish(out);
        self.sheets.heading += "<h2>Solutions</h2>";
        for solution in self.solutions.drain(..) {
            self.sheets.add(&solution, out);
        }
        self.sheets.finish(out);
        out.extend_from_slice(b"</html>\n");
    }
}

fn puzzles_per_sheet(side: usize, picture: &Picture) -> u8 {
    match side {
        ..=10 if picture.legend.is_empty() => 6,
        ..=10 => 4,
        11..=16 => 2,
        _ => 1,
    }
}

fn solutions_per_sheet(side: usize) -> u8 {
    match side {
        ..=10 => 12,
        11..=16 => 6,
        _ => 2,
    }
}
