//! Lays figures out on numbered sheets. Lengths are in millimetres, and agree with `page.css`.

use std::{borrow::Cow, io::Write};

use super::board::Picture;
use crate::files::write::escape::printable;

/// What is left for figures on both A4 and US Letter.
const WIDTH: f32 = 189.0;
const HEIGHT: f32 = 236.0;

/// Between figures, side by side and one above the other.
const GAP_ACROSS: f32 = 6.0;
const GAP_DOWN: f32 = 3.0;

/// Text may take this much of a board's width, before the board gets a larger part of a sheet.
const MOST_SHRINKAGE: f32 = 0.25;

/// A generous measure of some text: the width of a character, and the height of a line.
struct Type {
    width: f32,
    height: f32,
}

const CAPTION: Type = Type { width: 2.2, height: 4.5 };
const LEGEND: Type = Type { width: 1.6, height: 3.35 };

impl Type {
    fn height_of(&self, text: &str, width: f32) -> f32 {
        (text.chars().count() as f32 * self.width / width).ceil() * self.height
    }
}

/// Text as it goes in a page.
pub(super) fn escaped(text: &str) -> Cow<'_, str> {
    quick_xml::escape::escape(printable(text))
}

#[derive(Debug)]
pub(super) struct Figure {
    pub number: u128,
    pub caption: String,
    pub picture: Picture,
    /// How many like it are wanted on a sheet.
    pub per_sheet: u8,
}

impl Figure {
    /// As many as are wanted on a sheet, or fewer if the text needs the room.
    fn layout(&self) -> Layout {
        let mut layouts = (1..=self.per_sheet).rev().map(Layout);
        layouts.find(|&layout| self.fits(layout)).unwrap_or(Layout(1))
    }

    fn fits(&self, layout: Layout) -> bool {
        self.room_for_board(layout) >= layout.smallest_board()
    }

    fn caption_height(&self, width: f32) -> f32 {
        CAPTION.height_of(&format!("{}  {}", self.number, self.caption), width)
    }

    fn room_for_board(&self, layout: Layout) -> f32 {
        let width = layout.width() - GAP_ACROSS;
        let caption = self.caption_height(width);
        let legend = self.picture.legend.iter().map(|line| LEGEND.height_of(line, width));
        width.min(layout.height() - GAP_DOWN - caption - legend.sum::<f32>())
    }

    /// Text that is too long even for a whole sheet runs on to the next piece of paper.
    fn write(&self, layout: Layout, out: &mut Vec<u8>) {
        let (width, height) = (layout.width(), layout.height());
        let board = self.room_for_board(layout).max(layout.smallest_board());
        let (number, caption, svg) = (self.number, escaped(&self.caption), &self.picture.svg);
        let legend = self.picture.legend.iter().map(|line| format!("<p>{}</p>", escaped(line)));
        // A line of text keeps to the board's width. More takes the width that it was measured for.
        let is_short =
            self.picture.legend.is_empty() && self.caption_height(board) <= CAPTION.height;
        let text = if is_short { board } else { width - GAP_ACROSS };
        let sizes = format!(
            "width:{width:.1}mm;min-height:{height:.1}mm;--board:{board:.1}mm;--text:{text:.1}mm"
        );
        let caption = format!("<figcaption><b>{number}</b> {caption}</figcaption>");
        let legend: String = legend.collect();
        writeln!(out, "<figure style=\"{sizes}\">{caption}{svg}{legend}</figure>").ok();
    }
}

/// A sheet with places for this many figures.
#[derive(Clone, Copy, Debug)]
struct Layout(u8);

impl Layout {
    fn columns(self) -> u8 {
        match self.0 {
            ..=2 => 1,
            3..=8 => 2,
            _ => 3,
        }
    }

    fn width(self) -> f32 {
        WIDTH / f32::from(self.columns())
    }

    fn height(self) -> f32 {
        HEIGHT / f32::from(self.0.div_ceil(self.columns()))
    }

    fn smallest_board(self) -> f32 {
        let largest = (self.width() - GAP_ACROSS).min(self.height() - GAP_DOWN - CAPTION.height);
        largest * (1.0 - MOST_SHRINKAGE)
    }
}

/// The sheets so far. A sheet takes its layout from its first figure.
#[derive(Debug, Default)]
pub(super) struct Sheets {
    /// The markup at the top of each new sheet.
    pub heading: String,
    count: u64,
    open: Option<Layout>,
    /// The figures on the open sheet.
    figures: u8,
}

impl Sheets {
    pub fn add(&mut self, figure: &Figure, out: &mut Vec<u8>) {
        let has_room = |layout: &Layout| {
            let suits = layout.0 <= figure.per_sheet && figure.fits(*layout);
            suits && self.figures < layout.0
        };
        let layout = match self.open.filter(has_room) {
            Some(layout) => layout,
            None => self.start(figure.layout(), out),
        };
        figure.write(layout, out);
        self.figures += 1;
    }

    fn start(&mut self, layout: Layout, out: &mut Vec<u8>) -> Layout {
        self.finish(out);
        self.count += 1;
        self.open = Some(layout);
        self.figures = 0;
        writeln!(out, "<section>\n<header>{}</header>\n<div>", self.heading).ok();
        layout
    }

    /// Ends the open sheet, if there is one.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        if self.open.take().is_some() {
            writeln!(out, "</div>\n<footer>{}</footer>\n</section>", self.count).ok();
        }
    }
}
