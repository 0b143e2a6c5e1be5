//! Recognises the text that stands around boards.

use super::{
    choose::{Name, Role},
    row::Break,
};

/// Whether `text` is plainly about boards, so that it is no damage even among them: `Grid 01`,
/// `Difficulty: Easy`, a sentence, or the header of a file that was joined on.
pub(super) fn is_label(text: &str) -> bool {
    text.contains(':')
        || text.starts_with(['[', '('])
        || text.contains(' ') && text.ends_with(|c: char| c.is_ascii_digit() || c == '.')
        || text.eq_ignore_ascii_case("end")
        || is_heading(text)
}

/// Whether `text` is the name of a column that matters.
pub(super) fn is_heading(text: &str) -> bool {
    Name::of(text.trim_matches('"')).exact
}

/// What a caption says of the grid below it.
pub(super) fn meaning(text: &str) -> Break {
    let first_word = text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    match Name::of(first_word.unwrap_or_default()) {
        _ if text.eq_ignore_ascii_case("[state]") => Break::State,
        Name { role: Role::Answer, exact: true } => Break::Answer,
        _ => Break::Text,
    }
}

/// The list in a line of source code, such as `board = [[5, 3, 0`.
pub(super) fn assigned(text: &str) -> Option<&str> {
    let (name, list) = text.split_at(text.find("[[")?);
    let is_name =
        name.trim_end().ends_with(['=', ':', '(']) && !name.contains(['"', '{', '[', ',']);
    is_name.then(|| list.trim_end_matches([')', ';']))
}

/// Whether this is the row of sums that a spreadsheet puts below a table.
pub(super) fn is_totals(text: &str) -> bool {
    let first = text.split_once([',', ';', '\t']).map(|(first, _)| first.trim_matches('"'));
    first.is_some_and(|first| first.eq_ignore_ascii_case("total"))
}
