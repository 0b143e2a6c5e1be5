//! Turns a file's bytes into text, and notices when they are slow to come.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;

use super::entry::{Error, Result};

/// The first bytes of files that are not text, and what to tell a user who brings one.
const NOT_TEXT: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "a workbook (.xlsx, .ods) or a zip archive: save it as CSV, or unpack it"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook (.xls) or another Office file: save it as CSV"),
    (b"%PDF", "a PDF document: save its boards as text"),
    (
        b"PAR1",
        "a Parquet file: examples/python/dask_parquet.py solves, grades and deduplicates those",
    ),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd: pipe it through zstdcat"),
    (b"\xfd7zX", "compressed with xz: pipe it through xzcat"),
    (b"BZh9", "compressed with bzip2: pipe it through bzcat"),
];

/// A wait for input. A reader reports one as an error, and is then read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the input has paused")]
pub(crate) enum Pause {
    /// Long enough that boards already read should be sent.
    Brief,
    /// Long enough that whoever writes the input seems to be waiting for a result.
    Long,
}

type Bytes<'a> = Box<dyn Read + 'a>;

/// The text of `bytes`, which may be gzip. Pauses go to `on_pause`, and no further.
pub(super) fn open<'a>(
    bytes: impl Read + 'a,
    on_pause: impl Fn(Pause) -> Result + 'a,
) -> Result<Bytes<'a>> {
    let (mut magic, mut bytes) = peek(Box::new(Patient(bytes, on_pause)))?;
    if magic.starts_with(b"\x1f\x8b") {
        let packed = BufReader::with_capacity(32 << 10, bytes);
        (magic, bytes) = peek(Box::new(Gzip(Some(GzDecoder::new(packed)))))?;
    }
    if let Some((_, what)) = NOT_TEXT.iter().find(|(known, _)| magic == *known) {
        return Err(Error::File(format!("this binary file is {what}")));
    }
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)))
}

/// The first four bytes, and the whole input.
fn peek(mut bytes: Bytes<'_>) -> io::Result<(Vec<u8>, Bytes<'_>)> {
    let mut magic = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(bytes))))
}

struct Patient<R, F>(R, F);

impl<R: Read, F: Fn(Pause) -> Result> Read for Patient<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer).map_err(io::Error::downcast::<Pause>) {
                Ok(count) => return Ok(count),
                Err(Ok(pause)) => self.1(pause).map_err(io::Error::other)?,
                Err(Err(error)) if error.kind() == ErrorKind::Interrupted => {}
                Err(Err(error)) => return Err(error),
            }
        }
    }
}

/// The members of a gzip file in turn. Zeros after a member are padding, as they are to `gzip`.
struct Gzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer).map_err(|error| match error.kind() {
                ErrorKind::UnexpectedEof => io::Error::other("the gzip data is cut short"),
                ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                    io::Error::other(format!("the gzip data is damaged: {error}"))
                }
                _ => error,
            })?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let rest = member.get_mut();
            while rest.fill_buf()?.first() == Some(&0) {
                rest.consume(1);
            }
            let goes_on = !rest.fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| goes_on).map(|m| GzDecoder::new(m.into_inner()));
        }
        Ok(0)
    }
}
