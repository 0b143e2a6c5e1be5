use std::sync::atomic::AtomicBool;

use super::*;

/// Runs a closure as a task.
struct Once<F>(F);

impl<F: FnMut() + Send + 'static> Task for Once<F> {
    fn run(&mut self, _: &Turn) -> Step {
        self.0();
        Step::Done
    }
}

fn pool(workers: usize) -> Pool {
    Pool::start(workers, PoolMetrics::default()).unwrap()
}

async fn quick_call(pool: &Pool, class: Class) -> Result<u32, Failed> {
    let mut call = pool.call(class);
    let sender = call.sender().clone();
    call.sender().submit(Once(move || sender.send(7)));
    call.recv().await
}

/// Starts a search that ends only when cancelled, and then tells `ended`.
fn endless(call: &Call<()>, ended: tokio::sync::mpsc::Sender<()>) {
    let sender = call.sender().clone();
    call.sender().submit_slow(move |watch| {
        sender.send(());
        while watch().is_ok() {}
        ended.try_send(()).unwrap();
    });
}

#[tokio::test]
async fn quick_work_flows_while_every_seat_is_taken() {
    let pool = pool(1);
    let (ended, mut endings) = tokio::sync::mpsc::channel(8);
    let mut calls: Vec<_> = (0..3).map(|_| pool.call(Class::Stream)).collect();
    calls.iter().for_each(|call| endless(call, ended.clone()));
    calls[0].recv().await.unwrap();
    calls[1].recv().await.unwrap();
    assert_eq!(quick_call(&pool, Class::Stream).await, Ok(7));
    assert_eq!(lock(&pool.shared.schedule).unseated, 1);

    let mut unary = pool.call(Class::Unary);
    endless(&unary, ended.clone());
    unary.recv().await.unwrap();

    // Cancelling a call ends its search, and passes its seat on.
    calls.remove(0);
    endings.recv().await.unwrap();
    calls[1].recv().await.unwrap();
}

#[tokio::test]
async fn no_more_searches_run_at_once_than_there_are_workers() {
    let pool = pool(1);
    let running = Arc::new(AtomicBool::new(false));
    let mut calls = [pool.call(Class::Stream), pool.call(Class::Stream), pool.call(Class::Unary)];
    for call in &calls {
        let (sender, running) = (call.sender().clone(), Arc::clone(&running));
        call.sender().submit_slow(move |watch| {
            let alone = (0..50).all(|_| {
                let alone = !running.swap(true, Ordering::SeqCst);
                thread::sleep(std::time::Duration::from_micros(200));
                running.store(false, Ordering::SeqCst);
                alone && watch().is_ok()
            });
            sender.send(alone);
        });
    }
    for call in &mut calls {
        assert_eq!(call.recv().await, Ok(true));
    }
}

#[tokio::test]
async fn a_panic_fails_its_own_call_and_the_worker_lives() {
    let pool = pool(1);
    for _ in 0..5 {
        let (mut quick, mut slow) =
            (pool.call::<()>(Class::Stream), pool.call::<()>(Class::Stream));
        quick.sender().submit(Once(|| panic!("injected")));
        slow.sender().submit_slow(|_| panic!("injected"));
        assert_eq!((quick.recv().await, slow.recv().await), (Err(Failed), Err(Failed)));
        assert_eq!(quick_call(&pool, Class::Unary).await, Ok(7));
    }
}

#[test]
fn a_stream_keeps_its_reserve_when_the_daemon_is_full() {
    let chunk = Admission::RESERVED;
    let in_flight = prometheus_client::metrics::gauge::Gauge::default();
    let admission = Admission::new(3 * chunk, 3 * chunk, in_flight.clone());
    let fill = |allowance: Allowance| std::iter::from_fn(move || allowance.try_admit(10, chunk));
    let held = [(); 3].map(|()| fill(admission.allowance()).collect::<Vec<_>>());
    assert_eq!(held.each_ref().map(Vec::len), [3, 2, 1]);
    assert_eq!(in_flight.get(), 60);
    drop(held);
    assert_eq!((in_flight.get(), fill(admission.allowance()).collect::<Vec<_>>().len()), (0, 3));
}
