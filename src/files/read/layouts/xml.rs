//! Boards in the attributes or the text of elements. Text that fills several lines between two tags
//! ends the block, since it may be in any layout.

use std::io::Read;

use quick_xml::events::{BytesStart, Event};

use crate::files::read::parser::*;

/// So many cells in elements of their own, or in elements for their rows, are a drawing of a board.
const DRAWN_CELLS: usize = cells::SURE_BOARD;

#[derive(Default)]
pub(super) struct Xml {
    drawn_cells: usize,
}

/// An element up to its first child, or the text after a child.
#[derive(Default)]
struct Element {
    line: u64,
    name: String,
    attributes: Vec<(String, String)>,
    /// With its entities still in it.
    text: String,
}

impl Xml {
    pub fn read(&mut self, line: &str, input: &mut Input<'_>) -> Result<bool> {
        let tag = line.trim_start().strip_prefix('<').unwrap_or_default();
        if !tag.starts_with(|c: char| c.is_alphabetic() || "/!?".contains(c)) {
            return Ok(false);
        }
        let longest = input.text.longest as u64;
        let mut xml = quick_xml::Reader::from_reader((&mut input.text).take(longest));
        let config = xml.config_mut();
        (config.check_end_names, config.allow_unmatched_ends) = (false, true);
        config.allow_dangling_amp = true;
        let mut finish = |element| match self.board(&element, input.options)? {
            Some(draft) => input.out.borrow_mut().push(draft),
            None => Ok(()),
        };
        let (mut element, mut buffer, mut goes_on) = (Element::default(), Vec::new(), true);
        while goes_on {
            let line = xml.get_ref().get_ref().number;
            buffer.clear();
            input.out.borrow_mut().pairs.pace()?;
            let event = xml.read_event_into(&mut buffer);
            let event = event.map_err(|error| Error::Line(line, format!("broken XML: {error}")))?;
            match &event {
                Event::Text(text) => element.text += text,
                Event::CData(text) => element.text += &text.replace('&', "&amp;"),
                Event::GeneralRef(name) => element.text += &format!("&{};", &**name),
                Event::Start(_) | Event::Empty(_) | Event::End(_) => {
                    finish(std::mem::replace(&mut element, Element { line, ..<_>::default() }))?;
                    xml.get_mut().set_limit(longest);
                }
                _ => {}
            }
            match &event {
                Event::Start(tag) => element = Element::of(line, tag),
                Event::Empty(tag) => finish(Element::of(line, tag))?,
                Event::Text(_) | Event::GeneralRef(_) => continue,
                Event::Eof => break,
                _ => {}
            }
            goes_on = has_tag_near(xml.get_mut().get_mut());
        }
        let is_answer = Cue::named(&element.name) == Cue::Answer;
        input.above = if is_answer { Above::Answer } else { Above::Caption };
        finish(element).map(|()| true)
    }

    fn board(&mut self, element: &Element, options: &Options) -> Result<Option<Draft>> {
        let (line, text) = (element.line, decode(element.text.trim()));
        let mut fields = Vec::new();
        for (key, value) in element.attributes.iter().chain([&(String::new(), text.clone())]) {
            let whole = row::flatten(value.as_bytes());
            if Cue::named(key) != Cue::Record || key == "data" || whole.digits().is_some() {
                fields.push(Field::new(key, whole));
            } else {
                let words = row::tokens(value).map(Cells::of_chars);
                let boards = words
                    .filter(|cells| cells.len() >= cells::LONG_WORD || cells.digits().is_some());
                fields.extend(boards.take(64).map(|cells| Field::new(key, cells)));
            }
        }
        let regions = fields::take_regions(&mut fields).unwrap_or_default();
        let damaged = fields.iter().position(|field| field.key == "data" || field.key == "puzzle");
        let picked = fields::pick(line, &fields, None, options)?.or(damaged.map(|at| (at, None)));
        self.drawn_cells = match &element.name[..] {
            _ if picked.is_some() => 0,
            "td" if text.chars().count() <= 2 => self.drawn_cells + 1,
            _ if text.is_empty() => self.drawn_cells,
            _ => Row::parse(line, &text).map_or(0, |row| self.drawn_cells + row.width()),
        };
        if element.name == "ksudoku" || self.drawn_cells >= DRAWN_CELLS {
            let what = match &element.name[..] {
                "ksudoku" => "a game saved by KSudoku: export its board as text",
                "td" => "a board in an HTML table: paste it into a spreadsheet, and save it as CSV",
                _ => "a board with an XML element for each row: remove the tags",
            };
            return Err(Error::Line(line, format!("this seems to be {what}")));
        }
        let value = |name: &str| {
            let found = element.attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.clone())
        };
        Ok(picked.map(|picked| Draft {
            id: value("id").unwrap_or_default(),
            carried: options.carry.iter().map(|name| value(name)).collect(),
            cue: Cue::named(&element.name),
            ..Draft::of_fields(line, &fields, picked).with_variant(regions)
        }))
    }
}

impl Element {
    fn of(line: u64, tag: &BytesStart<'_>) -> Self {
        let mut pairs = tag.html_attributes();
        let pairs = pairs.with_checks(false).flatten();
        let attributes =
            pairs.map(|pair| (pair.key.as_ref().into(), decode(&pair.value))).collect();
        let name = tag.local_name().as_ref().to_lowercase();
        Self { line, name, attributes, text: String::new() }
    }
}

/// `text` with its entities replaced, or as it is if one is not XML's.
fn decode(text: &str) -> String {
    quick_xml::escape::unescape(text).map_or_else(|_| text.into(), String::from)
}

/// Whether a tag opens before a second line has filled with text.
fn has_tag_near(text: &mut Text<'_>) -> bool {
    let (mut lines, mut has_text) = (0, false);
    let mut bytes = (0..text.longest / 2).map_while(|at| text.unread(at).get(at).copied());
    let end = bytes.find(|&byte| {
        has_text |= !byte.is_ascii_whitespace();
        lines += usize::from(byte == b'\n' && std::mem::take(&mut has_text));
        byte == b'<' || lines == 2
    });
    end == Some(b'<')
}
