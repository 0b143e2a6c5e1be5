//! `POST /console/draw`: a board's lines and rules as SVG, by the code that draws them for print.

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, stream};
use http::{Request, Response, Uri};
use prost::Message;
use serde_json::json;
use tonic::{Status, body::Body};

use super::{connect, exchange::Line, json};
use crate::{
    files::write::Drawing,
    pool::Stage,
    server::{
        stream::{Caller, Replies, Reply},
        transport::{Failure, Framing, Reading, Requests, SizeLimit, frame_with},
    },
    wire::{Checked, proto},
};

pub(super) const PATH: &str = "/console/draw";

/// A drawing is admitted and recorded as a call of this method, which also checks one board.
const ADMITTED_AS: &str = "/sudoku.v1.SudokuService/Validate";

/// More than a drawing and its copies take: for a full board, and for each byte of its rules.
const DRAWING_BYTES: usize = 512 << 10;
const BYTES_PER_TEXT_BYTE: usize = 32;

pub(super) async fn call(line: &Line, mut request: Request<Body>) -> Response<Body> {
    *request.uri_mut() = Uri::from_static(ADMITTED_AS);
    let renamed = connect::rename_headers(request.headers_mut(), Framing::Bare);
    let method = |_, caller, reading, body| answer(caller, reading, body).boxed();
    connect::unary("application/json", line.run(request, renamed, method)).await
}

async fn answer(caller: Caller, reading: Reading, body: Body) -> Result<Replies, Failure> {
    let reading = Reading { limit: SizeLimit { method: PATH, ..reading.limit }, ..reading };
    let allowed = caller.daemon.limits.handshake_timeout;
    let request = Requests::of_body(body, Framing::Bare, allowed, reading).only_received().await?;
    let text = caller.unpack(request).await?;
    let needs = DRAWING_BYTES + text.len() * BYTES_PER_TEXT_BYTE;
    let state = (text, caller.account.reserve(Stage::Json, needs).await);
    let drawn = caller.finish(state, |_| Ok(true), |(text, memory)| (draw(&text), memory));
    let (framed, mut memory) = drawn.await?;
    let framed = framed?;
    memory.shrink_to(framed.len());
    let reply = Reply { messages: memory.cover(framed), ..Reply::default() };
    Ok(stream::iter([Ok(reply)]).boxed())
}

/// The answer to a board in JSON, behind a prefix.
fn draw(text: &Bytes) -> Result<Vec<u8>, Status> {
    let encoded = json::parse_message("sudoku.v1.Board", text)?;
    let message = proto::Board::decode(&*encoded).map_err(|it| Status::internal(it.to_string()))?;
    let mut checked = Checked::default();
    checked.push_message(Some(&message));
    checked.require_boards()?;
    let board = checked.boards.get(0);
    let drawing = Drawing::of(board.shape, board.rules);
    let [under, over] = drawing.layers();
    // An `f32` would be widened with stray digits.
    let margin = (f64::from(drawing.margin) * 100.0).round() / 100.0;
    let answer =
        json!({ "under": under, "over": over, "margin": margin, "legend": drawing.legend });
    let answer = answer.to_string();
    Ok(frame_with(answer.len(), |out| out.extend(answer.as_bytes())))
}
