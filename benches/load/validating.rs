//! What validating costs the daemon, beside solving the same boards.

use std::{fs, iter};

use sudokud::proto::ValidateBatchRequest;

use crate::{
    REQUEST, Report,
    common::{self, Daemon, calls::packed},
};

const REQUESTS: usize = 2500;
const ROUNDS: usize = 5;

pub async fn cost(report: &mut Report) {
    let Ok(text) = fs::read_to_string(common::shared("corpora/9x9_kaggle.txt")) else {
        return println!("skipping validation: no 9x9_kaggle");
    };
    let solve = packed(&text.lines().take(REQUEST).collect::<Vec<_>>(), (3, 3));
    let daemon = Daemon::start(&["--workers=1"]);
    let mut client = daemon.client().await;
    let results = common::calls::batch(&mut client, vec![solve.clone()]).await;
    let answers: String = results.iter().map(|result| result.solution.as_str()).collect();
    let puzzles = ValidateBatchRequest { packed: solve.packed.clone(), ..Default::default() };
    let answered = ValidateBatchRequest { packed_answers: answers.into(), ..puzzles.clone() };

    // Nanoseconds of the daemon's processor time for each board: solving, and then validating.
    let mut best = [f64::MAX; 3];
    let seconds = || daemon.metric("process_cpu_seconds_total", &[]);
    for kind in (0..ROUNDS).flat_map(|_| 0..3) {
        let before = seconds();
        if kind == 0 {
            let requests = tokio_stream::iter(iter::repeat_n(solve.clone(), REQUESTS));
            let mut responses = client.solve_batch(requests).await.unwrap().into_inner();
            while responses.message().await.unwrap().is_some() {}
        } else {
            let request = [&puzzles, &answered][kind - 1].clone();
            let requests = tokio_stream::iter(iter::repeat_n(request, REQUESTS));
            let mut responses = client.validate_batch(requests).await.unwrap().into_inner();
            while let Some(response) = responses.message().await.unwrap() {
                assert!(response.packed.unwrap().valid.iter().all(|&valid| valid));
            }
        }
        best[kind] = best[kind].min((seconds() - before) * 1e9 / (REQUEST * REQUESTS) as f64);
    }
    for (what, nanos) in [("puzzles", best[1]), ("answers", best[2])] {
        let note = format!("{nanos:.0} ns a board against {:.0}", best[0]);
        report.at_most(
            &format!("Cost of validating {what}, to solving"),
            nanos / best[0],
            1.0,
            "x",
            &note,
        );
    }
}
