//! Any line that no layout reads: text about the boards, or a board too damaged to recognise.

use crate::files::read::parser::*;

#[derive(Default)]
pub(super) struct Captions {
    /// The first one-line board had a caption, so others may too.
    are_usual: bool,
}

impl Captions {
    pub fn read(&mut self, line: &str, input: &mut Input<'_>) -> Result<bool> {
        let (number, text) = (input.text.number, line.trim());
        if row::is_empty(text) || row::is_rule(text) || text.starts_with("```") {
            input.skip_gap();
            return Ok(true);
        }
        input.text.skip(1);
        let (cells, follows_record) = (Cells::of_chars(text), input.above == Above::Record);
        if cells.filler().is_some() {
            return Ok(true);
        }
        if has_board(text) && (input.count() > 0 || input.options.column.is_none()) {
            return input.push(Draft::damaged(number, cells, "this board is in another layout"));
        }
        let is_cells = !text.contains(' ') && cells.numerals() == cells.len();
        let fills_a_board = cells.len() == 81 && !text.contains([' ', ',', ';', ':', '\t']);
        if fills_a_board && !has_board(text) || is_cells && follows_record {
            return input.push(Draft::new(number, cells));
        }
        let is_heading = Name::of(text.trim_matches('"')).exact;
        if follows_record && !self.are_usual && !is_heading && !is_label(text) {
            return input.push(Draft::damaged(number, cells, "this line has no board"));
        }
        if input.count() == 0 {
            let heads_a_board = input.text.string(0).is_some_and(|next| has_board(&next));
            self.are_usual = heads_a_board && !is_cells && !is_heading;
        }
        let first_word = text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
        input.above = input.above.max(match Cue::named(first_word.unwrap_or_default()) {
            _ if text.eq_ignore_ascii_case("[state]") => Above::State,
            Cue::Answer => Above::Answer,
            _ => Above::Caption,
        });
        Ok(true)
    }
}

fn has_board(text: &str) -> bool {
    row::tokens(text).any(|word| Cells::of_chars(word).digits().is_some())
}

/// Whether `text` is plainly about boards, so that it is no damage even among them: `Grid 01`,
/// `Difficulty: Easy` or a sentence.
fn is_label(text: &str) -> bool {
    text.contains(':')
        || text.starts_with(['[', '('])
        || text.contains(' ') && text.ends_with(|c: char| c.is_ascii_digit() || c == '.')
        || text.eq_ignore_ascii_case("end")
}
