//! CSV and TSV with one board a row, under a header that names a column for each cell.

use std::{collections::HashSet, ops::Range};

use crate::files::read::parser::*;

/// The latest table. It goes on after any other text in its midst.
#[derive(Default)]
pub(super) struct Wide {
    delimiter: u8,
    headings: Vec<String>,
    id: Option<usize>,
    /// The column of each cell.
    puzzle: Vec<usize>,
    /// The same for the answer, if the file has one.
    answer: Vec<usize>,
}

impl Wide {
    pub fn read(&mut self, line: &str, input: &mut Input<'_>) -> Result<bool> {
        let (start, (delimiter, fields)) = (input.text.number, records::glance(line));
        if fields.len() <= MAX_WIDTH || b" :".contains(&delimiter) {
            return Ok(false);
        }
        if let Some(table) = Self::under(fields) {
            *self = Self { delimiter, ..table };
        }
        if delimiter != self.delimiter {
            return Ok(false);
        }
        let carried = records::positions(start, &self.headings, &input.options.carry)?;
        let mut records = Records::new(&mut input.text, delimiter);
        while let Some(line) = records.look()? {
            let (width, known) = (records.fields.len(), self.headings.len());
            let cells =
                |columns: &[usize]| Cells::of_words(columns.iter().map(|&c| records.field(c)));
            let mut draft = Draft::new(line, cells(&self.puzzle));
            draft.answer =
                (input.options.answers && !self.answer.is_empty()).then(|| cells(&self.answer));
            let answer = draft.answer.as_ref().map(|answer| &answer.codes[..]);
            if let Some(plain) = Plain::alone(&draft.puzzle.codes)
                && width == known
                && plain.puzzle.len() <= 81
                && answer.is_none_or(|a| a.len() == plain.puzzle.len() && cells::is_plain(a))
                && !records.is_decoration()
            {
                let id = self.id.map_or(&[][..], |column| records.field(column));
                let plain = Plain { id, answer, ..plain };
                input.out.borrow_mut().push_plain(line, plain, records.carried(&carried))?;
                input.follows_record = true;
                records.take();
                continue;
            }
            // A header has names, or numbers that no board holds.
            let is_header =
                draft.puzzle.digits().is_none() && Self::under(records.strings()).is_some();
            if line > start && (is_header || width <= MAX_WIDTH) {
                break;
            }
            if width != known && (width != known + 1 || !records.field(known).is_empty()) {
                draft.fault =
                    Some(Fault::Other(format!("{width} fields, but the header has {known}")));
            }
            if !is_header && !records.is_decoration() {
                draft.answer = (!self.answer.is_empty()).then(|| cells(&self.answer));
                draft.id = self.id.map(|column| records.string(column)).unwrap_or_default();
                draft.carried = records.carried(&carried);
                input.out.borrow_mut().push(draft)?;
                input.follows_record = true;
            }
            records.take();
        }
        Ok(input.text.number > start)
    }

    /// The table under `headings`, if a run of them is like `c0 c1`, `r1c1 r1c2` or `0 1`.
    fn under(headings: Vec<String>) -> Option<Self> {
        let is_numbered = |name: &String| name.ends_with(|c: char| c.is_ascii_digit());
        let start = headings.iter().position(is_numbered)?;
        let len = headings[start..].iter().take_while(|name| is_numbered(name)).count();
        let is_size = |cells| Shape::for_cells(cells).is_some();
        let has_answer = len.is_multiple_of(2) && is_size(len / 2) && !is_size(len);
        let middle = start + if has_answer { len / 2 } else { len };

        let names = || headings.iter().map(|heading| Name::of(heading));
        // The cells of a board repeat, and the names of columns do not.
        let distinct = headings[start..middle].iter().collect::<HashSet<_>>().len();
        let is_header = distinct > MAX_WIDTH && distinct == middle - start;
        (is_header && !names().any(|name| name.is(Role::Puzzle))).then(|| Self {
            delimiter: 0,
            id: fields::id(names()).or((start == 1).then_some(0)),
            puzzle: in_order(&headings, start..middle),
            answer: in_order(&headings, middle..start + len),
            headings: headings.clone(),
        })
    }
}

/// The columns by their numbers, if those count the cells. Sorted names run `c0 c1 c10`.
fn in_order(headings: &[String], columns: Range<usize>) -> Vec<usize> {
    let number = |&column: &usize| {
        headings[column].rsplit(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()
    };
    let mut sorted: Vec<_> = columns.clone().collect();
    sorted.sort_by_key(number);
    let counts_from =
        |first: usize| sorted.iter().zip(first..).all(|(at, n)| number(at) == Some(n));
    if counts_from(0) || counts_from(1) { sorted } else { columns.collect() }
}
