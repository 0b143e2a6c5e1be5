//! CSV and TSV with a board in one column, under a header or with the column given by number.

use serde_json::{Map, Value};

use crate::{
    board::BoardError,
    files::{read::parser::*, variant::Variant},
};

/// The latest table. It goes on after any other text in its midst.
#[derive(Default)]
pub(super) struct Table {
    /// None before the first table.
    delimiter: Option<u8>,
    /// Empty if the table has no header.
    headings: Vec<String>,
    id: Option<usize>,
    carried: Vec<usize>,
    /// The columns that state regions, rules or boxes.
    rules: Vec<usize>,
    /// These two are known once the user or a row has shown them.
    puzzle: Option<usize>,
    answer: Option<usize>,
}

impl Table {
    pub fn read(&mut self, line: &str, input: &mut Input<'_>) -> Result<bool> {
        let (options, start, count) = (input.options, input.text.number, input.count());
        let (delimiter, fields) = records::glance(line);
        let is_number = |column: &String| column.parse::<usize>().is_ok();
        let has_names = fields.iter().filter(|field| !field.is_empty()).count() > 1
            && !b" :".contains(&delimiter)
            && fields.iter().any(|field| Name::of(field).role != Role::Other);
        let is_header = match options.column.as_ref().filter(|column| !is_number(column)) {
            Some(column) => fields.iter().any(|field| field.eq_ignore_ascii_case(column)),
            None => has_names || options.layout == Some(Layout::Table) && self.delimiter.is_none(),
        };
        let mut named = options.carry.iter().chain(&options.column).chain(&options.answer_column);
        let is_numbered = named.clone().any(is_number) && named.all(is_number);
        let is_row = self.delimiter == Some(delimiter) && fields.len() == self.headings.len();
        if is_header && !fields.iter().any(|f| is_boardlike(f)) && input.text.line(0).is_some() {
            *self = Self::under(start, fields, delimiter, options)?;
            input.text.skip(1);
        } else if is_numbered && self.delimiter.is_none() && has_board(line, &fields) {
            *self = Self::under(start, Vec::new(), delimiter, options)?;
        } else if !is_row && (self.delimiter.is_none() || !is_numbered && options.column.is_none())
        {
            return Ok(false);
        }
        let mut records = Records::new(&mut input.text, self.delimiter.unwrap_or(delimiter));
        let mut last = start;
        while let Some(line) = records.look()? {
            if let Some(plain) = self.plain(&records, options.answers) {
                input.out.borrow_mut().push_plain(line, plain, records.carried(&self.carried))?;
            } else if self.ends_at(&mut records) {
                break;
            } else if let Some(mut draft) = self.parse(line, &records, options)? {
                draft.add_rules(&self.rule_members(&records));
                input.out.borrow_mut().push(draft)?;
            }
            records.take();
            last = line;
        }
        if input.text.number > start {
            input.follows_record = input.count() > count && input.text.number == last + 1;
            input.caption = (input.count() == count).then_some(Caption::Other);
        }
        Ok(input.text.number > start)
    }

    fn under(line: u64, headings: Vec<String>, delimiter: u8, options: &Options) -> Result<Self> {
        Ok(Self {
            delimiter: Some(delimiter),
            id: fields::id(headings.iter().map(|heading| Name::of(heading))),
            rules: (0..headings.len()).filter(|&at| Variant::is_key(&headings[at])).collect(),
            carried: records::positions(line, &headings, &options.carry)?,
            puzzle: records::positions(line, &headings, &options.column)?.pop(),
            answer: records::positions(line, &headings, &options.answer_column)?.pop(),
            headings,
        })
    }

    #[inline]
    fn is_aligned(&self, records: &Records<'_, '_>) -> bool {
        self.headings.is_empty() || records.fields.len() == self.headings.len()
    }

    /// The boards of a row that has them where the others did, and needs no closer look.
    #[inline]
    fn plain<'r>(&self, records: &'r Records<'_, '_>, answers: bool) -> Option<Plain<'r>> {
        let puzzle = records.field(self.puzzle.filter(|_| self.rules.is_empty())?);
        let answer = self.answer.map(|column| records.field(column));
        let is_known = |column| [self.puzzle, self.answer, self.id].contains(&Some(column));
        let is_short = |(at, field): (usize, &[u8])| field.len() < puzzle.len() || is_known(at);
        let is_answered = match answers {
            true => {
                answer.is_none_or(|answer| answer.len() == puzzle.len() && cells::is_plain(answer))
                    && records.fields.iter().enumerate().all(is_short)
            }
            false => answer.is_none_or(|answer| answer.len() <= puzzle.len()),
        };
        let id = self.id.map_or(&[][..], |column| records.field(column));
        (is_answered && self.is_aligned(records) && cells::is_plain(puzzle) && !is_padded(puzzle))
            .then_some(Plain { id, puzzle, answer: answer.filter(|_| answers) })
    }

    /// The row's regions, rules and boxes, as a JSON record would have them.
    fn rule_members(&self, row: &Records<'_, '_>) -> Map<String, Value> {
        let member = |&column: &usize| {
            let text = row.string(column);
            // A long number is a symbol for each cell.
            let is_json = text.starts_with(['[', '{']) || text.len() < 6;
            let value = is_json.then(|| serde_json::from_str(&text.to_lowercase()).ok()).flatten();
            (self.headings[column].clone(), value.unwrap_or(Value::String(text)))
        };
        self.rules.iter().map(member).collect()
    }

    /// Whether the record is the header of another table, or no row at all.
    fn ends_at(&self, records: &mut Records<'_, '_>) -> bool {
        let (fields, line) = (records.strings(), records.first_line());
        let exact = fields.iter().filter(|field| Name::of(field).exact).count();
        let is_named = self.headings.iter().any(|heading| Name::of(heading).is(Role::Puzzle));
        let is_aligned = fields.len() == self.headings.len();
        let is_other = exact > 1
            || fields == self.headings
            || self.puzzle.is_none() && !(is_aligned && is_named)
            || !is_aligned && !(2..=MAX_WIDTH).contains(&fields.len());
        line.starts_with("{\"")
            || !is_aligned
                && (line.starts_with(['{', '[', '<', ':']) || Row::parse(0, &line).is_some())
            || is_other && !has_board(&line, if fields.len() > 1 { &fields } else { &[] })
    }

    /// The board in a record, or nothing for a row of units or of totals.
    fn parse(&mut self, line: u64, row: &Records, options: &Options) -> Result<Option<Draft>> {
        let keys = self.headings.iter().map(|heading| &heading[..]).chain(std::iter::repeat(""));
        let field = |(key, text)| match Variant::is_key(key) {
            true => Field::new(key, Cells::default()),
            false => Field::new(key, row::flatten(text)),
        };
        let fields: Vec<_> = keys.zip(&row.fields).map(field).collect();
        let cells = |column: usize| fields.get(column).map(|f| f.cells.clone()).unwrap_or_default();
        if row.is_decoration() && !fields.iter().any(|field| field.cells.is_open()) {
            return Ok(None);
        }
        let is_aligned = self.is_aligned(row);
        if self
            .puzzle
            .map_or(fields.len() > 1 || is_aligned, |at| is_aligned && cells(at).is_boardlike())
            && let Some((puzzle, answer)) = fields::pick(line, &fields, self.puzzle, options)?
        {
            if let (Some(a), Some(b)) = (self.answer, answer)
                && a != b
                && a < fields.len()
                && options.answers
            {
                return Err(fields::either(line, "answer", [a, b], &fields));
            }
            (self.puzzle, self.answer) = (Some(puzzle), self.answer.or(answer));
        }
        let named = fields.iter().position(|field| field.name.is(Role::Puzzle));
        let column = self.puzzle.or(named).unwrap_or(0);
        let (puzzle, answer, text) = (cells(column), self.answer.map(cells), row.string(column));
        // With a field too many or too few, another field may have moved into the column.
        if !is_aligned && !puzzle.is_open() && options.column.is_none() {
            let text = row.strings().join(",");
            let words: Vec<_> =
                row::tokens(&text).map(|w| Field::new("", Cells::of_chars(w))).collect();
            if let Some((puzzle, beside)) = fields::pick(line, &words, None, options)? {
                let answer =
                    beside.map(|at| words[at].cells.clone()).or(answer.map(|_| <_>::default()));
                let id = if puzzle == 1 { words[0].cells.text() } else { String::new() };
                return Ok(Some(Draft {
                    id,
                    answer,
                    ..Draft::new(line, words[puzzle].cells.clone())
                }));
            }
        }
        let is_rounded = fields::is_rounded(&text)
            || is_padded(text.as_bytes()) && answer.as_ref().is_some_and(|a| is_padded(&a.codes));
        // A board that has lost its leading zeros can have the size of a smaller one.
        let longer = answer.as_ref().filter(|a| a.len() > puzzle.len() && a.is_full());
        let why = match longer.and_then(|answer| Shape::for_cells(answer.len())) {
            _ if puzzle.is_empty() => Some(format!("column {} has no board", column + 1)),
            Some(shape) => Some(BoardError::CellCount { cells: puzzle.len(), shape }.to_string()),
            None => None,
        };
        let fault = is_rounded.then_some(Fault::Rounded(text)).or(why.map(Fault::Other));
        let id = self.id.map(|column| row.string(column)).unwrap_or_default();
        let carried = row.carried(&self.carried);
        Ok(Some(Draft { id, carried, answer, fault, ..Draft::new(line, puzzle) }))
    }
}

fn is_boardlike(text: &str) -> bool {
    text.len() >= 12 && row::flatten(text.as_bytes()).is_boardlike()
}

fn has_board(line: &str, fields: &[String]) -> bool {
    row::tokens(line).chain(fields.iter().map(|field| &field[..])).any(is_boardlike)
}

/// A spreadsheet keeps 15 digits of a number, and may write the rest as zeros.
#[inline]
fn is_padded(text: &[u8]) -> bool {
    !text.starts_with(b"0") && text.ends_with(&[b'0'; 60])
}
