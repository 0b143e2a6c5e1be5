//! Input that arrives at its own pace, such as a pipe or a terminal.

use std::{
    io::{self, Cursor, ErrorKind, Read},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use crate::files::read::Pause;

const CHUNK: usize = 128 << 10;
const BRIEF: Duration = Duration::from_millis(5);
const LONG: Duration = Duration::from_secs(2);

/// Reads on a thread of its own, and reports each [`Pause`] as an error that can be retried.
pub(super) struct Pipe {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    /// The next pause to report, and when.
    due: Option<(Pause, Instant)>,
}

impl Pipe {
    pub fn new(mut input: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(4);
        thread::Builder::new().name("input".into()).spawn(move || {
            let mut buffer = vec![0; CHUNK];
            loop {
                let chunk = match input.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error)
                        if matches!(
                            error.kind(),
                            ErrorKind::WouldBlock | ErrorKind::Interrupted
                        ) =>
                    {
                        thread::sleep(BRIEF);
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
                    // A steady trickle must not put the brief pause off for ever.
                    let running = due.filter(|&(pause, _)| pause == Pause::Brief);
                    self.due = running.or(Some((Pause::Brief, Instant::now() + BRIEF)));
                }
                (Err(RecvTimeoutError::Disconnected), _) => return Ok(0),
                (_, Some((Pause::Brief, _))) => {
                    self.due = Some((Pause::Long, Instant::now() + LONG));
                    return Err(io::Error::other(Pause::Brief));
                }
                _ => return Err(io::Error::other(Pause::Long)),
            }
        }
        self.chunk.read(buffer)
    }
}
