//! Picks a layout for each block of a file, and runs its parser.

mod caption;
mod giant;
mod grid;
mod hodoku;
mod json;
mod lines;
mod notation;
mod pencilmarks;
mod prose;
mod sheet;
mod small;
mod spaces;
mod table;
mod wide;
mod xml;

use super::{
    cells::Share,
    options::Prose,
    parser::{Error, Input, Layout, Result, row, too_long},
};

/// UTF-16 that is read as UTF-8 has a zero in every other byte. A damaged board has far fewer.
const ZEROS_OF_BINARY: Share = Share(1, 3);

/// Is given the first line of a block. If the block is in its layout, it reads the block and gives
/// true. Otherwise it takes nothing. No parser knows of another.
type Parser = Box<dyn FnMut(&str, &mut Input<'_>) -> Result<bool>>;

/// The rule of choice, which `docs/files.md` repeats: the first to accept a block reads it.
fn parsers() -> Vec<(Layout, Parser)> {
    vec![
        (Layout::Xml, remembering(xml::Xml::read)),
        (Layout::Json, remembering(json::Json::read)),
        (Layout::Lines, remembering(notation::Notations::read)),
        (Layout::Grid, Box::new(giant::read)),
        (Layout::Hodoku, Box::new(hodoku::read)),
        (Layout::Pencilmarks, Box::new(pencilmarks::read)),
        (Layout::Spaces, Box::new(spaces::read)),
        (Layout::Lines, remembering(small::Small::read)),
        (Layout::Sheet, remembering(sheet::Sheet::read)),
        (Layout::Grid, Box::new(grid::read)),
        (Layout::Wide, remembering(wide::Wide::read)),
        (Layout::Table, remembering(table::Table::read)),
        (Layout::Lines, remembering(lines::Lines::read)),
    ]
}

/// The same where boards stand in prose.
fn prose_parsers(prose: Prose) -> Vec<(Layout, Parser)> {
    match prose {
        Prose::Fields => vec![
            (Layout::Json, remembering(json::Json::read)),
            (Layout::Table, remembering(table::Table::read)),
        ],
        _ => Vec::new(),
    }
}

/// A parser that learns from one block of a file for the next.
fn remembering<S: Default + 'static>(read: fn(&mut S, &str, &mut Input) -> Result<bool>) -> Parser {
    let mut state = S::default();
    Box::new(move |line, input| read(&mut state, line, input))
}

pub(super) fn read(input: &mut Input<'_>) -> Result {
    let (mut parsers, last_resort) = match input.options.prose {
        Prose::Nothing => (parsers(), remembering(caption::Captions::read)),
        prose => (prose_parsers(prose), Box::new(prose::read) as Parser),
    };
    parsers.retain(|(layout, _)| input.options.allows(*layout));
    parsers.push((Layout::Lines, last_resort));
    let mut first_text = None;
    'blocks: while let Some(line) = input.text.head() {
        input.pace()?;
        let is_comment = row::is_comment(&line) && !input.options.extracts();
        if !is_comment && !row::is_empty(&line) && first_text.is_none() {
            first_text = Some((input.text.number, format!("{:.40}", line.trim())));
        }
        // Before any board, a line that is full of zero bytes is no damaged one.
        let is_binary = input.count() == 0
            && ZEROS_OF_BINARY.is_met(line.matches('\0').count(), line.len() + 1);
        let is_whole = input.text.line(0).is_some();
        if is_whole && is_comment {
            input.text.skip(1);
            continue;
        }
        let is_border = row::is_border(line.as_bytes()) && input.options.allows(Layout::Grid);
        if is_whole && (is_binary || is_border || line.is_empty()) {
            input.skip_gap();
            continue;
        }
        for (layout, parser) in &mut parsers {
            input.pace()?;
            // Only markup may be on a line of any length.
            if (is_whole || matches!(layout, Layout::Xml | Layout::Json)) && parser(&line, input)? {
                continue 'blocks;
            }
        }
        return Err(Error::Line(input.text.number, too_long("this line", input.text.longest)));
    }
    let why = match (first_text, &input.options.column) {
        _ if input.count() > 0 => return Ok(()),
        (None, _) => ": it is empty, or has only comments".into(),
        (Some((_, text)), _) if text.contains('\0') => {
            ": this is a binary file, or text that needs converting to UTF-8".into()
        }
        (_, Some(column)) => format!(" in a column named {column:?}"),
        (Some((line, text)), _) => format!("; line {line} starts {text:?}"),
    };
    Err(Error::File(format!("no board found{why}")))
}
