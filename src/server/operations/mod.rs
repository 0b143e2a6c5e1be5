//! The methods that the daemon serves. By the time one runs, its call has been admitted.

mod explain;
mod generate;
mod health;
mod parse;
mod reflection;
mod solve;
mod status;
mod validate;

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream};

use super::{
    policy::Kind,
    stream::{Caller, Replies, Reply},
    transport::{Failure, Requests, SizeLimit},
};
use crate::{metrics::Method, wire::proto::sudoku_service_server::SERVICE_NAME};

/// The response's headers go when this resolves.
type Handler = fn(Caller, Requests) -> BoxFuture<'static, Result<Replies, Failure>>;

pub(super) struct Route {
    pub method: Method,
    pub kind: Kind,
    pub handler: Handler,
    /// Its one request holds many boards.
    takes_many: bool,
    /// The stream that takes more, if there is one.
    stream: Option<&'static str>,
}

/// The largest request for one board, and for many. A 25x25 board with pencilmarks needs 4 KiB.
const MAX_SMALL_REQUEST_BYTES: usize = 64 << 10;
const MAX_MANY_REQUEST_BYTES: usize = 1 << 20;

const UNARY: &str = "unary";
const SERVER_STREAM: &str = "server_stream";
const BIDI_STREAM: &str = "bidi_stream";

const HEALTH: &str = "grpc.health.v1.Health";
const REFLECTION: &str = "grpc.reflection.v1.ServerReflection";
const OLD_REFLECTION: &str = "grpc.reflection.v1alpha.ServerReflection";

pub(super) static ROUTES: &[Route] = &[
    own("Solve", UNARY, Kind::Unary, |c, r| unary(solve::solve(c, r))),
    own("Validate", UNARY, Kind::Unary, |c, r| unary(validate::validate(c, r))),
    own("Explain", UNARY, Kind::Unary, |c, r| unary(explain::explain(c, r))),
    many("SolveMany", Some(solve::STREAM), |c, r| unary(solve::solve_many(c, r))),
    many("ValidateMany", Some(validate::STREAM), |c, r| unary(validate::validate_many(c, r))),
    many("Parse", None, |c, r| unary(parse::parse(c, r))),
    own("GenerateMany", UNARY, Kind::Unary, |c, r| unary(generate::generate_many(c, r))),
    own("SolveBatch", BIDI_STREAM, Kind::Stream, |c, r| solve::solve_batch(c, r).boxed()),
    own("ValidateBatch", BIDI_STREAM, Kind::Stream, |c, r| validate::validate_batch(c, r).boxed()),
    own("Generate", SERVER_STREAM, Kind::Stream, |c, r| generate::generate(c, r).boxed()),
    own("GetStatus", UNARY, Kind::Probe, |c, r| unary(status::get_status(c, r))),
    route(HEALTH, "Check", UNARY, Kind::Probe, |c, r| unary(health::check(c, r))),
    route(HEALTH, "Watch", SERVER_STREAM, Kind::Watch, |c, r| health::watch(c, r).boxed()),
    route(REFLECTION, "ServerReflectionInfo", BIDI_STREAM, Kind::Watch, reflection::describe),
    route(OLD_REFLECTION, "ServerReflectionInfo", BIDI_STREAM, Kind::Watch, reflection::describe),
];

const fn route(
    service: &'static str,
    name: &'static str,
    shape: &'static str,
    kind: Kind,
    handler: Handler,
) -> Route {
    Route {
        method: Method { kind: shape, service, name },
        kind,
        handler,
        takes_many: false,
        stream: None,
    }
}

const fn own(name: &'static str, shape: &'static str, kind: Kind, handler: Handler) -> Route {
    route(SERVICE_NAME, name, shape, kind, handler)
}

const fn many(name: &'static str, stream: Option<&'static str>, handler: Handler) -> Route {
    Route { takes_many: true, stream, ..own(name, UNARY, Kind::Unary, handler) }
}

fn unary(
    method: impl Future<Output = Result<Reply, Failure>> + Send + 'static,
) -> BoxFuture<'static, Result<Replies, Failure>> {
    method.map(|reply| Ok(stream::iter([Ok(reply?)]).boxed())).boxed()
}

impl Route {
    pub fn find(path: &str) -> Option<&'static Self> {
        let wanted = path.strip_prefix('/')?.split_once('/')?;
        ROUTES.iter().find(|route| (route.method.service, route.method.name) == wanted)
    }

    /// `max_message_bytes` is the operator's limit on a batch's requests.
    pub fn size_limit(&self, max_message_bytes: usize) -> SizeLimit {
        let bytes = if self.takes_many {
            max_message_bytes.min(MAX_MANY_REQUEST_BYTES)
        } else if self.kind == Kind::Stream && self.is_two_way() {
            max_message_bytes
        } else {
            MAX_SMALL_REQUEST_BYTES
        };
        let is_from_flag = bytes == max_message_bytes;
        SizeLimit { method: self.method.name, bytes, is_from_flag, stream: self.stream }
    }

    pub fn is_own(&self) -> bool {
        self.method.service == SERVICE_NAME
    }

    pub fn needs_credentials(&self) -> bool {
        self.method.service != HEALTH
    }

    pub fn is_unary(&self) -> bool {
        self.method.kind == UNARY
    }

    /// Whether requests may come while responses go.
    pub fn is_two_way(&self) -> bool {
        self.method.kind == BIDI_STREAM
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use prost_types::FileDescriptorSet;

    use super::*;

    #[test]
    fn every_rpc_of_the_contract_has_a_route_of_its_shape() {
        let contract = FileDescriptorSet::decode(crate::wire::DESCRIPTORS).unwrap();
        let mut rpcs = 0;
        for (file, service) in
            contract.file.iter().flat_map(|f| f.service.iter().map(move |s| (f, s)))
        {
            for method in &service.method {
                let path = format!("/{}.{}/{}", file.package(), service.name(), method.name());
                let shape = match (method.client_streaming(), method.server_streaming()) {
                    (false, false) => UNARY,
                    (false, true) => SERVER_STREAM,
                    (true, _) => BIDI_STREAM,
                };
                assert_eq!(
                    Route::find(&path).map(|route| route.method.kind),
                    Some(shape),
                    "{path}"
                );
                rpcs += 1;
            }
        }
        assert_eq!(rpcs, ROUTES.iter().filter(|route| route.is_own()).count());
    }
}
