//! A puzzle in one of the [notations for variants](crate::files::variant), such as a link.

use crate::files::{
    read::parser::*,
    variant::{self, link, sized},
};

#[derive(Default)]
pub(super) struct Notations {
    /// The last puzzle was a link, so another link is meant for one too.
    follows_link: bool,
}

impl Notations {
    pub fn read(&mut self, line: &str, input: &mut Input<'_>) -> Result<bool> {
        let draft = match sized::side(line) {
            Some(side) => grids(line, side, input),
            None => self.one_line(line.trim(), input).inspect(|_| input.text.skip(1)),
        };
        draft.map_or(Ok(false), |draft| input.push(draft))
    }

    fn one_line(&mut self, line: &str, input: &mut Input<'_>) -> Option<Draft> {
        let (number, options) = (input.text.number, input.options);
        let is_link = link::is_address(line);
        let is_among_links = |input: &mut Input<'_>| {
            self.follows_link || input.text.string(1).is_some_and(|next| link::holds_puzzle(&next))
        };
        let draft = Draft::of_notation(number, line, options).or_else(|| {
            let has_board = row::tokens(line)
                .any(|word| Cells::of_chars(word).is_boardlike() && word.len() >= cells::LONG_WORD);
            let is_short = is_link && !has_board && is_among_links(input);
            is_short.then(|| Draft::damaged(number, Cells::default(), link::SHORT))
        });
        // A name may stand before a puzzle. Beside a name, a link with no puzzle is only a source.
        let named = || {
            let (id, rest) =
                line.rsplit_once([' ', '\t']).or_else(|| line.split_once([',', ';']))?;
            let draft = Draft::of_notation(number, rest.trim_matches('"'), options)?;
            let id = id.trim_matches([' ', '\t', ':', ',', '"']).into();
            draft.fault.is_none().then_some(Draft { id, ..draft })
        };
        let draft = draft.or_else(named);
        self.follows_link = is_link && draft.is_some();
        draft
    }
}

/// One or two grids under a line that gives their size.
fn grids(size_line: &str, side: usize, input: &mut Input<'_>) -> Option<Draft> {
    let (mut text, mut rows) = (size_line.to_owned(), 0);
    // There may be an empty line between the two.
    for ahead in 1..=2 * side + 1 {
        let line = input.text.string(ahead)?;
        match line.split_whitespace().take(side + 1).count() {
            0 if rows == side => continue,
            words if words == side => rows += 1,
            _ => return None,
        }
        text = text + "\n" + &line;
        if rows % side == 0
            && let Some(puzzle) = variant::read(&text, input.options.longest())
        {
            let draft = Draft::of_puzzle(input.text.number, puzzle);
            input.text.skip(ahead + 1);
            return Some(draft);
        }
    }
    None
}
