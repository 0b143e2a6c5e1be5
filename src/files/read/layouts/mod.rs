//! Picks a layout for each block of a file, and runs its parser.

mod caption;
mod grid;
mod hodoku;
mod json;
mod lines;
mod link;
mod pencilmarks;
mod sheet;
mod small;
mod spaces;
mod table;
mod wide;
mod xml;

use super::parser::{Error, Input, Layout, Result, row};

/// Is given the first line of a block. If the block is in its layout, it reads the block and gives
/// true. Otherwise it takes nothing. No parser knows of another.
type Parser = Box<dyn FnMut(&str, &mut Input<'_>) -> Result<bool>>;

/// The rule of choice, which `docs/files.md` repeats: the first to accept a block reads it.
fn parsers() -> Vec<(Layout, Parser)> {
    vec![
        (Layout::Xml, remembering(xml::Xml::read)),
        (Layout::Json, remembering(json::Json::read)),
        (Layout::Lines, Box::new(link::read)),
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

/// A parser that learns from one block of a file for the next.
fn remembering<S: Default + 'static>(read: fn(&mut S, &str, &mut Input) -> Result<bool>) -> Parser {
    let mut state = S::default();
    Box::new(move |line, input| read(&mut state, line, input))
}

pub(super) fn read(input: &mut Input<'_>) -> Result {
    let (mut parsers, mut first_text) = (parsers(), None);
    parsers.retain(|(layout, _)| input.options.allows(*layout));
    parsers.push((Layout::Lines, remembering(caption::Captions::read)));
    'blocks: while let Some(line) = input.text.head() {
        let is_comment = row::is_comment(&line);
        if !is_comment && !row::is_empty(&line) && first_text.is_none() {
            first_text = Some((input.text.number, format!("{:.40}", line.trim())));
        }
        // Before any board, a line that is full of zero bytes is no damaged one.
        let is_binary = input.count() == 0 && line.matches('\0').count() * 3 > line.len();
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
            // Only markup may be on a line of any length.
            if (is_whole || matches!(layout, Layout::Xml | Layout::Json)) && parser(&line, input)? {
                continue 'blocks;
            }
        }
        let why = "this line is longer than the limit of 1 MiB";
        return Err(Error::Line(input.text.number, why.into()));
    }
    let why = match (first_text, &input.options.column) {
        _ if input.count() > 0 => return Ok(()),
        (None, _) => ": the file is empty, or has only comments".into(),
        (Some((_, text)), _) if text.contains('\0') => {
            ": this is a binary file, or text that needs converting to UTF-8".into()
        }
        (_, Some(column)) => format!(" in a column named {column:?}"),
        (Some((line, text)), _) => format!("; line {line} starts {text:?}"),
    };
    Err(Error::File(format!("no board found{why}")))
}
