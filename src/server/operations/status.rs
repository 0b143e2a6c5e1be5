//! The GetStatus call.

use crate::{
    board::Rules,
    metrics::Work,
    server::{
        daemon::Daemon,
        stream::{Caller, Reply},
        transport::{Failure, Requests},
    },
    wire::{self, Capabilities, millis, proto},
};

const MAX_CLIENTS: usize = 32;

pub(super) async fn get_status(caller: Caller, requests: Requests) -> Result<Reply, Failure> {
    let proto::GetStatusRequest {} = requests.only().await?;
    Ok(Reply::of(&status(&caller.daemon)))
}

fn status(daemon: &Daemon) -> proto::GetStatusResponse {
    let Daemon { limits, metrics, .. } = daemon;
    let workers = daemon.pool.workers();
    let total = |(verdict, boards)| proto::OutcomeTotal {
        outcome: proto::Outcome::from(verdict).into(),
        boards,
    };
    let bucket = |(upper_bound, boards)| proto::RecursionBucket { upper_bound, boards };
    let search = |(search, boards)| proto::SearchTotal {
        search: proto::Search::from(search).into(),
        boards,
    };
    let operation = |work: Work| proto::OperationTotal {
        operation: work.name().to_owned(),
        seconds: metrics.pool.work.seconds(work),
        limits_reached: metrics.pool.work.limits_reached(work),
    };
    let [valid, conflict, wrong, malformed, on_track] = metrics.boards.validations();
    proto::GetStatusResponse {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        workers: workers as u32,
        instruction_set: daemon.instruction_set.to_string(),
        uptime_seconds: daemon.started.elapsed().as_secs_f64(),
        limits: Some(proto::Limits {
            max_message_bytes: limits.max_message_bytes as u64,
            max_boards_per_message: wire::MAX_BOARDS_PER_MESSAGE as u32,
            max_id_bytes: wire::MAX_ID_BYTES as u32,
            max_streams: limits.max_streams as u32,
            max_connections: limits.max_connections as u32,
            max_unary_calls: limits.max_unary_calls as u32,
            max_boards_in_flight: limits.max_boards_in_flight(workers) as u64,
            max_boards_per_stream: limits.max_boards_per_stream(workers) as u64,
            max_timeout_ms: millis(limits.max_timeout),
            max_solution_limit: wire::MAX_SOLUTION_LIMIT,
            max_extra_solution_limit: wire::MAX_EXTRA_SOLUTION_LIMIT,
            stall_timeout_ms: millis(limits.stall_timeout),
            max_memory_bytes: daemon.sizing.memory as u64,
            max_rules: Rules::MAX_RULES as u32,
            max_rule_cells: Rules::MAX_RULE_CELLS as u32,
            max_total_rule_cells: Rules::MAX_TOTAL_CELLS as u32,
            max_connection_age_ms: limits.max_connection_age.map_or(0, millis),
        }),
        load: Some(proto::Load {
            boards_in_flight: metrics.boards_in_flight.get() as u64,
            queued_tasks: metrics.pool.queued_tasks.get() as u64,
            busy_workers: metrics.pool.busy_workers.get() as u32,
            open_streams: metrics.open_streams.get() as u32,
            busy_seconds: metrics.pool.busy_seconds.get(),
            memory_reserved_bytes: metrics.memory_reserved.get() as u64,
        }),
        totals: metrics.boards.totals().map(total).collect(),
        recursions: metrics.boards.recursions().map(bucket).collect(),
        clients: clients(daemon),
        validations: Some(proto::ValidationTotals { valid, conflict, wrong, malformed, on_track }),
        capabilities: Capabilities::own().into_names(),
        operations: Work::all().map(operation).collect(),
        searches: metrics.boards.searches().map(search).collect(),
    }
}

fn clients(daemon: &Daemon) -> Vec<proto::ClientUsage> {
    let usage = daemon.gate.clients().map(|(share, streams)| proto::ClientUsage {
        name: share.name.clone(),
        weight: share.weight(),
        boards: share.totals().boards.get(),
        busy_seconds: share.totals().busy_seconds.get(),
        rejected: share.totals().rejected.get(),
        open_streams: streams as u32,
        memory_reserved_bytes: share.memory() as u64,
    });
    let mut clients: Vec<_> = usage.collect();
    clients.sort_by(|a, b| b.busy_seconds.total_cmp(&a.busy_seconds).then(a.name.cmp(&b.name)));
    clients.truncate(MAX_CLIENTS);
    clients
}
