use std::sync::atomic::AtomicBool;

use futures_util::FutureExt;
use prometheus_client::metrics::gauge::Gauge;
use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::{schedule::Entry, *};
use crate::solver::Cancelled;

const MIB: usize = 1 << 20;
const LITTLE: Needs = Needs { at_first: MIB, at_most: MIB };

fn pool(workers: usize) -> Pool {
    Pool::start(workers, PoolMetrics::default()).unwrap()
}

fn share() -> Arc<Share> {
    Arc::new(Share::new(String::new(), Default::default()))
}

/// Clients of one budget of this many MiB.
fn accounts<const N: usize>(mib: usize) -> [Account; N] {
    let memory = Memory::new(mib * MIB, Gauge::default());
    [(); N].map(|()| memory.account(share()))
}

async fn quick_call(pool: &Pool, account: &Account) -> Result<u32, Failed> {
    let mut call = pool.call(account, Class::Unary);
    let sender = call.sender().clone();
    call.sender().submit(move |_: &Turn| {
        sender.send(7);
        Progress::Done
    });
    call.recv().await
}

/// Starts a search that ends only when cancelled. It tells its call whenever it starts or stops.
fn endless(pool: &Pool, account: &Account, needs: Needs) -> Call<&'static str> {
    let call = pool.call(account, Class::Stream);
    let sender = call.sender().clone();
    call.sender().submit_slow(needs, move |watch| {
        sender.send("started");
        while watch().is_ok() {}
        sender.send("stopped");
        Err(Cancelled)
    });
    call
}

/// The turns that each call gets of 4,800, when all have work and every turn is a whole slice.
fn turns(calls: &[Call<()>]) -> Vec<usize> {
    for call in calls {
        call.sender().submit(|_: &Turn| Progress::Yield);
    }
    let mut turns = vec![0; calls.len()];
    let shared = Arc::clone(&calls[0].owner().shared);
    let mut schedule = lock(&shared.schedule);
    for _ in 0..4800 {
        let (entry, _): (Entry, _) = schedule.take(true).unwrap();
        turns[calls.iter().position(|call| call.owner().id == entry.owner.id).unwrap()] += 1;
        schedule.charge(&entry.owner, SLICE);
        schedule.put_back(entry);
    }
    turns
}

#[test]
fn clients_share_time_by_weight_and_then_among_their_calls() {
    let (pool, [one, many]) = (pool(0), accounts(1));
    for (weight, own_turns) in [(1, 2400), (3, 3600)] {
        one.share().set_weight(weight);
        let accounts = [&one].into_iter().chain([&many; 16]);
        let calls: Vec<_> = accounts.map(|account| pool.call(account, Class::Stream)).collect();
        let turns = turns(&calls);
        assert!(turns[0].abs_diff(own_turns) <= 4, "{turns:?}");
        assert!(turns[1..].iter().all(|n| n.abs_diff((4800 - own_turns) / 16) <= 1), "{turns:?}");
    }
}

#[test]
fn a_client_that_was_away_cannot_claim_the_time_that_it_missed() {
    let (pool, [early, late]) = (pool(0), accounts(1));
    turns(&[pool.call(&early, Class::Stream)]);
    let turns = turns(&[&early, &late].map(|account| pool.call(account, Class::Stream)));
    assert!((2400..2430).contains(&turns[1]), "{turns:?}");
}

#[tokio::test]
async fn short_searches_flow_while_long_ones_hold_or_await_all_the_memory() {
    let (pool, [client]) = (pool(1), accounts(64));
    let needs = Needs { at_first: MIB, at_most: 40 * MIB };
    let mut first = endless(&pool, &client, needs);
    assert_eq!(first.recv().await, Ok("started"));
    while client.share().memory() != needs.at_most {
        thread::yield_now();
    }
    let mut second = endless(&pool, &client, needs);
    assert_eq!([second.recv().await, second.recv().await], [Ok("started"), Ok("stopped")]);

    let mut short = pool.call(&client, Class::Stream);
    let sender = short.sender().clone();
    short.sender().submit_slow(needs, move |_| {
        sender.send(());
        Ok(())
    });
    assert_eq!((short.recv().await, quick_call(&pool, &client).await), (Ok(()), Ok(7)));

    // Cancelling a call ends its search, and passes its memory on.
    drop(first);
    assert_eq!(second.recv().await, Ok("started"));
}

#[tokio::test]
async fn no_more_searches_run_at_once_than_there_are_workers() {
    let (pool, [client]) = (pool(1), accounts(64));
    let running = Arc::new(AtomicBool::new(false));
    let mut calls = [(); 3].map(|()| pool.call(&client, Class::Stream));
    for call in &calls {
        let (sender, running) = (call.sender().clone(), Arc::clone(&running));
        call.sender().submit_slow(LITTLE, move |watch| {
            let alone = (0..50).all(|_| {
                let alone = !running.swap(true, Ordering::SeqCst);
                thread::sleep(Duration::from_micros(200));
                running.store(false, Ordering::SeqCst);
                alone && watch().is_ok()
            });
            sender.send(alone);
            Ok(())
        });
    }
    for call in &mut calls {
        assert_eq!(call.recv().await, Ok(true));
    }
}

#[tokio::test]
async fn a_panic_fails_its_own_call_and_the_worker_lives() {
    let (pool, [client]) = (pool(1), accounts(64));
    for _ in 0..5 {
        let [mut quick, mut slow] = [(); 2].map(|()| pool.call::<()>(&client, Class::Stream));
        quick.sender().submit(|_: &Turn| panic!("injected"));
        slow.sender().submit_slow(LITTLE, |_| panic!("injected"));
        assert_eq!((quick.recv().await, slow.recv().await), (Err(Failed), Err(Failed)));
        assert_eq!(quick_call(&pool, &client).await, Ok(7));
    }
}

#[test]
fn a_stream_keeps_its_reserve_and_a_client_its_share_when_the_daemon_is_full() {
    let chunk = Admission::RESERVED;
    let in_flight = Gauge::default();
    let admission = Admission::new(4 * chunk, 4 * chunk, in_flight.clone());
    let fill = |client: &Arc<Share>| {
        let allowance = admission.allowance(Arc::clone(client));
        std::iter::from_fn(move || allowance.try_admit(10, chunk)).collect::<Vec<_>>()
    };
    let (hog, other) = (share(), share());
    let held = [&hog, &hog, &hog, &other].map(fill);
    assert_eq!(held.each_ref().map(Vec::len), [4, 2, 1, 3]);
    assert_eq!(in_flight.get(), 100);
    drop(held);
    assert_eq!((in_flight.get(), fill(&other).len()), (0, 4));
}

#[test]
fn a_client_that_holds_all_that_it_may_leaves_room_for_others_and_for_its_own_small_calls() {
    let [hog, other] = accounts(256);
    let fill = |stage| std::iter::from_fn(|| hog.try_reserve(stage, 4 * MIB)).collect::<Vec<_>>();
    let held = [Stage::Request, Stage::Unpacked, Stage::Boards, Stage::Search].map(fill);
    assert!(held.iter().all(|stage| !stage.is_empty()));
    assert!(other.try_reserve(Stage::Request, 4 * MIB).is_some());
    assert!(hog.try_reserve(Stage::Request, 4096).is_some());
}

#[test]
fn waiters_are_served_in_turn_and_one_that_leaves_holds_up_nobody() {
    let [client] = accounts(8);
    let held = client.try_reserve(Stage::Request, 3 * MIB).unwrap();
    let [mut gone, mut large, mut less] =
        [4, 4, 1].map(|mib| Box::pin(client.reserve(Stage::Request, mib * MIB)));
    assert!([&mut gone, &mut large, &mut less].iter_mut().all(|w| w.now_or_never().is_none()));
    drop((gone, held));
    let large = large.now_or_never().unwrap();
    assert!((&mut less).now_or_never().is_none());
    drop(large);
    assert!(less.now_or_never().is_some());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(64) })]

    /// Each piece of work holds its memory while it asks for the next stage's.
    #[test]
    fn work_of_any_size_gets_through_any_budget(
        mib in 1..64_usize,
        work in vec((0..3_usize, vec(1..24 * MIB, 4)), 1..40),
    ) {
        let reserved = Gauge::default();
        let memory = Memory::new(mib * MIB, reserved.clone());
        let clients = [(); 3].map(|()| memory.account(share()));
        let pass = async |(client, sizes): &(usize, Vec<usize>)| {
            let mut held = Vec::new();
            let stages = [Stage::Request, Stage::Unpacked, Stage::Boards, Stage::Search];
            for (stage, &bytes) in stages.into_iter().zip(sizes) {
                held.push(clients[*client].reserve(stage, bytes).await);
                let mut yielded = false;
                std::future::poll_fn(|_| match std::mem::replace(&mut yielded, true) {
                    true => std::task::Poll::Ready(()),
                    false => std::task::Poll::Pending,
                }).await;
            }
        };
        let mut open: Vec<_> = work.iter().map(|work| Box::pin(pass(work))).collect();
        for _ in 0..10 * work.len() {
            open.retain_mut(|work| work.now_or_never().is_none());
            prop_assert!(reserved.get() as usize <= (mib + 4 * 24) * MIB);
        }
        prop_assert_eq!((open.len(), reserved.get()), (0, 0));
    }
}
