//! What only a fault inside the daemon can show. Everything else is tested from outside.

use clap::Parser;
use tonic::Code;

use super::{Config, Server, stream::POISON};
use crate::proto::{self, sudoku_service_client::SudokuServiceClient};

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    config: Config,
}

#[tokio::test]
async fn a_worker_panic_fails_its_calls_and_the_pool_keeps_its_size() {
    let flags =
        Flags::parse_from(["", "--listen=127.0.0.1:0", "--metrics-listen=off", "--workers=1"]);
    let server = Server::bind(&flags.config, None).await.unwrap();
    let url = format!("http://{}", server.listener);
    tokio::spawn(server.run(std::future::pending));
    let mut client = SudokuServiceClient::connect(url).await.unwrap();

    let board = proto::Board { cells: ".".repeat(81), ..Default::default() };
    // A call for an extra solution always goes to a worker.
    let options = |max_recursions| {
        Some(proto::SolveOptions { max_recursions, extra_solution_limit: 1, ..Default::default() })
    };
    let unary =
        |budget| proto::SolveRequest { board: Some(board.clone()), options: options(budget) };
    let batch = |budget| proto::SolveBatchRequest {
        options: options(budget),
        boards: vec![board.clone()],
        ..Default::default()
    };

    for _ in 0..3 {
        assert_eq!(client.solve(unary(POISON)).await.unwrap_err().code(), Code::Internal);

        let requests = tokio_stream::iter([batch(0), batch(POISON), batch(0)]);
        let mut responses = client.solve_batch(requests).await.unwrap().into_inner();
        let status = loop {
            match responses.message().await {
                Ok(Some(response)) => {
                    assert!(response.results.iter().all(|result| result.index == 0))
                }
                Ok(None) => panic!("the stream ended OK with a result missing"),
                Err(status) => break status,
            }
        };
        assert_eq!(status.code(), Code::Internal);

        // The only worker is still there.
        let result = client.solve(unary(0)).await.unwrap().into_inner().result.unwrap();
        assert_eq!(result.outcome(), proto::Outcome::Multiple);
    }
}
