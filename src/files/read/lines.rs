//! Splits text into numbered lines, which may end with LF, CRLF or CR.

use std::{
    io::{self, Read},
    ops::Range,
};

use super::{
    MAX_LINE,
    source::{CHUNK, Wait},
};

pub(super) enum Step {
    /// [`Lines::line`] has the next line.
    Line,
    /// [`Lines::line`] has the start of a line over [`MAX_LINE`].
    Overlong,
    Wait(Wait),
    End,
}

pub(super) struct Lines<'a> {
    input: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    line: Range<usize>,
    unread: Range<usize>,
    /// The number of line ends passed.
    passed: u64,
    number: u64,
    after_cr: bool,
}

impl<'a> Lines<'a> {
    pub fn new(input: Box<dyn Read + 'a>) -> Self {
        let buffer = vec![0; CHUNK];
        Self { input, buffer, line: 0..0, unread: 0..0, passed: 0, number: 0, after_cr: false }
    }

    /// The current line, without its end or a byte-order mark.
    pub fn line(&self) -> &[u8] {
        &self.buffer[self.line.clone()]
    }

    /// The number of the current line, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// As much of the text after the current line as has arrived.
    pub fn ahead(&self) -> &[u8] {
        let ahead = &self.buffer[self.unread.clone()];
        ahead.strip_prefix(b"\n").filter(|_| self.after_cr).unwrap_or(ahead)
    }

    #[inline]
    pub fn advance(&mut self) -> io::Result<Step> {
        loop {
            if !self.unread.is_empty() && std::mem::take(&mut self.after_cr) {
                self.unread.start += usize::from(self.buffer[self.unread.start] == b'\n');
            }
            let unread = &self.buffer[self.unread.clone()];
            match memchr::memchr2(b'\n', b'\r', unread) {
                Some(length) if length <= MAX_LINE => {
                    self.after_cr = unread[length] == b'\r';
                    self.take(length, 1);
                    return Ok(Step::Line);
                }
                _ if unread.len() > MAX_LINE => {
                    self.take(MAX_LINE, 0);
                    return Ok(Step::Overlong);
                }
                _ => {}
            }
            match self.fill() {
                Ok(0) if self.unread.is_empty() => return Ok(Step::End),
                Ok(0) => {
                    self.take(self.unread.len(), 0);
                    return Ok(Step::Line);
                }
                Ok(_) => {}
                Err(error) => return Wait::of(&error).map(Step::Wait).ok_or(error),
            }
        }
    }

    /// Goes back to the start of the current line, for [`Self::byte`].
    pub fn rewind(&mut self) {
        self.unread.start = self.line.start;
        self.passed = self.number - 1;
        self.after_cr = false;
    }

    /// The next byte, for text that is not divided by lines. It waits for as long as it takes.
    pub fn byte(&mut self) -> io::Result<Option<u8>> {
        while self.unread.is_empty() {
            match self.fill() {
                Ok(0) => return Ok(None),
                Err(error) if Wait::of(&error).is_none() => return Err(error),
                _ => {}
            }
        }
        let byte = self.buffer[self.unread.start];
        self.unread.start += 1;
        self.passed += u64::from(byte == b'\r' || byte == b'\n' && !self.after_cr);
        self.number = self.passed + 1;
        self.after_cr = byte == b'\r';
        Ok(Some(byte))
    }

    #[inline]
    fn take(&mut self, length: usize, end: usize) {
        self.line = self.unread.start..self.unread.start + length;
        self.unread.start += length + end;
        self.number = self.passed + 1;
        self.passed += end as u64;
        // Files that were joined have byte-order marks in the middle too.
        while self.line().starts_with(b"\xef\xbb\xbf") {
            self.line.start += 3;
        }
    }

    fn fill(&mut self) -> io::Result<usize> {
        self.buffer.copy_within(self.unread.clone(), 0);
        (self.line, self.unread) = (0..0, 0..self.unread.len());
        if self.buffer.len() - self.unread.end < CHUNK / 2 {
            self.buffer.resize(self.unread.end + CHUNK, 0);
        }
        let count = self.input.read(&mut self.buffer[self.unread.end..])?;
        self.unread.end += count;
        Ok(count)
    }
}
