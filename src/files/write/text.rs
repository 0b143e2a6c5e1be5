//! One line for each board.

use super::{
    columns::number,
    escape::printable,
    report::{Report, Subject},
};
use crate::{board::symbols::symbol, files::Cells};

#[inline]
pub(super) fn write<R: Report>(report: &R, carry: &[String], out: &mut Vec<u8>) {
    let (subject, board) = (report.subject(), report.board());
    if board.is_empty() {
        out.push(b'-');
    } else if R::IS_PUZZLE && !subject.marks.is_empty() {
        out.extend(subject.pencilmarks());
    } else {
        subject.symbols.write(board, out);
    }
    if !report.answer().is_empty() {
        out.push(b' ');
        subject.symbols.write(report.answer(), out);
    }
    summary(report, carry, out);
    for (cell, &set) in report.candidates().iter().enumerate() {
        out.extend_from_slice(if cell == 0 { b" true_candidates=" } else { b"," });
        subject.symbols.write_set(set, out);
    }
    report.more_boards(|name, board: Cells<'_>| {
        out.extend(format!(" {name}=").bytes());
        subject.symbols.write(board, out);
    });
    if !report.detail().is_empty() {
        out.push(b' ');
        place(subject, out);
        out.push(b' ');
        detail(report, out);
    }
    out.push(b'\n');
    report.postscript(out);
}

/// The verdict, the id and the carried columns, each after a space.
#[inline]
pub(super) fn summary(report: &impl Report, carry: &[String], out: &mut Vec<u8>) {
    out.push(b' ');
    let start = out.len();
    report.verdict(out);
    if out.len() == start {
        out.pop();
    }
    let Subject { id, carried, .. } = report.subject();
    if !id.is_empty() {
        out.extend_from_slice(b" id=");
        out.extend_from_slice(printable(id).as_bytes());
    }
    for (name, value) in carry.iter().zip(*carried).filter(|(_, value)| !value.is_empty()) {
        out.extend(format!(" {}={}", printable(name), printable(value)).bytes());
    }
}

pub(super) fn place(subject: &Subject<'_>, out: &mut Vec<u8>) {
    out.extend_from_slice(printable(subject.file).as_bytes());
    out.push(b':');
    number(subject.line, out);
    out.push(b':');
}

/// The detail, with the symbol that leads a conflict's sentence written as the file has it.
pub(super) fn detail(report: &impl Report, out: &mut Vec<u8>) {
    let mut detail = report.detail();
    if let Some(conflict) = report.conflicts().first()
        && let Some(rest) = detail.strip_prefix(char::from(symbol(conflict.digit)))
        && rest.starts_with(' ')
    {
        report.subject().symbols.write_digit(conflict.digit, out);
        detail = rest;
    }
    out.extend_from_slice(printable(detail).as_bytes());
}
