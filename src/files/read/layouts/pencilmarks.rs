//! A 9x9 grid with the candidates of each cell as a word, as forums post it.

use crate::files::read::parser::*;

/// A grid that is not solved has at least this many open cells. Fewer are slips of the keyboard.
const MIN_OPEN: usize = 4;

pub(super) fn read(line: &str, input: &mut Input<'_>) -> Result<bool> {
    if words(line).is_none() {
        return Ok(false);
    }
    let lines = (0..).map_while(|ahead| Some((ahead, input.text.string(ahead)?)));
    let rows = lines.filter(|(_, line)| line.contains(char::is_alphanumeric));
    let rows: Vec<_> = rows.map_while(|(at, line)| Some((at, words(&line)?))).take(9).collect();
    let cells = || rows.iter().flat_map(|(_, words)| words);
    let is_open = cells().filter(|word| word.len() > 1).count() >= MIN_OPEN;
    let Some((last, _)) =
        rows.last().filter(|_| is_open || input.options.layout == Some(Layout::Pencilmarks))
    else {
        return Ok(false);
    };
    let marks = cells().flat_map(|w| ('1'..='9').map(|c| if w.contains(c) { c } else { '.' }));
    let mut draft = Draft::new(input.text.number, Cells::of_chars(&marks.collect::<String>()));
    if rows.len() < 9 || rows.iter().any(|(_, words)| words.len() != 9) {
        draft.fault = Some(Fault::Other("these pencilmarks are not 9 rows of 9 cells".into()));
    }
    input.text.skip(last + 1);
    input.push_grid(draft)
}

/// The cells of a line that has about nine, each of rising digits. Posts flag cells with marks.
fn words(line: &str) -> Option<Vec<String>> {
    let words = line.split([' ', '\t', '|', ':', '*', '#', '^']).filter(|word| !word.is_empty());
    // A dash is a flag only before digits. Alone, it is another grid's blank.
    let words =
        words.map(|word| word.strip_prefix('-').filter(|it| !it.is_empty()).unwrap_or(word));
    let is_cell = |word: &str| {
        word.bytes().all(|b| matches!(b, b'1'..=b'9')) && word.bytes().is_sorted_by(|a, b| a < b)
    };
    let words: Option<Vec<_>> = words.map(|word| is_cell(word).then(|| word.into())).collect();
    words.filter(|words| (8..=10).contains(&words.len()))
}
