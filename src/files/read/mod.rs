//! Finds the boards in a file by its structure, in constant memory.
//!
//! ```text
//! source ─ text ─ layouts ─ decode ─ pair ─ Sink
//! ```
//!
//! `layouts` picks a parser for each block of the text, and the parser yields a draft for each
//! board. `decode` settles its alphabet, and `pair` joins an answer to the puzzle before it.
//!
//! A parser pulls lines, and waits for those that it needs. It cannot tell a pipe from a file.

mod cells;
mod decode;
mod draft;
mod entry;
mod extract;
mod fields;
mod layouts;
mod options;
mod pair;
mod parser;
mod prose;
mod records;
mod row;
mod rows;
mod source;
#[cfg(test)]
mod tests;
mod text;

use std::{cell::RefCell, io::Read, rc::Rc};

pub(crate) use entry::{Entry, Error, Sink};
pub(crate) use options::{Layout, Options, Prose};
pub(crate) use source::Pause;

/// Gives `sink` every board of `bytes`. After an error, it has the boards before the error.
pub(crate) fn read(bytes: impl Read, options: &Options, sink: &mut dyn Sink) -> Result<(), Error> {
    let out = Rc::new(RefCell::new(decode::Decoder::new(options, sink)));
    let paused = out.clone();
    let on_pause = move |pause| paused.borrow_mut().pairs.pause(pause);
    let text = text::Text::new(source::open(bytes, on_pause)?, options.longest());
    let mut input = parser::Input { text, options, out, above: parser::Above::Nothing };
    let read = layouts::read(&mut input);
    // Text that could not be read looks to a parser like the end of the file.
    let read = input.text.failure.take().map_or(read, |error| Err(error.into()));
    read.and(input.out.borrow_mut().finish())
}
