//! Admission, and the memory budget.

use futures_util::FutureExt;
use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;

#[test]
fn small_calls_have_room_whatever_the_others_hold() {
    let (_pool, [hog, other, small]) = pool(0, 64);
    let _overdrawn = [hog.charge(Stage::Search, 100 * MIB), hog.charge(Stage::Boards, 100 * MIB)];
    let _all_that_it_may: Vec<_> =
        std::iter::from_fn(|| hog.try_reserve(Stage::Request, 8192)).collect();
    assert!(other.try_reserve(Stage::Request, MIB).is_none());
    assert!(small.try_reserve(Stage::Boards, 200 << 10).is_some());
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
    let (_pool, [hog, other]) = pool(0, 512);
    let fill = |stage| std::iter::from_fn(|| hog.try_reserve(stage, 4 * MIB)).collect::<Vec<_>>();
    let held = [Stage::Request, Stage::Unpacked, Stage::Boards].map(fill);
    assert!(held.iter().all(|stage| !stage.is_empty()));
    assert!(other.try_reserve(Stage::Request, 4 * MIB).is_some());
    assert!(hog.try_reserve(Stage::Request, 4096).is_some());
}

#[test]
fn waiters_are_served_in_turn_and_one_that_leaves_holds_up_nobody() {
    let (_pool, [client]) = pool(0, 12);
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
            let stages = [Stage::Request, Stage::Unpacked, Stage::Boards, Stage::Json];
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
