//! Joins the frames of a large response into few writes, and breaks a flood of input into bursts.
//!
//! h2 writes and flushes each data frame by itself, and most clients allow frames of only 16 KiB.
//! A system call and a wake-up of the client for each one cost more than solving its boards.

use std::{
    io::{self, IoSlice},
    mem,
    pin::Pin,
    task::{Context, Poll, ready},
};

use tokio::io::{AsyncRead, AsyncWrite, BufWriter, ReadBuf};

/// The least frame size that HTTP/2 lets a client ask for. A shorter frame ends its message.
const FULL_FRAME_BYTES: usize = 16 << 10;

/// A write of this size or more goes straight through.
const BUFFER_BYTES: usize = 128 << 10;

/// After reading this much without a pause, a connection lets its calls collect their frames, and
/// other connections have the thread.
const BURST_BYTES: usize = 256 << 10;

/// Puts off the flush after a full frame, and wakes the task. h2 flushes whenever it is polled, so
/// the bytes leave then at the latest.
pub(crate) struct Gather<T> {
    io: BufWriter<T>,
    since_flush: usize,
    since_pause: usize,
}

impl<T: AsyncWrite> Gather<T> {
    pub fn new(io: T) -> Self {
        Self { io: BufWriter::with_capacity(BUFFER_BYTES, io), since_flush: 0, since_pause: 0 }
    }
}

impl<T: AsyncWrite + Unpin> AsyncWrite for Gather<T> {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = ready!(Pin::new(&mut self.io).poll_write_vectored(cx, parts))?;
        self.since_flush += written;
        Poll::Ready(Ok(written))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if mem::take(&mut self.since_flush) < FULL_FRAME_BYTES {
            return Pin::new(&mut self.io).poll_flush(cx);
        }
        cx.waker().wake_by_ref();
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> AsyncRead for Gather<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let burst = mem::take(&mut self.since_pause);
        if burst >= BURST_BYTES {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.io).poll_read(cx, buffer))?;
        self.since_pause = burst + buffer.filled().len() - before;
        Poll::Ready(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use bytes::Bytes;
    use http::{Request, Response};
    use tokio::{
        io::{AsyncWriteExt, duplex},
        time::timeout,
    };

    use super::*;

    #[tokio::test]
    async fn full_frames_wait_for_the_short_one_that_follows() {
        let mut gather = Gather::new(Vec::new());
        for (frame, sent) in
            [(FULL_FRAME_BYTES, 0), (FULL_FRAME_BYTES, 0), (1, 32_769), (9, 32_778)]
        {
            gather.write_all(&vec![0; frame]).await.unwrap();
            gather.flush().await.unwrap();
            assert_eq!(gather.io.get_ref().len(), sent);
        }
    }

    #[tokio::test]
    async fn a_response_that_ends_with_a_full_frame_arrives_while_its_stream_is_open() {
        let (near, far) = duplex(1 << 20);
        tokio::spawn(async move {
            let mut connection = h2::server::handshake(Gather::new(far)).await.unwrap();
            let (_request, mut respond) = connection.accept().await.unwrap().unwrap();
            let mut body = respond.send_response(Response::new(()), false).unwrap();
            body.send_data(Bytes::from(vec![0; 2 * FULL_FRAME_BYTES]), false).unwrap();
            connection.accept().await;
        });
        let (mut client, connection) = h2::client::handshake(near).await.unwrap();
        tokio::spawn(connection);
        let request = Request::post("http://daemon/").body(()).unwrap();
        let (response, _request) = client.send_request(request, false).unwrap();
        let read = async {
            let mut body = response.await.unwrap().into_body();
            [body.data().await, body.data().await].map(|frame| frame.unwrap().unwrap().len())
        };
        assert_eq!(timeout(Duration::from_secs(30), read).await, Ok([FULL_FRAME_BYTES; 2]));
    }
}
