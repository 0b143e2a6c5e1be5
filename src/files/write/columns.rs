//! The columns of a command, declared once. Its header, its CSV rows and its JSON objects are each
//! a visit to that declaration.

use serde::Serialize;

use super::escape::{csv_field, is_plain, json_string};
use crate::files::Cells;

/// A row of a command's results.
pub(crate) trait Record: Sized {
    /// What a job chooses that decides its columns.
    type Choices: Copy;

    fn choices(&self) -> Self::Choices;

    /// Declares the columns, in order. Add new ones only at the end.
    fn columns(choices: Self::Choices, columns: &mut impl Columns<Self>);
}

/// Visits the columns of rows of the type `R`.
// Inlining turns each name into a fixed-size copy.
pub(crate) trait Columns<R> {
    /// A column that writes its own field.
    fn add(&mut self, name: &'static str, write: impl FnOnce(&R, Field<'_>));

    /// A member that only JSON has, and only in the rows where it has a value.
    fn nested<T: Serialize>(&mut self, name: &'static str, value: impl FnOnce(&R) -> Option<T>);

    /// Says that the output of an earlier release lacks a column, and may still be carried on.
    fn is_recent(&mut self, _name: &'static str) {}

    #[inline(always)]
    fn number(&mut self, name: &'static str, value: impl FnOnce(&R) -> u64) {
        self.add(name, |row, field| number(value(row), field.out));
    }

    #[inline(always)]
    fn flag(&mut self, name: &'static str, value: impl FnOnce(&R) -> bool) {
        self.add(name, |row, field| {
            field.out.extend_from_slice(if value(row) { b"true" } else { b"false" });
        });
    }

    /// The name of an enum's value.
    #[inline(always)]
    fn word(&mut self, name: &'static str, value: impl FnOnce(&R) -> &'static str) {
        self.add(name, |row, mut field| field.board(Cells::Symbols(value(row).as_bytes())));
    }

    #[inline(always)]
    fn board(&mut self, name: &'static str, value: impl FnOnce(&R) -> Cells<'_>) {
        self.add(name, |row, mut field| field.board(value(row)));
    }

    #[inline(always)]
    fn text(&mut self, name: &'static str, value: impl FnOnce(&R) -> &str) {
        self.add(name, |row, mut field| field.text(value(row)));
    }

    fn numbers<N: itoa::Integer>(&mut self, name: &'static str, values: impl FnOnce(&R) -> &[N]) {
        self.add(name, |row, field| {
            field.list(*b"[]", values(row), |&value, item| {
                item.out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
            });
        });
    }

    /// A score, which is null in JSON and empty in CSV if there is none.
    fn score(&mut self, name: &'static str, value: impl FnOnce(&R) -> Option<f64>) {
        self.add(name, |row, field| match value(row) {
            Some(score) => field.out.extend(format!("{score:.1}").bytes()),
            None if field.is_json => field.out.extend_from_slice(b"null"),
            None => {}
        });
    }
}

/// The place of one value in a JSON object or a CSV row.
pub(crate) struct Field<'a> {
    pub is_json: bool,
    pub out: &'a mut Vec<u8>,
}

impl Field<'_> {
    #[inline(always)]
    pub fn board(&mut self, board: Cells<'_>) {
        self.json_only(b'"');
        board.write(self.out);
        self.json_only(b'"');
    }

    /// A string from a file or a daemon, which must stay text wherever it is opened.
    #[inline(always)]
    pub fn text(&mut self, text: &str) {
        if is_plain(text) {
            self.board(Cells::Symbols(text.as_bytes()));
        } else if self.is_json {
            json_string(text, self.out);
        } else {
            csv_field(text, self.out);
        }
    }

    /// Any value as JSON, which CSV has as text.
    pub fn json(&mut self, value: &impl Serialize) {
        if self.is_json {
            serde_json::to_writer(&mut *self.out, value).unwrap_or_default();
        } else {
            self.text(&serde_json::to_string(value).unwrap_or_default());
        }
    }

    /// Items with commas between and these brackets around in JSON, and with spaces between in CSV.
    pub fn list<T>(
        mut self,
        [open, close]: [u8; 2],
        items: impl IntoIterator<Item = T>,
        write: impl Fn(T, &mut Self),
    ) {
        self.json_only(open);
        for (i, item) in items.into_iter().enumerate() {
            if i > 0 {
                self.out.push(if self.is_json { b',' } else { b' ' });
            }
            write(item, &mut self);
        }
        self.json_only(close);
    }

    #[inline(always)]
    fn json_only(&mut self, byte: u8) {
        if self.is_json {
            self.out.push(byte);
        }
    }
}

#[inline]
pub(super) fn number(value: u64, out: &mut Vec<u8>) {
    match value {
        ..10 => out.push(b'0' + value as u8),
        _ => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
    }
}

/// The names of a job's columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    /// Those of every row.
    own: Vec<&'static str>,
    /// The members that an object may have or lack.
    optional: Vec<&'static str>,
    /// The columns that the table which is carried on lacks.
    left_out: Vec<&'static str>,
    /// The columns of the input that follow the others.
    pub carried: Vec<String>,
}

impl<R> Columns<R> for Header {
    fn add(&mut self, name: &'static str, _: impl FnOnce(&R, Field<'_>)) {
        self.own.push(name);
    }

    fn nested<T: Serialize>(&mut self, name: &'static str, _: impl FnOnce(&R) -> Option<T>) {
        self.optional.push(name);
    }

    fn is_recent(&mut self, name: &'static str) {
        self.optional.push(name);
    }
}

impl Header {
    pub fn of<R: Record>(choices: R::Choices, carried: &[String]) -> Self {
        let mut header = Self { carried: carried.to_vec(), ..Self::default() };
        R::columns(choices, &mut header);
        header
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.own.iter().copied().chain(self.carried.iter().map(String::as_str))
    }

    /// A carried column whose name another has already.
    pub(super) fn clash(&self) -> Option<&String> {
        self.carried.iter().find(|&carried| {
            self.optional.contains(&carried.as_str())
                || self.names().filter(|name| name == carried).count() > 1
        })
    }

    /// Whether a JSON object with these keys has these columns, and no others.
    pub fn fits(&self, keys: &[&str]) -> bool {
        let is_optional = |name| self.optional.contains(&name);
        self.names().all(|name| keys.contains(&name) || is_optional(name))
            && keys.iter().all(|&key| self.names().any(|name| name == key) || is_optional(key))
    }

    /// Whether a table with this first line has these columns. If it lacks only recent ones, the rows
    /// that follow leave them out too.
    pub fn carry_on(&mut self, line: &[u8]) -> bool {
        if line != self.line() {
            self.left_out = self.own.extract_if(.., |name| self.optional.contains(name)).collect();
        }
        line == self.line()
    }

    /// The first line of CSV.
    pub fn line(&self) -> Vec<u8> {
        let mut line = Vec::new();
        let mut field = Field { is_json: false, out: &mut line };
        for name in self.names() {
            field.text(name);
            field.out.push(b',');
        }
        line.pop();
        line.push(b'\n');
        line
    }

    /// Appends a line of JSON or of CSV. Carried values that are missing are empty.
    #[inline]
    pub fn write<R: Record, const JSON: bool>(
        &self,
        record: &R,
        carried: &[String],
        out: &mut Vec<u8>,
    ) {
        Field { is_json: JSON, out }.json_only(b'{');
        R::columns(record.choices(), &mut Row::<R, JSON> { record, left_out: &self.left_out, out });
        for (i, name) in self.carried.iter().enumerate() {
            if JSON {
                json_string(name, out);
                out.push(b':');
            }
            Field { is_json: JSON, out }.text(carried.get(i).map_or("", String::as_str));
            out.push(b',');
        }
        out.pop();
        Field { is_json: JSON, out }.json_only(b'}');
        out.push(b'\n');
    }
}

/// Writes each field of a record, and a comma after it.
struct Row<'a, R, const JSON: bool> {
    record: &'a R,
    left_out: &'a [&'static str],
    out: &'a mut Vec<u8>,
}

impl<R, const JSON: bool> Columns<R> for Row<'_, R, JSON> {
    #[inline(always)]
    fn add(&mut self, name: &'static str, write: impl FnOnce(&R, Field<'_>)) {
        if JSON {
            self.out.push(b'"');
            self.out.extend_from_slice(name.as_bytes());
            self.out.extend_from_slice(b"\":");
        } else if self.left_out.contains(&name) {
            return;
        }
        write(self.record, Field { is_json: JSON, out: self.out });
        self.out.push(b',');
    }

    #[inline(always)]
    fn nested<T: Serialize>(&mut self, name: &'static str, value: impl FnOnce(&R) -> Option<T>) {
        if JSON && let Some(value) = value(self.record) {
            self.add(name, |_, mut field| field.json(&value));
        }
    }
}
