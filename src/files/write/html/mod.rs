//! One page to print: the puzzles several to a sheet, and their solutions at the back.

mod board;
mod markings;
mod pen;

use std::borrow::Cow;

use super::{Report, Subject, printable};

const HEAD: &str = concat!(
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Sudoku</title>\n<style>\n",
    include_str!("page.css"),
    "</style>\n<section class=\"puzzles\">\n",
);

pub(super) fn head(out: &mut Vec<u8>) {
    out.extend_from_slice(HEAD.as_bytes());
}

/// Appends a puzzle, with `remarks` at the end of its caption.
pub(super) fn puzzle(
    subject: &Subject<'_>,
    report: &impl Report,
    remarks: impl Iterator<Item = String>,
    out: &mut Vec<u8>,
) {
    let caption = [subject.id.to_owned()].into_iter().chain(report.caption()).chain(remarks);
    let caption: Vec<_> = caption.filter(|part| !part.is_empty()).collect();
    let sets = if report.candidates().is_empty() { subject.marks } else { report.candidates() };
    let (svg, legend) = board::draw(subject, &[], sets);
    figure(subject, &caption.join(" · "), &svg, &legend, out);
}

fn figure(subject: &Subject<'_>, caption: &str, svg: &str, legend: &[String], out: &mut Vec<u8>) {
    let size = match subject.shape.map_or(0, |shape| shape.side()) {
        ..=10 if !legend.is_empty() => "ruled",
        ..=10 => "small",
        11..=16 => "large",
        _ => "huge",
    };
    let (number, caption) = (u128::from(subject.index) + 1, text(caption));
    let legend: String = legend.iter().map(|line| format!("<p>{}</p>", text(line))).collect();
    let caption = format!("<figcaption><b>{number}</b> {caption}</figcaption>");
    out.extend(format!("<figure class=\"{size}\">{caption}{svg}{legend}</figure>\n").bytes());
}

fn text(text: &str) -> Cow<'_, str> {
    quick_xml::escape::escape(printable(text))
}

/// The solutions, which wait for the last puzzle.
#[derive(Debug, Default)]
pub(crate) struct Book {
    solutions: Vec<u8>,
}

impl Book {
    /// Some 15,000 solutions of 9x9, which is more than a browser can print.
    const MOST_BYTES: usize = 64 << 20;

    /// Keeps a report's solution, unless there is no room for it.
    pub fn keep(
        &mut self,
        subject: &Subject<'_>,
        report: &impl Report,
    ) -> Result<(), &'static str> {
        if self.solutions.len() >= Self::MOST_BYTES {
            return Err("the page is full: its solutions take 64 MiB");
        }
        let solution = report.board(subject);
        if subject.shape.is_some_and(|shape| shape.cells() == solution.len()) {
            figure(subject, "", &board::draw(subject, solution, &[]).0, &[], &mut self.solutions);
        }
        Ok(())
    }

    /// Appends what follows the last puzzle.
    pub fn close(self, out: &mut Vec<u8>) {
        out.extend_from_slice(b"</section>\n");
        if !self.solutions.is_empty() {
            out.extend_from_slice(b"<section class=\"solutions\">\n<h2>Solutions</h2>\n");
            out.extend(self.solutions);
            out.extend_from_slice(b"</section>\n");
        }
        out.extend_from_slice(b"</html>\n");
    }
}
