//! One page to print: the puzzles several to a sheet, and their solutions at the back.

mod board;

use std::borrow::Cow;

use super::{
    escape::printable,
    report::{Report, Subject},
};
use crate::files::Cells;

pub(super) const HEAD: &str = concat!(
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Sudoku</title>\n<style>\n",
    include_str!("../drawing/rules.css"),
    include_str!("page.css"),
    "</style>\n<section class=\"puzzles\">\n",
);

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
pub(super) struct Book {
    solutions: Vec<u8>,
}

impl Book {
    /// Some 15,000 solutions of 9x9, which is more than a browser can print.
    const MOST_BYTES: usize = 64 << 20;

    /// Appends a puzzle and keeps its solution, unless there is no room for that.
    pub fn write(
        &mut self,
        report: &impl Report,
        carry: &[String],
        out: &mut Vec<u8>,
    ) -> Result<(), &'static str> {
        if self.solutions.len() >= Self::MOST_BYTES {
            return Err("the page is full: its solutions take 64 MiB");
        }
        let (subject, solution) = (report.subject(), report.solution());
        if subject.shape.is_some_and(|shape| shape.cells() == solution.len()) {
            figure(subject, "", &board::draw(subject, solution, &[]).svg, &[], &mut self.solutions);
        }

        let carried = carry.iter().zip(subject.carried).filter(|(_, value)| !value.is_empty());
        let mut caption = vec![subject.id.to_owned()];
        caption.extend(report.caption());
        caption.extend(carried.map(|(name, value)| format!("{name}: {value}")));
        caption.retain(|part| !part.is_empty());
        let sets = if report.candidates().is_empty() { subject.marks } else { report.candidates() };
        let picture = board::draw(subject, Cells::NONE, sets);
        figure(subject, &caption.join(" · "), &picture.svg, &picture.legend, out);
        Ok(())
    }

    /// Appends what follows the last puzzle.
    pub fn close(&mut self, out: &mut Vec<u8>) {
        out.extend_from_slice(b"</section>\n");
        if !self.solutions.is_empty() {
            out.extend_from_slice(b"<section class=\"solutions\">\n<h2>Solutions</h2>\n");
            out.append(&mut self.solutions);
            out.extend_from_slice(b"</section>\n");
        }
        out.extend_from_slice(b"</html>\n");
    }
}
