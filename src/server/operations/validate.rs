//! The Validate call. It takes microseconds at most, so it needs no worker.

use tonic::Status;

use crate::{
    server::{
        stream::{Caller, Reply},
        transport::Failure,
    },
    wire::{invalid, only_board, proto},
};

pub(super) async fn validate(_: Caller, request: proto::ValidateRequest) -> Result<Reply, Failure> {
    Ok(Reply { boards: 1, ..Reply::of(&judge(request)?) })
}

fn judge(request: proto::ValidateRequest) -> Result<proto::ValidateResponse, Status> {
    let (mut boards, _) = only_board(request.board)?;
    let has_answer = !request.answer.is_empty();
    if has_answer {
        let shape = Some(boards.get(0).shape);
        boards.push_text(&request.answer, shape).map_err(|error| invalid("answer", error))?;
    }
    let (puzzle, judged) = (boards.get(0), boards.get(boards.len() - 1));
    let conflicts = judged.conflicts();
    let changed_clues = puzzle.changed_clues(judged);
    let complete = judged.is_complete();
    Ok(proto::ValidateResponse {
        valid: conflicts.is_empty() && changed_clues.is_empty() && (complete || !has_answer),
        complete,
        detail: judged.describe_conflicts(&conflicts),
        conflicts: conflicts.into_iter().map(Into::into).collect(),
        changed_clues: changed_clues.into_iter().map(|cell| cell as u32).collect(),
    })
}
