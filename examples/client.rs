//! Solves the boards on standard input, one a line, on one or more daemons.
//!
//! ```text
//! cargo run --example client -- http://127.0.0.1:50051 < examples/puzzles.txt
//! ```

use std::{env, error::Error, io, thread};

use sudokud::{
    client::{Builder, Client},
    proto::{Board, SolveOptions},
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut urls = env::args().skip(1);
    let first = urls.next().ok_or("usage: client URL... < BOARDS")?;
    let client = urls.fold(Client::builder(first), Builder::server).build()?;

    // The job draws boards only as fast as it is answered, so the input may be of any length.
    let (sender, boards) = mpsc::channel(1024);
    let reader = thread::spawn(move || -> io::Result<()> {
        for (line, number) in io::stdin().lines().zip(1u64..) {
            let cells = line?;
            if cells.is_empty() || cells.starts_with('#') {
                continue;
            }
            let board = Board { cells, id: format!("line {number}"), ..Board::default() };
            if sender.blocking_send(board).is_err() {
                break;
            }
        }
        Ok(())
    });

    let mut job = client.solve(ReceiverStream::new(boards), SolveOptions::default());
    while let Some(result) = job.next().await? {
        println!("{}: {:?} {}{}", result.id, result.outcome(), result.solution, result.detail);
    }
    eprintln!("{} boards resent", job.resent());
    Ok(reader.join().map_err(|_| "the reader panicked")??)
}
