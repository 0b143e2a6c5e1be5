//! Classes each line of a file, and hands it to the reader of its layout.

use super::{
    Draft, Error, Layout, MAX_LINE, Options, caption,
    cells::{self, Cells},
    decode::Decoder,
    grid::Grids,
    json::{self, Start},
    line::{self, LineBoards},
    lines::{Lines, Step},
    row::{self, Break, Row},
    source::Wait,
    table::Table,
    wide::{Wide, is_wide},
};

pub(super) fn read<'a>(
    mut lines: Lines<'_>,
    options: &'a Options,
    out: Decoder<'a>,
) -> Result<(), Error> {
    let mut reader = Reader {
        options,
        out,
        draft: Draft::default(),
        boards: LineBoards::default(),
        table: None,
        wide: None,
        unfinished: None,
        grids: Grids::new(options),
        last: Last::Blank,
        has_captions: false,
        has_records: false,
        first_text: None,
    };
    let read = reader.read(&mut lines).and_then(|()| reader.close());
    if read.is_err() {
        // Whole grids before the error still count, but the error is what is reported.
        reader.settle().ok();
    }
    read.and(reader.out.finish())?;
    if reader.out.count() > 0 {
        return Ok(());
    }
    Err(Error::File(match (&options.column, reader.first_text) {
        (Some(column), Some(_)) => format!("no board found in a column named {column:?}"),
        (_, Some((line, text))) => format!("no board found; line {line} starts {text:?}"),
        (_, None) => "no board found: the file is empty, or has only comments".into(),
    }))
}

/// What the line before was.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    Blank,
    Text,
    Board,
    Other,
}

struct Reader<'a> {
    options: &'a Options,
    out: Decoder<'a>,
    /// The memory for plain boards.
    draft: Draft,
    boards: LineBoards,
    table: Option<Table>,
    wide: Option<Wide>,
    /// A record of the table that has a quoted field still open, and its first line.
    unfinished: Option<(u64, String)>,
    grids: Grids,
    last: Last,
    /// The first one-line board had a caption, so others may too.
    has_captions: bool,
    /// There have been lines of JSON.
    has_records: bool,
    first_text: Option<(u64, String)>,
}

impl Reader<'_> {
    fn read(&mut self, lines: &mut Lines<'_>) -> Result<(), Error> {
        loop {
            match lines.advance()? {
                Step::Line if self.read_plain(lines.number(), lines.line())? => {}
                Step::Line => self.read_line(lines)?,
                Step::Overlong if matches!(lines.line().trim_ascii(), [b'[' | b'{', ..]) => {
                    self.close()?;
                    json::read_document(lines, self.options, &mut self.out)?;
                }
                Step::Overlong => {
                    let why = "this line is longer than the limit of 1 MiB";
                    return Err(Error::Line(lines.number(), why.into()));
                }
                Step::Wait(Wait::Long) if lines.ahead().is_empty() => self.settle()?,
                Step::Wait(_) => self.out.flush()?,
                Step::End => return Ok(()),
            }
        }
    }

    /// Reads the commonest lines with no allocation, and says whether this was one.
    #[inline]
    fn read_plain(&mut self, number: u64, line: &[u8]) -> Result<bool, Error> {
        if self.last != Last::Board || self.unfinished.is_some() {
            return Ok(false);
        }
        let is_alone = || line.len() > 16 || self.grids.has_small_lines;
        let found = match &self.table {
            None if cells::is_plain(line) => is_alone().then_some((&line[..0], line)),
            _ if self.options.answers => None,
            Some(table) => table.as_usual(line),
            None => self.boards.as_usual(line),
        };
        let Some((id, puzzle)) = found else { return Ok(false) };
        self.draft.refill(number, id, puzzle);
        self.out.push(&self.draft).map(|()| true)
    }

    fn read_line(&mut self, lines: &mut Lines<'_>) -> Result<(), Error> {
        let number = lines.number();
        let text = String::from_utf8_lossy(lines.line()).into_owned();
        if self.continue_record(&text)? {
            return Ok(());
        }
        let simple = row::simplify(text.as_str().into());
        let trimmed = simple.trim();
        let is_bound = self.table.as_ref().is_some_and(Table::is_bound);
        if self.is_comment(trimmed) {
            self.grids.part(Break::Gap);
            return Ok(());
        }
        if self.table.as_ref().is_some_and(|table| table.is_unfinished(&text)) {
            self.unfinished = Some((number, text));
            return Ok(());
        }
        let list = caption::assigned(trimmed).filter(|_| !is_bound);
        let is_object = json::is_object(trimmed);
        let row =
            (!is_bound && !is_object && self.options.column.is_none() && !row::is_rule(trimmed))
                .then(|| Row::parse(number, list.unwrap_or(&simple)))
                .flatten();
        if row.is_none() && trimmed.chars().all(|c| c.is_whitespace() || ",;\"".contains(c)) {
            self.grids.part(Break::Gap);
            self.last = Last::Blank;
            return Ok(());
        }
        self.first_text.get_or_insert_with(|| (number, trimmed.chars().take(40).collect()));
        if let Some(row) = row {
            return self.read_row(row);
        }
        if !is_bound && (self.grids.is_empty() || is_object) {
            match json::start(list.unwrap_or(trimmed), lines.ahead(), self.has_records) {
                Start::Text => {}
                Start::Document if list.is_some() => {}
                Start::Record => {
                    self.close()?;
                    (self.has_records, self.last) = (true, Last::Other);
                    let record = list.unwrap_or(&text);
                    return json::read_record(number, record, self.options, &mut self.out);
                }
                Start::Document => {
                    self.close()?;
                    self.last = Last::Other;
                    return json::read_document(lines, self.options, &mut self.out);
                }
            }
        }
        if row::is_rule(trimmed) || trimmed.starts_with("```") {
            self.last = Last::Blank;
            return Ok(());
        }
        self.read_record(number, &text)
    }

    fn is_comment(&mut self, text: &str) -> bool {
        let Some(rest) = text.strip_prefix(['#', '%']).or(text.strip_prefix("//")) else {
            return false;
        };
        // An id such as #12 does not make its row a comment.
        let is_row = self.wide.is_some() && is_wide(text)
            || self.table.as_mut().is_some_and(|table| table.has_board(text));
        rest.starts_with(' ') || !is_row
    }

    fn read_row(&mut self, row: Row) -> Result<(), Error> {
        if row.is_vacant() && (self.grids.is_empty() && self.last == Last::Board || self.is_lines())
        {
            return Ok(());
        }
        if !row.is_vacant() {
            self.table = None;
        }
        // A count may head a list of boards, but among them it is a board cut short.
        if self.is_lines() && !row.is_number || row.is_number && self.last == Last::Board {
            return self.push(&Draft::new(row.line, row.cells));
        }
        if self.grids.has_small_lines && self.grids.is_empty() && row.cells.digits().is_some() {
            return self.push(&Draft::new(row.line, row.cells));
        }
        self.last = Last::Other;
        self.with_grids(|grids, drafts| grids.push(row, drafts))?;
        // Once they are known for what they are, 4x4 lines need not wait for more.
        if self.grids.has_small_lines {
            self.grids_if_whole()?;
        }
        Ok(())
    }

    /// Reads a line that is no row: a header, a board among other fields, or a caption.
    fn read_record(&mut self, number: u64, text: &str) -> Result<(), Error> {
        let column = self.options.column.as_deref();
        let simple = row::simplify(text.into());
        let trimmed = simple.trim();
        if trimmed.starts_with('<') && self.table.is_none() {
            let drafts = trimmed.split('<').filter_map(|element| line::in_element(number, element));
            drafts.into_iter().try_for_each(|draft| self.push(&draft))?;
            self.grids.part(Break::Text);
            self.last = Last::Blank;
            return Ok(());
        }
        if column.is_none()
            && let Some(wide) = Wide::from_header(text)
        {
            (self.wide, self.table, self.last) = (Some(wide), None, Last::Other);
            self.grids.part(Break::Text);
            return Ok(());
        }
        if let Some(wide) = self.wide.as_mut().filter(|_| is_wide(text)) {
            let draft = wide.parse(number, text).filter(|_| !caption::is_totals(trimmed));
            return draft.map_or(Ok(()), |draft| self.push(&draft));
        }
        let is_header = |table: &mut Table| !table.is_bound() || table.has_headings(text);
        if self.table.as_mut().is_none_or(is_header)
            && let Some(table) = Table::from_header(text, column)
        {
            (self.table, self.wide) = (Some(table), None);
            self.grids.part(Break::Text);
            self.last = Last::Other;
            return Ok(());
        }
        if let (None, Some(column)) = (&self.table, column) {
            let has_board = !matches!(self.boards.parse(number, &simple), Ok(None));
            self.table = Table::from_row(text, column).filter(|_| has_board);
        }
        let mut draft = match &mut self.table {
            Some(table) => table.parse(number, text)?,
            None => None,
        };
        if draft.is_none() && column.is_none() {
            draft = self.boards.parse(number, &simple)?;
            self.table.take_if(|table| draft.is_some() && !table.is_bound());
        }
        match draft {
            Some(draft) if caption::is_totals(trimmed) && !draft.puzzle.is_open() => Ok(()),
            Some(draft) => self.push(&draft),
            None => self.read_caption(number, trimmed),
        }
    }

    /// Passes over text, unless it stands where a board should.
    fn read_caption(&mut self, number: u64, text: &str) -> Result<(), Error> {
        let cells = Cells::of_chars(text);
        if row::filler(&cells).is_some_and(|filler| {
            // It is a rule, unless this file writes its blanks that way.
            cells.digits().is_none() || !self.draft.puzzle.codes.contains(&filler)
        }) {
            return Ok(());
        }
        let is_cells = cells.numerals() == cells.len();
        let fills_a_board = cells.len() == 81 && !text.contains([' ', ',', ';', ':', '\t']);
        if fills_a_board || is_cells && (self.last == Last::Board || cells.digits().is_some()) {
            return self.push(&Draft::new(number, cells));
        }
        let is_among_boards = self.last == Last::Board && !self.has_captions || self.has_records;
        if is_among_boards && !caption::is_label(text) {
            return self.push(&Draft::damaged(number, cells, "this line has no board".into()));
        }
        self.grids.part(caption::meaning(text));
        self.last = if is_cells || caption::is_heading(text) { Last::Other } else { Last::Text };
        Ok(())
    }

    /// Adds a line to the unfinished record, and says whether it belonged there.
    fn continue_record(&mut self, text: &str) -> Result<bool, Error> {
        let (Some((number, mut record)), Some(table)) = (self.unfinished.take(), &mut self.table)
        else {
            return Ok(false);
        };
        // A stray quote must not swallow the rows after it.
        let is_row = text.matches('"').count().is_multiple_of(2) && table.has_board(text);
        let belongs = !is_row && record.len() + text.len() < MAX_LINE / 16;
        if belongs {
            record = record + "\n" + text;
            if table.is_unfinished(&record) {
                self.unfinished = Some((number, record));
                return Ok(true);
            }
        }
        self.read_record(number, &record).map(|()| belongs)
    }

    fn is_lines(&self) -> bool {
        self.options.layout == Some(Layout::Lines)
    }

    /// Sends on a one-line board, after any grids before it.
    fn push(&mut self, draft: &Draft) -> Result<(), Error> {
        self.with_grids(Grids::close)?;
        self.has_captions |= self.out.count() == 0 && self.last == Last::Text;
        self.last = Last::Board;
        self.draft.puzzle.codes.clone_from(&draft.puzzle.codes);
        self.out.push(draft)
    }

    fn with_grids(
        &mut self,
        step: impl FnOnce(&mut Grids, &mut Vec<Draft>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut drafts = Vec::new();
        let stepped = step(&mut self.grids, &mut drafts);
        drafts.iter().try_for_each(|draft| self.out.push(draft))?;
        stepped
    }

    fn grids_if_whole(&mut self) -> Result<(), Error> {
        self.with_grids(|grids, drafts| {
            grids.close_if_whole(drafts);
            Ok(())
        })
    }

    /// Answers what can be answered while the input is silent.
    fn settle(&mut self) -> Result<(), Error> {
        self.grids_if_whole()?;
        self.out.settle()
    }

    fn close(&mut self) -> Result<(), Error> {
        if let Some((number, record)) = self.unfinished.take() {
            self.read_record(number, &record)?;
        }
        self.with_grids(Grids::close)
    }
}
