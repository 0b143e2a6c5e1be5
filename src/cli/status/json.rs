//! A status as one line of JSON, with the contract's names for its fields.

use serde_json::{Map, Value, json};

use crate::proto::{
    ClientUsage, GetStatusResponse, Limits, Load, OperationTotal, RecursionBucket, ValidationTotals,
};

/// An object that has every field of a message. One that is left out here does not compile.
macro_rules! object {
    ($value:expr => $message:ident { $($field:ident),* }) => {{
        let $message { $($field),* } = $value;
        json!({ $(stringify!($field): $field),* })
    }};
}

pub(super) fn line(status: &GetStatusResponse) -> Value {
    let GetStatusResponse {
        version,
        workers,
        instruction_set,
        uptime_seconds,
        limits,
        load,
        totals,
        recursions,
        clients,
        validations,
        capabilities,
        operations,
        searches,
    } = status;
    let totals: Map<_, _> = totals
        .iter()
        .filter_map(|total| {
            Some((total.outcome().verdict()?.name().to_owned(), total.boards.into()))
        })
        .collect();
    let searches: Map<_, _> = searches
        .iter()
        .filter_map(|total| Some((total.search().known()?.name().to_owned(), total.boards.into())))
        .collect();
    let operation = |OperationTotal { operation, seconds, limits_reached }: &OperationTotal| {
        (operation.clone(), json!({ "seconds": seconds, "limits_reached": limits_reached }))
    };
    let bucket = |&RecursionBucket { upper_bound, boards }| {
        // The last bar has no bound.
        json!({ "upper_bound": (upper_bound < u64::MAX).then_some(upper_bound), "boards": boards })
    };
    let client = |client: &ClientUsage| {
        object!(client => ClientUsage {
            name, weight, boards, busy_seconds, rejected, open_streams, memory_reserved_bytes
        })
    };
    json!({
        "version": version,
        "workers": workers,
        "instruction_set": instruction_set,
        "uptime_seconds": uptime_seconds,
        "limits": object!(limits.unwrap_or_default() => Limits {
            max_message_bytes, max_boards_per_message, max_id_bytes, max_streams, max_connections,
            max_unary_calls, max_boards_in_flight, max_boards_per_stream, max_timeout_ms,
            max_solution_limit, max_extra_solution_limit, stall_timeout_ms, max_memory_bytes,
            max_rules, max_rule_cells, max_total_rule_cells, max_connection_age_ms
        }),
        "load": object!(load.unwrap_or_default() => Load {
            boards_in_flight, queued_tasks, busy_workers, open_streams, busy_seconds,
            memory_reserved_bytes
        }),
        "totals": totals,
        "validations": object!(validations.unwrap_or_default() => ValidationTotals {
            valid, conflict, wrong, malformed, on_track
        }),
        "recursions": Vec::from_iter(recursions.iter().map(bucket)),
        "clients": Vec::from_iter(clients.iter().map(client)),
        "capabilities": capabilities,
        "operations": Map::from_iter(operations.iter().map(operation)),
        "searches": searches,
    })
}
