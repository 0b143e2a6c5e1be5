//! Time on the workers.

use super::*;
use crate::pool::turn::SLICE;

/// The turns that each call gets of 4,800, when all have work and every turn is a whole slice.
fn turns(pool: &Pool, calls: &[Call<()>]) -> Vec<usize> {
    for call in calls {
        call.sender().submit(|_: &mut Turn| Progress::Yield);
    }
    let mut turns = vec![0; calls.len()];
    let mut schedule = lock(&pool.workers.schedule);
    for _ in 0..4800 {
        let entry = schedule.take(true).unwrap().entry;
        turns[calls.iter().position(|call| call.sender().owner.id == entry.owner.id).unwrap()] += 1;
        schedule.charge(&entry.owner, SLICE);
        schedule.put_back(entry);
    }
    turns
}

#[test]
fn clients_share_time_by_weight_and_then_among_their_calls() {
    let (pool, [one, many]) = pool(0, 1);
    for (weight, own_turns) in [(1, 2400), (3, 3600)] {
        one.share().set_weight(weight);
        let accounts = [&one].into_iter().chain([&many; 16]);
        let calls: Vec<_> = accounts.map(|account| pool.call(account, Work::Other)).collect();
        let turns = turns(&pool, &calls);
        assert!(turns[0].abs_diff(own_turns) <= 4, "{turns:?}");
        assert!(turns[1..].iter().all(|n| n.abs_diff((4800 - own_turns) / 16) <= 1), "{turns:?}");
    }
}

#[test]
fn a_client_that_was_away_cannot_claim_the_time_that_it_missed() {
    let (pool, [early, late]) = pool(0, 1);
    turns(&pool, &[pool.call(&early, Work::Other)]);
    let turns = turns(&pool, &[&early, &late].map(|account| pool.call(account, Work::Other)));
    assert!((2400..2430).contains(&turns[1]), "{turns:?}");
}

#[test]
fn work_outside_the_pool_is_charged_and_ends_for_a_client_that_is_ahead_of_one_that_waits() {
    let (pool, [eager, patient]) = pool(0, 1);
    pool.at_once(&eager, Work::Solve, SLICE, |_| ());
    assert!(eager.share().totals().busy_seconds.get() >= SLICE.as_secs_f64());
    assert!(eager.usage().worker_time() >= SLICE && !pool.must_queue(&eager));

    let waiting = pool.call::<()>(&patient, Work::Other);
    waiting.sender().submit(|_: &mut Turn| Progress::Done);
    assert!(pool.must_queue(&eager) && !pool.must_queue(&patient));
}
