//! One client of the soak. It draws a behaviour, checks all that comes back, rests, and goes on.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use sudokud::proto::{
    GenerateRequest, GenerateResponse, Outcome, SolveOptions, SolveRequest, SolveResponse,
    SolveResult,
};
use tokio::time::sleep;
use tonic::{Code, Status};

use crate::common::{
    Daemon,
    boards::{EASY, HARD, Random, SPARSE, STALLER, solves},
    calls::{board, for_a_minute, messages, packed, with_options},
    raw::{Call, Connection, framed, framed_bytes},
};

/// How often each thing happened.
type Tally = BTreeMap<String, u64>;

#[derive(Clone, Copy, Debug)]
enum Behaviour {
    Unary,
    Packed,
    OneBoardAFrame,
    MixedSizesWithExtras,
    Generating,
    Cancelling,
    Vanishing,
    Late,
    Stalling,
    Oversize,
    Undecodable,
}

impl Behaviour {
    const ALL: [Self; 11] = {
        use Behaviour::*;
        [
            Unary,
            Packed,
            OneBoardAFrame,
            MixedSizesWithExtras,
            Generating,
            Cancelling,
            Vanishing,
            Late,
            Stalling,
            Oversize,
            Undecodable,
        ]
    };

    /// The status that its call must end with, and words of the message.
    fn ending(self) -> (Code, &'static str) {
        match self {
            Self::Cancelling | Self::Vanishing => (Code::Cancelled, ""),
            Self::Late => (Code::DeadlineExceeded, ""),
            Self::Stalling => (Code::ResourceExhausted, ""),
            Self::Oversize => (Code::ResourceExhausted, "max_message_bytes"),
            Self::Undecodable => (Code::InvalidArgument, "decode"),
            _ => (Code::Ok, ""),
        }
    }
}

struct Puzzle {
    cells: String,
    shape: (usize, usize),
    outcome: Outcome,
}

impl AsRef<str> for Puzzle {
    fn as_ref(&self) -> &str {
        &self.cells
    }
}

struct Client {
    daemon: Arc<Daemon>,
    connection: Connection,
    random: Random,
    tally: Tally,
}

pub async fn run(daemon: Arc<Daemon>, seed: u64, end: Instant) -> Tally {
    let connection = Connection::open(&daemon).await;
    let mut client = Client { daemon, connection, random: Random(seed), tally: Tally::new() };
    while Instant::now() < end {
        client.rest(3000).await;
        let behaviour = Behaviour::ALL[client.random.below(Behaviour::ALL.len())];
        let status = client.act(behaviour).await.err().unwrap_or(Status::ok(""));
        let (code, words) = behaviour.ending();
        if status.message().contains("retry in") {
            let is_memory = status.message().contains("max_memory");
            client.count(if is_memory {
                "calls refused for memory"
            } else {
                "calls refused by a quota"
            });
        } else {
            assert!(
                status.code() == code && status.message().contains(words),
                "{behaviour:?}: {status:?}"
            );
            client.count(&format!("calls: {behaviour:?}"));
        }
    }
    client.tally
}

impl Client {
    async fn act(&mut self, behaviour: Behaviour) -> Result<(), Status> {
        let slow = || with_options(messages(&[STALLER; 20]), for_a_minute());
        match behaviour {
            Behaviour::Unary => {
                for puzzle in
                    self.puzzles(20).iter().filter(|puzzle| puzzle.outcome != Outcome::Malformed)
                {
                    let request = SolveRequest { board: Some(board(&puzzle.cells)), options: None };
                    let response =
                        self.connection.unary("Solve", &[], &request).await.message().await?;
                    let SolveResponse { result } = response.unwrap();
                    self.check(puzzle, &result.unwrap());
                }
                Ok(())
            }
            Behaviour::Packed => {
                let puzzles = self.puzzles(2000);
                let call = self.connection.batch(&packed(&puzzles, (3, 3))).await;
                self.finish(call, &puzzles).await
            }
            Behaviour::OneBoardAFrame => {
                let puzzles = self.puzzles(200);
                let mut call = self.connection.call("SolveBatch", &[]).await;
                for puzzle in &puzzles {
                    call.send(framed(&messages(&[puzzle]))).await;
                }
                self.finish(call, &puzzles).await
            }
            Behaviour::MixedSizesWithExtras => {
                let sparse = |shape| Puzzle {
                    cells: self.random.puzzle(shape, 3),
                    shape,
                    outcome: Outcome::Multiple,
                };
                let puzzles = [(2, 2), (2, 3), (3, 3), (3, 4), (4, 4), (5, 5)].map(sparse);
                let options = SolveOptions {
                    solution_limit: 20,
                    extra_solution_limit: 1000,
                    ..Default::default()
                };
                let call = self.connection.batch(&with_options(messages(&puzzles), options)).await;
                self.finish(call, &puzzles).await
            }
            Behaviour::Generating => {
                let request = GenerateRequest { count: 20, ..Default::default() };
                let mut call = self.connection.unary("Generate", &[], &request).await;
                let mut puzzles = Vec::new();
                while let Some(response) = call.message::<GenerateResponse>().await? {
                    puzzles.extend(response.puzzles);
                }
                assert_eq!(puzzles.len(), 20);
                for puzzle in puzzles {
                    assert!(solves(
                        puzzle.board.unwrap().cells.as_bytes(),
                        puzzle.solution.as_bytes(),
                        (3, 3)
                    ));
                }
                Ok(())
            }
            Behaviour::Cancelling | Behaviour::Vanishing => {
                let call = self.connection.batch(&slow()).await;
                self.rest(40).await;
                match behaviour {
                    Behaviour::Cancelling => call.cancel(),
                    _ => self.connection = Connection::open(&self.daemon).await,
                }
                Err(Status::cancelled(""))
            }
            Behaviour::Late => {
                let mut call = self.connection.call("SolveBatch", &[("grpc-timeout", "20m")]).await;
                call.send(framed(&slow())).await;
                Err(call.failure().await)
            }
            Behaviour::Stalling => {
                let puzzles = self.puzzles(1000);
                let request = framed(&packed(&puzzles, (3, 3)));
                let mut call = self.connection.call("SolveBatch", &[]).await;
                // Only the daemon's ending the call lets this many through.
                for _ in 0..50 {
                    call.send(request.clone()).await;
                }
                // Half of these clients come back in time to read the status.
                self.rest(6000).await;
                self.finish(call, &puzzles).await
            }
            Behaviour::Oversize | Behaviour::Undecodable => {
                let puzzles = self.puzzles(50);
                let mut call = self.connection.batch(&messages(&puzzles)).await;
                let bytes = if matches!(behaviour, Behaviour::Oversize) { 5 << 20 } else { 100 };
                call.send(framed_bytes(&vec![0xff; bytes])).await;
                self.finish(call, &puzzles).await
            }
        }
    }

    /// Shuffled 9x9 boards of known outcomes, most of them easy.
    fn puzzles(&mut self, count: usize) -> Vec<Puzzle> {
        let puzzle = |_| {
            let (cells, outcome) = match self.random.below(500) {
                0 => (SPARSE.to_owned(), Outcome::Unsolvable),
                1..10 => (self.random.shuffle(HARD, (3, 3)), Outcome::Unique),
                10..20 => (self.random.puzzle((3, 3), 14), Outcome::Multiple),
                20..30 => {
                    (self.random.shuffle(&EASY.replacen('.', "5", 1), (3, 3)), Outcome::Conflict)
                }
                30..40 => (EASY.replacen('.', "?", 1), Outcome::Malformed),
                _ => (self.random.shuffle(EASY, (3, 3)), Outcome::Unique),
            };
            Puzzle { cells, shape: (3, 3), outcome }
        };
        (0..count).map(puzzle).collect()
    }

    /// Ends the input of a stream that has sent `puzzles` once or more, and checks its results.
    async fn finish(&mut self, mut call: Call, puzzles: &[Puzzle]) -> Result<(), Status> {
        call.end();
        let (results, status) = call.results().await;
        assert!(status.is_err() || results.len() == puzzles.len());
        for ((index, result), puzzle) in (0..).zip(&results).zip(puzzles.iter().cycle()) {
            assert_eq!(result.index, index);
            self.check(puzzle, result);
        }
        status
    }

    fn check(&mut self, puzzle: &Puzzle, result: &SolveResult) {
        assert_eq!(result.outcome(), puzzle.outcome, "{}", puzzle.cells);
        if matches!(puzzle.outcome, Outcome::Unique | Outcome::Multiple) {
            for solution in result.extra_solutions.iter().chain([&result.solution]) {
                assert!(
                    solves(puzzle.cells.as_bytes(), solution.as_bytes(), puzzle.shape),
                    "{}",
                    puzzle.cells
                );
            }
        }
        self.count("results checked");
    }

    async fn rest(&mut self, longest_ms: usize) {
        sleep(Duration::from_millis(self.random.below(longest_ms) as u64)).await;
    }

    fn count(&mut self, what: &str) {
        *self.tally.entry(what.to_owned()).or_default() += 1;
    }
}
