//! Writes results as text, drawn grids, JSON Lines, CSV or a page to print.
//!
//! ```text
//! solved, validated, explained, copied, generated ─ Report ─ Sink ─ text, grid, columns, html
//! ```
//!
//! Each command has a [`Report`], which declares its columns once and says what people are shown.
//! Each format can write any report.

mod columns;
mod copied;
mod drawing;
mod escape;
mod explained;
mod generated;
mod grid;
mod html;
mod report;
mod sink;
mod solved;
#[cfg(test)]
mod tests;
mod text;
mod validated;

pub(crate) use columns::Header;
pub(crate) use copied::{Copied, Copying, Likeness};
pub(crate) use drawing::Drawing;
pub(crate) use escape::printable;
pub(crate) use explained::ExplainReport;
pub(crate) use generated::{Generated, Generating};
pub(crate) use html::Edition;
pub(crate) use report::{Report, Subject};
pub(crate) use sink::{Format, Sink};
pub(crate) use solved::{Asked, SolveReport};
pub(crate) use validated::ValidateReport;
