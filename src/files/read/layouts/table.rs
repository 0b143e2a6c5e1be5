//! CSV and TSV with a board in one column, under a header or with the column given by number.

use serde_json::{Map, Value};

use crate::{
    board::BoardError,
    files::{
        read::{
            extract,
            parser::*,
            records::{self, Header, Record},
        },
        variant::{self, record},
    },
};

/// The latest table. It goes on after any other text in its midst.
#[derive(Default)]
pub(super) struct Table(Option<(Header, BoardColumns)>);

struct BoardColumns {
    /// Those that state regions, rules or boxes.
    rules: Vec<usize>,
    /// These two are known once the user or a row has shown them.
    puzzle: Option<usize>,
    answer: Option<usize>,
    /// A row has had rules in some other column, so every row needs a close look.
    has_variants: bool,
}

/// A record's fields, each with the rest of the draft that it would make.
struct Contents {
    fields: Vec<Field>,
    drafts: Vec<Draft>,
}

impl Contents {
    fn of(row: &Record<'_>, options: &Options) -> Self {
        let keys = row.header.names.iter().map(String::as_str).chain(std::iter::repeat(""));
        let (mut fields, mut drafts) = (Vec::new(), Vec::new());
        for (key, text) in keys.zip(&row.fields) {
            let text = if record::is_key(key) { "".into() } else { String::from_utf8_lossy(text) };
            let (mut draft, boards) = Draft::of_text(row.line, &text, options);
            fields.push(Field { boards, ..Field::new(key, std::mem::take(&mut draft.puzzle)) });
            drafts.push(draft);
        }
        if options.extracts() {
            extract::settle(&mut fields, options);
        }
        Self { fields, drafts }
    }
}

impl Table {
    pub fn read(&mut self, line: &str, input: &mut Input<'_>) -> Result<bool> {
        let (options, start) = (input.options, input.text.number);
        let (delimiter, fields) = records::glance(line);
        let is_number = |column: &String| column.parse::<usize>().is_ok();
        let has_names = fields.iter().filter(|field| !field.is_empty()).count() > 1
            && !b" :".contains(&delimiter)
            && fields.iter().any(|field| is_heading(field, options));
        let is_header = match options.column.as_ref().filter(|column| !is_number(column)) {
            Some(column) => fields.iter().any(|field| field.eq_ignore_ascii_case(column)),
            None => has_names || options.layout == Some(Layout::Table) && self.0.is_none(),
        };
        let mut named = options.carry.iter().chain(&options.column).chain(&options.answer_column);
        let is_numbered = named.clone().any(is_number) && named.all(is_number);
        let is_row =
            |header: &Header| header.delimiter == delimiter && header.names.len() == fields.len();
        let goes_on = is_numbered || options.column.is_some();
        if is_header && !fields.iter().any(|field| is_boardlike(field)) {
            self.0 = Some(under(Header::new(delimiter, fields, input)?, input)?);
            input.text.skip(1);
            input.above = Above::Caption;
        } else if is_numbered && self.0.is_none() && has_board(line, &fields) {
            self.0 = Some(under(Header::new(delimiter, Vec::new(), input)?, input)?);
        } else if !goes_on && !self.0.as_ref().is_some_and(|(header, _)| is_row(header)) {
            return Ok(false);
        }
        if let Some((header, columns)) = &mut self.0 {
            header.read(input, |row, input| columns.take(row, input))?;
        }
        Ok(input.text.number > start)
    }
}

fn under(header: Header, input: &Input<'_>) -> Result<(Header, BoardColumns)> {
    let rules = (0..header.names.len()).filter(|&at| record::is_key(&header.names[at])).collect();
    let puzzle = header.columns(input.options.column.as_slice(), input)?.pop();
    let answer = header.columns(input.options.answer_column.as_slice(), input)?.pop();
    Ok((header, BoardColumns { rules, puzzle, answer, has_variants: false }))
}

impl BoardColumns {
    /// Reads a record, unless the table has ended.
    #[inline]
    fn take(&mut self, row: &Record<'_>, input: &mut Input<'_>) -> Result<bool> {
        if let Some((puzzle, answer)) = self.usual(row, input.options.answers)
            && row.push_plain(puzzle, answer, input)?
        {
            return Ok(true);
        }
        input.pace()?;
        if self.ends_at(row, &input.text.string(0).unwrap_or_default(), input.options) {
            return Ok(false);
        }
        let draft = self.parse(row, input.options)?;
        draft.map_or(Ok(true), |draft| input.push(draft.with_rules(&self.rule_members(row))))
    }

    /// The fields where the other rows had their boards, unless the row needs a closer look.
    #[inline]
    fn usual<'r>(&self, row: &'r Record, answers: bool) -> Option<(&'r [u8], Option<&'r [u8]>)> {
        let puzzle =
            row.field(self.puzzle.filter(|_| self.rules.is_empty() && !self.has_variants)?);
        let answer = self.answer.map(|column| row.field(column));
        let is_known = |column| [self.puzzle, self.answer, row.header.id].contains(&Some(column));
        let is_short = |(at, field): (usize, &[u8])| field.len() < puzzle.len() || is_known(at);
        let is_usual = match answers {
            true => row.fields.iter().enumerate().all(is_short),
            false => answer.is_none_or(|answer| answer.len() <= puzzle.len()),
        };
        (is_usual && !is_padded(puzzle)).then_some((puzzle, answer.filter(|_| answers)))
    }

    /// The row's regions, rules and boxes, as a JSON record would have them.
    fn rule_members(&self, row: &Record<'_>) -> Map<String, Value> {
        let member = |&column: &usize| {
            let text = row.string(column);
            // A long number is a symbol for each cell.
            let is_json = text.starts_with(['[', '{']) || text.len() <= "false".len();
            let value = is_json.then(|| serde_json::from_str(&text.to_lowercase()).ok()).flatten();
            (row.header.names[column].clone(), value.unwrap_or(Value::String(text)))
        };
        self.rules.iter().map(member).collect()
    }

    /// Whether the record is the header of another table, or no row at all.
    fn ends_at(&self, row: &Record<'_>, line: &str, options: &Options) -> bool {
        let (fields, names) = (row.strings(), &row.header.names);
        if fields.len() == names.len() && options.extracts() {
            return fields == *names;
        }
        let exact = fields.iter().filter(|field| Name::of(field).exact).count();
        let is_named = names.iter().any(|name| Name::of(name).is(Role::Puzzle));
        let is_aligned = fields.len() == names.len();
        let is_other = exact > 1
            || fields == *names
            || self.puzzle.is_none() && !(is_aligned && is_named)
            || !is_aligned && !(2..=MAX_WIDTH).contains(&fields.len());
        line.starts_with("{\"")
            || !is_aligned
                && (line.starts_with(['{', '[', '<', ':']) || Row::parse(0, line).is_some())
            || is_other
                && !has_board(line, if fields.len() > 1 { &fields } else { &[] })
                && !(is_aligned
                    && fields.iter().any(|it| variant::read(it, options.longest()).is_some()))
    }

    /// The board in a record, or nothing for a row of units or of totals.
    fn parse(&mut self, row: &Record<'_>, options: &Options) -> Result<Option<Draft>> {
        let (line, is_aligned) = (row.line, row.is_aligned());
        let Contents { mut fields, mut drafts } = Contents::of(row, options);
        let regions = fields::take_regions(&mut fields);
        self.has_variants |= regions.is_some() || drafts.iter().any(|it| it.variant.has_rules());
        let cells = |column: usize| fields.get(column).map(|f| f.cells.clone()).unwrap_or_default();
        if row.is_decoration() && !fields.iter().any(|field| field.cells.is_open()) {
            return Ok(None);
        }
        let may_show = |at: usize| is_aligned && cells(at).is_boardlike();
        if self.puzzle.map_or(fields.len() > 1 || is_aligned, may_show)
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
        let damaged = drafts.iter().position(|draft| draft.fault.is_some());
        let column = self.puzzle.or(named).or(damaged).unwrap_or(0);
        let (puzzle, answer, text) = (cells(column), self.answer.map(cells), row.string(column));
        // With a field too many or too few, another field may have moved into a column.
        let is_rival = |at: usize| !cells(at).is_open() && cells(at).is_boardlike();
        if options.answers && self.answer.is_some_and(|at| row.strays_from(at).any(is_rival)) {
            let why = format!("{}, so it is not clear which is the answer", row.misfit());
            return Ok(Some(Draft { fault: Some(Fault::Other(why)), ..row.draft(puzzle, answer) }));
        }
        let warning = row.has_surplus().then(|| {
            format!(
                "{}: quote any that holds a {:?}",
                row.misfit(),
                char::from(row.header.delimiter)
            )
        });
        if !is_aligned && !puzzle.is_open() && options.column.is_none() {
            let text = row.strings().join(",");
            let words: Vec<_> = row::tokens(&text).map(Field::word).collect();
            if let Some(picked @ (at, _)) = fields::pick(line, &words, None, options)? {
                let draft = Draft::of_fields(line, &words, picked);
                let id = if at == 1 { words[0].cells.text() } else { String::new() };
                let answer = draft.answer.or(answer.map(|_| Cells::default()));
                return Ok(Some(Draft { id, answer, warning, ..draft }));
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
        let own = drafts.get_mut(column).map(std::mem::take).unwrap_or_default();
        let rounded = is_rounded.then(|| Fault::Rounded(text.clone()));
        let mut draft = row.draft(puzzle, answer.or(own.answer));
        if draft.id.is_empty() {
            draft.id = own.id;
        }
        (draft.marks, draft.variant, draft.warning) = (own.marks, own.variant, warning);
        draft.fault = rounded.or(own.fault).or(why.map(Fault::Other));
        draft.blame_prose(&text);
        let unread = fields.iter().zip(&drafts).filter(|(_, other)| other.variant.has_rules());
        draft.variant.unread.extend(unread.map(|(field, _)| field.key.clone()));
        Ok(Some(draft.with_variant(regions.unwrap_or_default())))
    }
}

/// Whether a field names a column. Where sentences are expected, only a bare name does.
fn is_heading(field: &str, options: &Options) -> bool {
    if options.extracts() {
        let field = Field::new(field, Cells::default());
        field.name.exact || field.names_answer()
    } else {
        Name::of(field).role != Role::Other
    }
}

fn is_boardlike(text: &str) -> bool {
    text.len() >= cells::MIN_BOARD && row::flatten(text.as_bytes()).is_boardlike()
}

fn has_board(line: &str, fields: &[String]) -> bool {
    row::tokens(line).chain(fields.iter().map(|field| &field[..])).any(is_boardlike)
}

/// A spreadsheet keeps 15 digits of a number, and may write the rest as zeros. Of a 9x9 board that
/// leaves at least this many, even if it started with a few.
const PADDING: usize = 60;

#[inline]
fn is_padded(text: &[u8]) -> bool {
    !text.starts_with(b"0") && text.ends_with(&[b'0'; PADDING])
}
