mod memory;
mod searches;
mod seating;
mod turns;

use prometheus_client::metrics::gauge::Gauge;

use super::*;
use crate::solver::Interrupted;

const MIB: usize = 1 << 20;

/// Far longer than anything that is bound to happen takes.
const PATIENCE: Duration = Duration::from_secs(60);

fn share() -> Arc<Share> {
    Arc::new(Share::new(String::new(), Default::default()))
}

/// A pool with a budget of this many MiB, and its clients.
fn pool<const N: usize>(workers: usize, mib: usize) -> (Pool, [Account; N]) {
    let memory = Memory::new(mib * MIB, Gauge::default());
    let accounts = [(); N].map(|()| memory.account(share()));
    (Pool::start(workers, memory, PoolMetrics::default()).unwrap(), accounts)
}

async fn next<T>(call: &mut Call<T>) -> Result<T, Failed> {
    tokio::time::timeout(PATIENCE, call.recv()).await.expect("the call hears from its tasks")
}

async fn quick_call(pool: &Pool, account: &Account) -> Result<u32, Failed> {
    let mut call = pool.call(account, Work::Other);
    let sender = call.sender().clone();
    call.sender().submit(move |_: &mut Turn| {
        sender.send(7);
        Progress::Done
    });
    next(&mut call).await
}
