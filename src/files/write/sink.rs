//! Turns a job's reports into the bytes of its format.

use super::{
    columns::Header,
    grid,
    html::{Book, Edition},
    report::Report,
    text,
};

/// How results are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// One line a board, in the file's own symbols
    Text,
    /// Each board drawn with its boxes, in the file's own symbols
    Grid,
    /// One JSON object a line
    Jsonl,
    /// A header, then one row a board
    Csv,
    /// A page to print, with the solutions at the back; for generate and solve
    Html,
}

impl Format {
    pub fn has_columns(self) -> bool {
        matches!(self, Self::Jsonl | Self::Csv)
    }
}

#[derive(Debug)]
pub(crate) struct Sink {
    pub format: Format,
    pub header: Header,
    /// Whether grids may use a terminal's colours.
    pub colour: bool,
    book: Book,
}

impl Sink {
    /// Refuses a format that cannot show the reports, and a carried column whose name they have.
    pub fn new<R: Report>(
        format: Format,
        choices: R::Choices,
        carry: &[String],
    ) -> Result<Self, String> {
        if format == Format::Html && !R::PRINTS {
            return Err("--format html is for generate and solve".into());
        }
        let header = Header::of::<R>(choices, carry);
        if let Some(name) = header.clash().filter(|_| format.has_columns()) {
            return Err(format!("--carry {name}: the results have a field of that name already"));
        }
        Ok(Self { format, header, colour: false, book: Book::default() })
    }

    /// Sets the title and the layout of a book, which the other formats do not have.
    pub fn with_edition(self, edition: Edition) -> Result<Self, String> {
        if self.format != Format::Html && (edition.title.is_some() || edition.per_page.is_some()) {
            return Err(
                "--title and --per-page are for a book, from generate or solve with --format html"
                    .into(),
            );
        }
        Ok(Self { book: Book::new(edition), ..self })
    }

    /// Whether a puzzle's boxes and rules are written with it.
    pub fn states_variants(&self) -> bool {
        match self.format {
            Format::Text | Format::Grid => false,
            Format::Csv => self.header.names().any(|name| matches!(name, "box_rows" | "regions")),
            Format::Jsonl | Format::Html => true,
        }
    }

    /// What goes before the first result.
    pub fn opening(&self) -> Vec<u8> {
        match self.format {
            Format::Csv => self.header.line(),
            Format::Html => self.book.opening().into(),
            Format::Text | Format::Grid | Format::Jsonl => Vec::new(),
        }
    }

    /// Appends a result, unless the format has no room for more.
    #[inline]
    pub fn write<R: Report>(&mut self, report: &R, out: &mut Vec<u8>) -> Result<(), &'static str> {
        let (carry, carried) = (&self.header.carried, report.subject().carried);
        match self.format {
            Format::Text => text::write(report, carry, out),
            Format::Grid => grid::write(report, carry, self.colour && R::HAS_SOURCE, out),
            Format::Jsonl => self.header.write::<R, true>(report, carried, out),
            Format::Csv => self.header.write::<R, false>(report, carried, out),
            Format::Html => self.book.write(report, carry, out)?,
        }
        Ok(())
    }

    /// Appends what follows the last result.
    pub fn close(&mut self, out: &mut Vec<u8>) {
        if self.format == Format::Html {
            self.book.close(out);
        }
    }
}
