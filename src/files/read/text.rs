//! Text with numbered lines, which a parser may look ahead in. Every line end becomes LF.

use std::{
    collections::VecDeque,
    io::{self, BufRead, Read},
};

use memchr::{memchr, memchr_iter};

use super::row::simplify;

/// The most lines for a parser to look ahead. They also start within [`Text::longest`] bytes.
const MAX_AHEAD: usize = 1024;
const CHUNK: usize = 128 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Text<'a> {
    /// None once it has ended or failed.
    source: Option<Box<dyn Read + 'a>>,
    /// The error that cut the text short.
    pub failure: Option<io::Error>,
    /// The longest line, and the longest value in JSON or XML, in bytes.
    pub longest: usize,
    buffer: Vec<u8>,
    /// The bounds of the unread text in the buffer.
    start: usize,
    end: usize,
    /// Where each line that has been looked at ends.
    ends: VecDeque<usize>,
    /// The number of the current line, from 1.
    pub number: u64,
    after_cr: bool,
}

impl<'a> Text<'a> {
    pub fn new(source: Box<dyn Read + 'a>, longest: usize) -> Self {
        let (failure, buffer, start, end, ends, after_cr) = Default::default();
        Self {
            source: Some(source),
            failure,
            longest,
            buffer,
            start,
            end,
            ends,
            number: 1,
            after_cr,
        }
    }

    /// The line that is `ahead` of the current one, unless the text ends or exceeds a limit first.
    #[inline]
    pub fn line(&mut self, ahead: usize) -> Option<&[u8]> {
        if ahead < MAX_AHEAD { self.far_line(ahead) } else { None }
    }

    /// The same with no limit on the lines, for a parser that then takes all that it has looked at.
    #[inline]
    pub fn far_line(&mut self, ahead: usize) -> Option<&[u8]> {
        while self.ends.len() <= ahead {
            self.find_end()?;
        }
        let start = if ahead == 0 { self.start } else { self.ends[ahead - 1] + 1 };
        let line = &self.buffer[start..self.ends[ahead]];
        // Files that were joined have byte-order marks in the middle too.
        Some(line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line))
    }

    /// Whether the lines that have been looked at are the last.
    pub fn is_all_seen(&self) -> bool {
        self.source.is_none() && self.ends.back().map_or(self.start, |end| end + 1) == self.end
    }

    /// A [line](Self::line) as a string, with look-alikes of ASCII replaced.
    pub fn string(&mut self, ahead: usize) -> Option<String> {
        self.line(ahead).map(|line| simplify(line).into())
    }

    /// The current line as a string, or the start of one that is too long.
    pub fn head(&mut self) -> Option<String> {
        let line = self.string(0);
        let unread = &self.buffer[self.start..self.end];
        line.or_else(|| (unread.len() > self.longest).then(|| simplify(&unread[..1024]).into()))
    }

    /// Passes over lines that have been looked at.
    #[inline]
    pub fn skip(&mut self, lines: usize) {
        for _ in 0..lines {
            self.start = self.ends.pop_front().map_or(self.start, |end| end + 1);
            self.number += 1;
        }
    }

    /// The unread text, for markup that is not divided by lines. It has more than `seen` bytes if
    /// the file does.
    pub fn unread(&mut self, seen: usize) -> &[u8] {
        while self.end - self.start <= seen && self.fill() {}
        &self.buffer[self.start..self.end]
    }

    #[inline]
    fn find_end(&mut self) -> Option<()> {
        let offset = self.ends.back().map_or(0, |end| end + 1 - self.start);
        let mut seen = 0;
        while seen <= self.longest && offset <= self.longest {
            let start = self.start + offset;
            if let Some(more) = memchr(b'\n', &self.buffer[start + seen..self.end]) {
                return (seen + more <= self.longest)
                    .then(|| self.ends.push_back(start + seen + more));
            }
            seen = self.end - start;
            if seen <= self.longest && !self.fill() {
                break;
            }
        }
        None
    }

    /// Reads on, and says whether there was anything to read. The last line gets an end.
    fn fill(&mut self) -> bool {
        let Some(source) = &mut self.source else { return false };
        let chunk = CHUNK.min(self.longest / 8);
        if self.buffer.len() - self.end < chunk / 2 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.ends.iter_mut().for_each(|end| *end -= self.start);
            (self.start, self.end) = (0, self.end - self.start);
            self.buffer.resize(self.buffer.len().max(self.end + chunk), 0);
        }
        match source.read(&mut self.buffer[self.end..]) {
            Ok(0) => {
                self.source = None;
                self.buffer[self.end] = b'\n';
                self.end += usize::from(!self.buffer[self.start..self.end].ends_with(b"\n"));
            }
            Ok(count) => self.accept(count),
            Err(error) => (self.source, self.failure) = (None, Some(error)),
        }
        true
    }

    /// Adds bytes that have been read to the text, with LF for CR and for CRLF.
    fn accept(&mut self, count: usize) {
        let new = &mut self.buffer[self.end..self.end + count];
        let was_cr = std::mem::replace(&mut self.after_cr, new[count - 1] == b'\r');
        let (mut from, mut kept) = (usize::from(was_cr && new[0] == b'\n'), 0);
        for cr in memchr_iter(b'\r', new).collect::<Vec<_>>() {
            new[cr] = b'\n';
            new.copy_within(from..=cr, kept);
            kept += cr + 1 - from;
            from = cr + 1 + usize::from(new.get(cr + 1) == Some(&b'\n'));
        }
        if from > kept {
            new.copy_within(from.., kept);
        }
        self.end += kept + count - from;
    }
}

impl BufRead for Text<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.unread(0))
    }

    fn consume(&mut self, count: usize) {
        let passed = &self.buffer[self.start..self.start + count];
        self.number += passed.iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.start += count;
        self.ends.clear();
    }
}

impl Read for Text<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.unread(0).read(buffer).inspect(|&count| self.consume(count))
    }
}
