//! Searches on their own threads.

use std::{
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    thread,
    time::Instant,
};

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;

/// Starts a search that holds these bytes, and ends only when it is interrupted. It tells its call
/// when it has outlasted its trial, and when it stops.
fn endless(pool: &Pool, account: &Account, bytes: usize) -> Call<&'static str> {
    let call = pool.call(account, Work::Other);
    let sender = call.sender().clone();
    call.sender().set_aside(move |effort| {
        let (long, mut is_long) = (effort.worked() + Duration::from_millis(100), false);
        while effort.allow(bytes).is_ok() {
            if !is_long && effort.worked() > long {
                is_long = true;
                sender.send("long");
            }
        }
        sender.send("stopped");
        Err(Interrupted)
    });
    call
}

#[tokio::test]
async fn short_searches_flow_while_long_ones_hold_or_await_all_the_memory() {
    let (pool, [client]) = pool(1, 64);
    let mut first = endless(&pool, &client, 20 * MIB);
    assert_eq!(next(&mut first).await, Ok("long"));
    let mut second = endless(&pool, &client, 20 * MIB);
    assert_eq!(next(&mut second).await, Ok("stopped"));

    let mut short = pool.call(&client, Work::Other);
    let sender = short.sender().clone();
    short.sender().set_aside(move |_| {
        sender.send(());
        Ok(())
    });
    assert_eq!((next(&mut short).await, quick_call(&pool, &client).await), (Ok(()), Ok(7)));

    // Cancelling a call ends its search, and passes its memory on.
    drop(first);
    assert_eq!(next(&mut second).await, Ok("long"));
}

#[tokio::test]
async fn the_client_that_holds_most_gives_way_to_another() {
    let (pool, [hog, other]) = pool(1, 64);
    let mut older = endless(&pool, &hog, 12 * MIB);
    assert_eq!(next(&mut older).await, Ok("long"));
    let mut younger = endless(&pool, &hog, 12 * MIB);
    assert_eq!(next(&mut younger).await, Ok("long"));
    let mut newcomer = endless(&pool, &other, 12 * MIB);
    assert_eq!((next(&mut newcomer).await, next(&mut younger).await), (Ok("long"), Ok("stopped")));
    drop(newcomer);
    assert_eq!(next(&mut younger).await, Ok("long"));
}

#[tokio::test]
async fn a_search_gives_way_even_while_other_tasks_take_all_its_calls_turns() {
    let (pool, [hog, other]) = pool(1, 64);
    // Each call offers two searches, so these fill the four trial seats.
    let busy_calls = [(); 2].map(|()| pool.call::<()>(&hog, Work::Other));
    for call in &busy_calls {
        call.sender().submit(|_: &mut Turn| Progress::Yield);
        for _ in 0..2 {
            call.sender().set_aside(|effort| {
                loop {
                    effort.allow(0)?;
                }
            });
        }
    }
    let mut newcomer = pool.call(&other, Work::Other);
    let sender = newcomer.sender().clone();
    newcomer.sender().set_aside(move |_| {
        sender.send(());
        Ok(())
    });
    assert_eq!(next(&mut newcomer).await, Ok(()));
}

#[tokio::test]
async fn no_more_searches_run_at_once_than_there_are_workers() {
    let (pool, [client]) = pool(1, 64);
    let running = Arc::new(AtomicBool::new(false));
    let mut calls = [(); 3].map(|()| pool.call(&client, Work::Other));
    for call in &calls {
        let (sender, running) = (call.sender().clone(), Arc::clone(&running));
        call.sender().set_aside(move |effort| {
            let mut alone = true;
            while effort.worked() < Duration::from_millis(10) {
                alone &= !running.swap(true, SeqCst);
                thread::yield_now();
                running.store(false, SeqCst);
                effort.allow(0)?;
            }
            sender.send(alone);
            Ok(())
        });
    }
    for call in &mut calls {
        assert_eq!(next(call).await, Ok(true));
    }
}

#[tokio::test]
async fn a_panic_fails_its_own_call_and_the_worker_lives() {
    let (pool, [client]) = pool(1, 64);
    for _ in 0..20 {
        let [mut quick, mut slow] = [(); 2].map(|()| pool.call::<()>(&client, Work::Other));
        quick.sender().submit(|_: &mut Turn| panic!("injected"));
        slow.sender().set_aside(|_| panic!("injected"));
        assert_eq!((next(&mut quick).await, next(&mut slow).await), (Err(Failed), Err(Failed)));
        assert_eq!(quick_call(&pool, &client).await, Ok(7));
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(24) })]

    /// Each search grows through its sizes, a turn at each.
    #[test]
    fn every_search_that_is_not_cancelled_ends_within_the_budget_and_the_threads(
        mib in 16..128_usize,
        searches in vec((0..4_usize, vec(0..24 * MIB, 1..4), prop::bool::weighted(0.2)), 1..40),
    ) {
        let (pool, clients) = pool::<4>(1, mib);
        let [under_way, most_under_way, most_held] = [(); 3].map(|()| Arc::new(AtomicUsize::new(0)));
        let held = |clients: &[Account]| clients.iter().map(|it| it.share().memory()).sum::<usize>();
        let mut calls = Vec::new();
        for (client, sizes, is_cancelled) in searches {
            let call = pool.call(&clients[client], Work::Other);
            let (sender, clients) = (call.sender().clone(), clients.clone());
            let [under_way, most_under_way, most_held] = [&under_way, &most_under_way, &most_held].map(Arc::clone);
            call.sender().set_aside(move |effort| {
                most_under_way.fetch_max(under_way.fetch_add(1, SeqCst) + 1, SeqCst);
                let searched = sizes.iter().try_for_each(|&bytes| {
                    let until = effort.worked() + turn::SLICE;
                    while effort.worked() < until {
                        effort.allow(bytes)?;
                        most_held.fetch_max(held(&clients), SeqCst);
                    }
                    Ok(())
                });
                under_way.fetch_sub(1, SeqCst);
                searched.map(|()| sender.send(()))
            });
            calls.push((call, is_cancelled));
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        while let Some((mut call, is_cancelled)) = calls.pop() {
            if !is_cancelled {
                prop_assert_eq!(runtime.block_on(next(&mut call)), Ok(()));
            }
        }
        let started = Instant::now();
        while held(&clients) > 0 {
            prop_assert!(started.elapsed() < PATIENCE);
            thread::yield_now();
        }
        // The overdraft is one search, which asks for an eighth more than it needs.
        prop_assert!(most_held.load(SeqCst) <= mib * MIB / 16 * 10 + 27 * MIB);
        prop_assert!(most_under_way.load(SeqCst) <= 17);
    }
}
