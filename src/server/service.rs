//! The methods of `SudokuService`. By the time one runs, the transport has admitted its call.

use std::sync::Arc;

use tonic::{Request, Response, Status, Streaming};

use super::{
    batch::Batch,
    daemon::{BoardCount, Daemon},
    explain,
    generate::Generation,
    solve, status, validate,
};
use crate::wire::proto::{self, sudoku_service_server::SudokuService};

type Reply<T> = Result<Response<T>, Status>;

pub(super) struct Service(pub Arc<Daemon>);

#[tonic::async_trait]
impl SudokuService for Service {
    type SolveBatchStream = Batch;
    type GenerateStream = Generation;

    async fn validate(
        &self,
        request: Request<proto::ValidateRequest>,
    ) -> Reply<proto::ValidateResponse> {
        let count = BoardCount::of(&request);
        Ok(one_board(&count, validate::validate(request.into_inner())?))
    }

    async fn solve(&self, request: Request<proto::SolveRequest>) -> Reply<proto::SolveResponse> {
        let count = BoardCount::of(&request);
        Ok(one_board(&count, solve::solve(&self.0, request.into_inner()).await?))
    }

    async fn solve_batch(
        &self,
        request: Request<Streaming<proto::SolveBatchRequest>>,
    ) -> Reply<Batch> {
        let count = BoardCount::of(&request);
        Ok(Response::new(Batch::new(Arc::clone(&self.0), request.into_inner(), count)?))
    }

    async fn get_status(
        &self,
        _: Request<proto::GetStatusRequest>,
    ) -> Reply<proto::GetStatusResponse> {
        Ok(Response::new(status::status(&self.0)))
    }

    async fn generate(&self, request: Request<proto::GenerateRequest>) -> Reply<Generation> {
        let count = BoardCount::of(&request);
        Ok(Response::new(Generation::new(Arc::clone(&self.0), request.into_inner(), count)?))
    }

    async fn explain(
        &self,
        request: Request<proto::ExplainRequest>,
    ) -> Reply<proto::ExplainResponse> {
        let count = BoardCount::of(&request);
        Ok(one_board(&count, explain::explain(&self.0, request.into_inner()).await?))
    }
}

fn one_board<T>(count: &BoardCount, response: T) -> Response<T> {
    count.add(1);
    Response::new(response)
}
