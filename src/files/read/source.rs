//! Turns a file's bytes into UTF-8 text: gzip, byte-order marks, UTF-16 and UTF-32.
//!
//! A [`Pipe`] reports a wait for input as an error that can be retried, and every layer here
//! passes it on without losing its place.

use std::{
    io::{self, Cursor, ErrorKind, Read},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use flate2::read::MultiGzDecoder;

use super::Error;

pub(super) const CHUNK: usize = 128 << 10;

/// The first bytes of files that are not text, and what to tell a user who brings one.
const NOT_TEXT: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "a workbook (.xlsx, .ods) or a zip archive: save it as CSV, or unpack it"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook (.xls) or another Office file: save it as CSV"),
    (b"%PDF", "a PDF document: save its boards as text"),
    (b"PAR1", "a Parquet file: save it as CSV or JSON Lines"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd: pipe it through zstdcat"),
    (b"\xfd7zX", "compressed with xz: pipe it through xzcat"),
    (b"BZh9", "compressed with bzip2: pipe it through bzcat"),
];

/// How long the input has kept the reader waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wait {
    /// Long enough that boards already read should be sent.
    Brief,
    /// Long enough that whoever writes the input may be waiting for an answer.
    Long,
}

impl Wait {
    pub fn of(error: &io::Error) -> Option<Self> {
        match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::Interrupted => Some(Self::Brief),
            ErrorKind::TimedOut if error.raw_os_error().is_none() => Some(Self::Long),
            _ => None,
        }
    }
}

/// Input that arrives at its own pace, such as a pipe or a terminal, read on a thread of its own.
pub(crate) struct Pipe {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    /// The next wait to report, and when.
    due: Option<(Wait, Instant)>,
}

impl Pipe {
    const BRIEF: Duration = Duration::from_millis(5);
    const LONG: Duration = Duration::from_millis(150);

    pub fn new(mut input: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(4);
        thread::Builder::new().name("input".into()).spawn(move || {
            let mut buffer = vec![0; CHUNK];
            loop {
                let chunk = match input.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if Wait::of(&error).is_some() => {
                        thread::sleep(Self::BRIEF);
                        continue;
                    }
                    result => result.map(|count| buffer[..count].to_vec()),
                };
                if sender.send(chunk).is_err() {
                    return;
                }
            }
        })?;
        Ok(Self { chunks, chunk: Cursor::default(), due: None })
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            let next = match self.due {
                Some((_, at)) => {
                    self.chunks.recv_timeout(at.saturating_duration_since(Instant::now()))
                }
                None => self.chunks.recv().map_err(RecvTimeoutError::from),
            };
            match (next, self.due.take()) {
                (Ok(chunk), due) => {
                    self.chunk = Cursor::new(chunk?);
                    // A steady trickle must not put the brief wait off for ever.
                    let running = due.filter(|&(wait, _)| wait == Wait::Brief);
                    self.due = running.or(Some((Wait::Brief, Instant::now() + Self::BRIEF)));
                }
                (Err(RecvTimeoutError::Disconnected), _) => return Ok(0),
                (_, Some((Wait::Brief, _))) => {
                    self.due = Some((Wait::Long, Instant::now() + Self::LONG));
                    return Err(ErrorKind::WouldBlock.into());
                }
                _ => return Err(ErrorKind::TimedOut.into()),
            }
        }
        self.chunk.read(buffer)
    }
}

/// The text of `input`.
pub(super) fn open<'a>(input: impl Read + 'a) -> Result<Box<dyn Read + 'a>, Error> {
    let (mut head, mut input) = peek(Box::new(input))?;
    if head.starts_with(b"\x1f\x8b") {
        (head, input) = peek(Box::new(Gzip(MultiGzDecoder::new(input))))?;
    }
    if let Some((_, what)) = NOT_TEXT.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(Error::File(format!("this binary file is {what}")));
    }
    let (width, big_endian) = match head[..] {
        [0xff, 0xfe, 0, 0, ..] => (4, false),
        [0, 0, 0xfe, 0xff, ..] => (4, true),
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => (2, false),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => (2, true),
        _ => (1, false),
    };
    if width > 1 {
        let wide = Wide { input, width, big_endian, raw: Vec::new(), text: Cursor::default() };
        (head, input) = peek(Box::new(wide))?;
    }
    // A stray control byte damages one board, but text does not have many.
    let controls = head.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25 | 28..=31)).count();
    if controls > 2 && controls * 24 > head.len() {
        return Err(Error::File("this is a binary file, not text".into()));
    }
    Ok(input)
}

/// What one read gives, but at least four bytes if there are so many; and the whole input.
fn peek<'a>(mut input: Box<dyn Read + 'a>) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let (mut head, mut count) = (vec![0; 4096], 0);
    while count < 4 {
        match input.read(&mut head[count..]) {
            Ok(0) => break,
            Ok(more) => count += more,
            Err(error) if Wait::of(&error).is_some() => {}
            Err(error) => return Err(error),
        }
    }
    head.truncate(count);
    Ok((head.clone(), Box::new(Cursor::new(head).chain(input))))
}

/// A decoder whose errors say that they are about gzip.
struct Gzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => io::Error::other("the gzip data is cut short"),
            ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                io::Error::other(format!("the gzip data is damaged: {error}"))
            }
            _ => error,
        })
    }
}

/// UTF-16 or UTF-32, read as UTF-8.
struct Wide<R> {
    input: R,
    width: usize,
    big_endian: bool,
    raw: Vec<u8>,
    text: Cursor<Vec<u8>>,
}

impl<R: Read> Wide<R> {
    /// Converts the whole characters in `raw`.
    fn convert(&mut self) -> String {
        let join = |unit: u32, &byte: &u8| unit << 8 | u32::from(byte);
        let mut units: Vec<u32> = (self.raw.chunks_exact(self.width))
            .map(|bytes| match self.big_endian {
                true => bytes.iter().fold(0, join),
                false => bytes.iter().rfold(0, join),
            })
            .collect();
        units.pop_if(|unit| (0xd800..0xdc00).contains(unit));
        self.raw.drain(..units.len() * self.width);
        let or_replace = |c: Option<char>| c.unwrap_or(char::REPLACEMENT_CHARACTER);
        if self.width == 4 {
            return units.into_iter().map(char::from_u32).map(or_replace).collect();
        }
        let units = units.into_iter().map(|unit| unit as u16);
        char::decode_utf16(units).map(Result::ok).map(or_replace).collect()
    }
}

impl<R: Read> Read for Wide<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.position() == self.text.get_ref().len() as u64 {
            let mut chunk = [0; 8192];
            let count = self.input.read(&mut chunk)?;
            if count == 0 {
                return Ok(0);
            }
            self.raw.extend_from_slice(&chunk[..count]);
            self.text = Cursor::new(self.convert().into_bytes());
        }
        self.text.read(buffer)
    }
}
