//! A program written against the Rust items that the second release added. It must go on compiling
//! as it is, so add to this file and change nothing in it.

#![allow(dead_code, reason = "most of this only has to compile")]

use std::fmt::Debug;

use sudokud::{
    client::{self, Client, ValidationJob},
    proto::{self, sudoku_service_client::SudokuServiceClient},
    solver::Search,
};
use tonic::{Status, transport::Channel};

use crate::common::{
    Daemon,
    boards::{EASY, EASY_SOLUTION},
};

implement!([Debug]: ValidationJob);
const _: Search = Search::Variant;

/// `buf breaking` guards the fields. prost derives these traits only while the fields allow it.
mod messages {
    use std::{fmt::Debug, hash::Hash};

    use sudokud::proto::*;

    implement!([Copy + Eq + Hash + Default + prost::Message]: ValidationTotals, WholeBoardRules);
    implement!([Clone + Eq + Hash + Default + prost::Message]: Rule);
    implement!([Clone + PartialEq + Default + prost::Message]:
        Branch, ClientUsage, Link, PackedValidations, ValidateBatchRequest, ValidateBatchResponse,
        ValidateResult
    );
    implement!([Copy + Debug + Default + Hash + Ord + TryFrom<i32> + Into<i32>]:
        Algorithm, Difficulty, Ending, Outcome, Reason, RuleKind, Search, Symmetry, Technique, Unit
    );
    // The cells of the packed forms are shared, not copied.
    const _: fn(ValidateBatchRequest, PackedResults) -> [bytes::Bytes; 2] =
        |request, results| [request.packed_answers, results.canonical_forms];
}

async fn every_call(mut stub: SudokuServiceClient<Channel>) -> Result<(), Status> {
    let requests = tokio_stream::once(proto::ValidateBatchRequest::default());
    let _: Option<proto::ValidateBatchResponse> =
        stub.validate_batch(requests).await?.get_mut().message().await?;
    Ok(())
}

/// A service spawns its jobs, so their futures must be `Send`.
fn spawned(mut solving: client::Job, mut validating: ValidationJob) {
    tokio::spawn(async move { (solving.next().await, validating.next().await) });
}

#[tokio::test]
async fn answers_are_validated_as_they_were() -> Result<(), client::Error> {
    let daemon = Daemon::start(&[]);
    let client = Client::builder(daemon.address.clone()).name("grader").build()?;
    let item = |answer: String| proto::ValidateRequest {
        board: Some(proto::Board { cells: EASY.into(), ..proto::Board::default() }),
        answer,
        find_mistakes: true,
        ..proto::ValidateRequest::default()
    };
    let items = [EASY_SOLUTION.into(), EASY.replacen('.', "1", 1)].map(item);
    let mut job: ValidationJob = client.validate(tokio_stream::iter(items));
    let mut verdicts = Vec::new();
    while let Some(proto::ValidateResult { index, response, .. }) = job.next().await? {
        let response = response.unwrap();
        verdicts.push((index, response.valid, response.mistakes));
    }
    assert_eq!(verdicts, [(0, true, vec![]), (1, false, vec![2])]);
    assert_eq!(job.resent(), 0_u64);
    Ok(())
}
