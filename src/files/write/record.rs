//! One result as a JSON object or a CSV row, so that both have the same fields.

use serde_json::{Value, json};

use super::{Conflict, is_unprintable, named_count, number, printable};
use crate::{board::Rules, files::variant::Rule};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Json,
    Csv,
    /// The names of the fields, as a CSV row.
    Header,
}

pub(crate) struct Record<'a> {
    syntax: Syntax,
    out: &'a mut Vec<u8>,
}

// Inlining turns each name into a fixed-size copy, and removes the tests of the syntax.
impl<'a> Record<'a> {
    #[inline(always)]
    pub(super) fn new(syntax: Syntax, out: &'a mut Vec<u8>) -> Self {
        if syntax == Syntax::Json {
            out.push(b'{');
        }
        Self { syntax, out }
    }

    #[inline(always)]
    fn field(&mut self, name: &str, value: impl FnOnce(Syntax, &mut Vec<u8>)) {
        match self.syntax {
            Syntax::Header => self.out.extend_from_slice(name.as_bytes()),
            Syntax::Csv => value(Syntax::Csv, self.out),
            Syntax::Json => {
                self.out.push(b'"');
                self.out.extend_from_slice(name.as_bytes());
                self.out.extend_from_slice(b"\":");
                value(Syntax::Json, self.out);
            }
        }
        self.out.push(b',');
    }

    #[inline(always)]
    pub(super) fn number(&mut self, name: &str, value: u64) {
        self.field(name, |_, out| number(value, out));
    }

    /// A number that is written out already, or none.
    pub(super) fn decimal(&mut self, name: &str, value: Option<&str>) {
        self.field(name, |syntax, out| {
            out.extend(value.unwrap_or(if syntax == Syntax::Json { "null" } else { "" }).bytes());
        });
    }

    #[inline(always)]
    pub(super) fn flag(&mut self, name: &str, value: bool) {
        self.field(name, |_, out| out.extend_from_slice(if value { b"true" } else { b"false" }));
    }

    /// A string that needs no escapes: a board, or the name of an enum value.
    #[inline(always)]
    pub(super) fn word(&mut self, name: &str, value: &[u8]) {
        self.field(name, |syntax, out| plain(syntax, value, out));
    }

    /// A string from a file or a daemon, which must stay text wherever it is opened.
    #[inline(always)]
    pub(super) fn text(&mut self, name: &str, value: &str) {
        self.field(name, |syntax, out| match syntax {
            _ if is_plain(value) => plain(syntax, value.as_bytes(), out),
            Syntax::Json => json_string(value, out),
            _ => csv_field(value, out),
        });
    }

    /// A column of the input, whose name is a user's text as much as its value is.
    pub(super) fn carried(&mut self, name: &str, value: &str) {
        match self.syntax {
            Syntax::Header => csv_field(name, self.out),
            Syntax::Csv => csv_field(value, self.out),
            Syntax::Json => {
                json_string(name, self.out);
                self.out.push(b':');
                json_string(value, self.out);
            }
        }
        self.out.push(b',');
    }

    pub(super) fn is_json(&self) -> bool {
        self.syntax == Syntax::Json
    }

    /// A list or a map, which CSV leaves out.
    pub(super) fn nested(&mut self, name: &str, value: &Value) {
        if self.syntax == Syntax::Json {
            self.field(name, |_, out| out.extend(value.to_string().bytes()));
        }
    }

    /// An array in JSON, and the values with spaces between in CSV.
    fn list<T>(&mut self, name: &str, values: &[T], write: impl Fn(Syntax, &T, &mut Vec<u8>)) {
        self.field(name, |syntax, out| {
            let is_json = syntax == Syntax::Json;
            out.extend(is_json.then_some(b'['));
            for (i, value) in values.iter().enumerate() {
                out.extend((i > 0).then_some(if is_json { b',' } else { b' ' }));
                write(syntax, value, out);
            }
            out.extend(is_json.then_some(b']'));
        });
    }

    pub(super) fn numbers(&mut self, name: &str, values: &[u32]) {
        self.list(name, values, |_, &value, out| number(value.into(), out));
    }

    pub(super) fn words(&mut self, name: &str, values: &[String]) {
        self.list(name, values, |syntax, value, out| plain(syntax, value.as_bytes(), out));
    }

    /// Counts by name: an object in JSON, and `name=count` with spaces between in CSV.
    pub(super) fn counts(&mut self, name: &str, counts: &[(&str, u32)]) {
        self.field(name, |syntax, out| {
            out.extend((syntax == Syntax::Json).then_some(b'{'));
            for (i, &(name, count)) in counts.iter().enumerate() {
                if syntax == Syntax::Json {
                    out.extend((i > 0).then_some(b','));
                    plain(syntax, name.as_bytes(), out);
                    out.push(b':');
                    number(count.into(), out);
                } else {
                    out.extend((i > 0).then_some(b' '));
                    named_count(name, count, out);
                }
            }
            out.extend((syntax == Syntax::Json).then_some(b'}'));
        });
    }

    /// The conflicts, if there are any.
    #[inline(always)]
    pub(super) fn conflicts(&mut self, conflicts: &[Conflict<'_>]) {
        let object = |&Conflict { unit, unit_index, symbol, cells }| json!({ "unit": unit, "unit_index": unit_index, "symbol": symbol, "cells": cells });
        if !conflicts.is_empty() {
            self.nested("conflicts", &conflicts.iter().map(object).collect());
        }
    }

    /// The positions of the broken rules, if there are any.
    #[inline(always)]
    pub(super) fn broken_rules(&mut self, positions: &[u32]) {
        if !positions.is_empty() {
            self.nested("broken_rules", &positions.into());
        }
    }

    /// A board's regions or boxes and its rules, if it has any, as the reader takes them.
    #[inline(always)]
    pub(super) fn rules(&mut self, rules: Option<&Rules>) {
        let Some(rules) = rules.filter(|_| self.syntax == Syntax::Json) else { return };
        if rules.shape().has_boxes() {
            self.number("box_rows", rules.shape().box_rows() as u64);
            self.number("box_cols", rules.shape().box_cols() as u64);
        } else {
            self.field("regions", |_, out| json(rules.regions(), out));
        }
        self.field("rules", |_, out| json(Rule::list(rules), out));
    }

    #[inline(always)]
    pub(super) fn end(self) {
        self.out.pop();
        if self.syntax == Syntax::Json {
            self.out.push(b'}');
        }
        self.out.push(b'\n');
    }
}

/// Whether `text` can stand as it is in either syntax, as most paths and ids can.
#[inline]
fn is_plain(text: &str) -> bool {
    const PLAIN: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], b' ');
        while byte <= b'~' {
            table[byte as usize] = !matches!(byte, b'"' | b'\\' | b',' | b';');
            byte += 1;
        }
        table
    };
    // A lone dash names standard input, and is no formula.
    (text == "-" || !text.starts_with([' ', '=', '+', '-', '@']))
        && text.bytes().all(|byte| PLAIN[usize::from(byte)])
}

#[inline(always)]
fn plain(syntax: Syntax, value: &[u8], out: &mut Vec<u8>) {
    let quote: &[u8] = if syntax == Syntax::Json { b"\"" } else { b"" };
    out.extend_from_slice(quote);
    out.extend_from_slice(value);
    out.extend_from_slice(quote);
}

fn json(value: impl serde::Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(out, &value).unwrap_or_default();
}

fn json_string(text: &str, out: &mut Vec<u8>) {
    if !text.contains(is_unprintable) {
        return serde_json::to_writer(out, text).unwrap_or_default();
    }
    // JSON lets some controls stand as they are, and a terminal would act on them.
    for c in Value::from(text).to_string().chars() {
        match c {
            _ if is_unprintable(c) => out.extend(format!("\\u{:04x}", u32::from(c)).bytes()),
            _ => out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
}

fn csv_field(text: &str, out: &mut Vec<u8>) {
    let text = printable(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    // Some spreadsheets split at semicolons, which would start a new field.
    let quote: &[u8] = if text.contains([',', '"', ';']) { b"\"" } else { b"" };
    out.extend_from_slice(quote);
    if is_formula {
        out.push(b'\'');
    }
    for byte in text.bytes() {
        if byte == b'"' {
            out.push(b'"');
        }
        out.push(byte);
    }
    out.extend_from_slice(quote);
}
