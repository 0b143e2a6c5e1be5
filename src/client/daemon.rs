//! One connection to a daemon, and what the daemon says of itself there.

use std::{
    error::Error as _,
    fmt,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use tokio::sync::Semaphore;
use tonic::{
    Code, Request, Response, Status,
    metadata::AsciiMetadataValue,
    service::{Interceptor, interceptor::InterceptedService},
    transport::Channel,
};

use super::error::{Error, is_turned_back};
use crate::{
    proto::{GetStatusRequest, Limits, sudoku_service_client::SudokuServiceClient},
    wire::{CLIENT_METADATA, Capabilities, Capability, Needs},
};

/// The generated stub, saying who calls.
pub(crate) type Stub = SudokuServiceClient<InterceptedService<Channel, Introduction>>;

/// Makes a call that has one request. A connection that has had a GOAWAY turns its next call back,
/// unseen by the daemon, and only then is replaced. That is no failure, so the call is made again.
pub(super) async fn call_once<T, F: Future<Output = Result<Response<T>, Status>>>(
    stub: &Stub,
    call: impl Fn(Stub) -> F,
) -> Result<T, Status> {
    // On a busy machine, a connection with a short life may be over before its first call.
    const MOST_TURNS_BACK: usize = 32;
    for _ in 0..MOST_TURNS_BACK {
        match call(stub.clone()).await {
            Err(status) if is_turned_back(&status) => {}
            answer => return answer.map(Response::into_inner),
        }
    }
    call(stub.clone()).await.map(Response::into_inner)
}

/// The metadata that goes with every call.
#[derive(Clone, Debug, Default)]
pub(crate) struct Introduction {
    pub(super) authorization: Option<AsciiMetadataValue>,
    pub(super) name: Option<AsciiMetadataValue>,
}

impl Interceptor for Introduction {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        for (key, value) in [("authorization", &self.authorization), (CLIENT_METADATA, &self.name)]
        {
            if let Some(value) = value {
                request.metadata_mut().insert(key, value.clone());
            }
        }
        Ok(request)
    }
}

/// One connection, which is made at its first call and again after it breaks.
#[derive(Clone)]
pub(crate) struct Daemon {
    /// No other connection of this process has it.
    pub id: usize,
    /// What messages call it.
    pub name: String,
    pub stub: Stub,
    address: Arc<Address>,
}

/// What the connections to one address share.
struct Address {
    dial: Box<dyn Fn() -> Stub + Send + Sync>,
    /// The unary calls that may be under way there.
    calls: OnceLock<Arc<Semaphore>>,
}

impl fmt::Debug for Daemon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Daemon {
    /// This many connections to one address, so that a balancer of connections spreads them.
    pub(super) fn several(
        count: usize,
        name: &str,
        introduction: Introduction,
        channel: impl Fn() -> Channel + Send + Sync + 'static,
    ) -> Vec<Self> {
        static IDS: AtomicUsize = AtomicUsize::new(0);
        let dial = move || SudokuServiceClient::with_interceptor(channel(), introduction.clone());
        let address = Arc::new(Address { dial: Box::new(dial), calls: OnceLock::new() });
        let daemon = |_| Self {
            id: IDS.fetch_add(1, Ordering::Relaxed),
            name: name.into(),
            stub: (address.dial)(),
            address: address.clone(),
        };
        (0..count).map(daemon).collect()
    }

    /// Makes its later calls on a new connection, which a balancer may send to another daemon.
    pub(super) fn reconnect(&mut self) {
        self.stub = (self.address.dial)();
    }

    /// The places for this client's unary calls. Half of the daemon's are left for others.
    pub(super) fn places(&self, profile: &Profile) -> Arc<Semaphore> {
        const IF_UNKNOWN: usize = 32;
        let places = match profile.limits.max_unary_calls {
            0 => IF_UNKNOWN,
            most => most.div_ceil(2) as usize,
        };
        self.address.calls.get_or_init(|| Arc::new(Semaphore::new(places))).clone()
    }

    /// Asks for its status. A refusal is no failure, since a proxy may let only some methods through.
    pub(crate) async fn profile(&self) -> Result<Profile, Status> {
        let name = self.name.clone();
        let get_status = |mut stub: Stub| async move { stub.get_status(GetStatusRequest {}).await };
        match call_once(&self.stub, get_status).await {
            Ok(status) => Ok(Profile {
                name,
                capabilities: Ok(Capabilities::of(&status)),
                limits: status.limits.unwrap_or_default(),
                workers: status.workers.max(1) as usize,
            }),
            Err(lost) if lost.code() == Code::Unavailable || lost.source().is_some() => Err(lost),
            Err(refusal) => Ok(Profile {
                name,
                capabilities: Err(refusal),
                limits: Limits::default(),
                workers: 1,
            }),
        }
    }
}

/// What a daemon can do.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    name: String,
    /// Or why GetStatus was refused.
    capabilities: Result<Capabilities, Status>,
    /// Those that are not known are 0.
    pub limits: Limits,
    pub workers: usize,
}

impl Profile {
    /// Whether the daemon is known to be without something.
    pub fn lacks(&self, capability: Capability) -> bool {
        self.capabilities.as_ref().is_ok_and(|known| !known.has(capability))
    }

    /// Refuses work of which the daemon would drop a part unseen. A daemon that has not described
    /// itself is trusted with all but rules, without which it would answer another puzzle.
    pub(super) fn check(&self, request: &impl Needs) -> Result<(), Error> {
        let is_variant = |need| need == Capability::RULES || need == Capability::REGIONS;
        let why = match &self.capabilities {
            Ok(known) => match known.missing_for(request) {
                Some(need) => format!("this daemon is too old to {}: upgrade it", need.purpose),
                None => return Ok(()),
            },
            Err(_) if !request.needs().any(is_variant) => return Ok(()),
            Err(refusal) if refusal.code() == Code::Unauthenticated => {
                return Err(Error::call(&self.name, refusal));
            }
            Err(refusal) => format!(
                "GetStatus was refused ({:?}), so this daemon may be too old to know regions and rules",
                refusal.code()
            ),
        };
        Err(Error::call(&self.name, &Status::unimplemented(why)))
    }

    /// The largest request of a batch.
    pub(super) fn most_bytes(&self) -> usize {
        match self.limits.max_message_bytes {
            0 => usize::MAX,
            bytes => bytes as usize,
        }
    }

    /// How long a stream should take work, if the daemon wants its connections to move.
    pub(super) fn lifetime(&self) -> Option<Duration> {
        /// A stream's last results are in well before the connection has reached its age.
        const STREAMS_PER_AGE: u32 = 3;
        /// Below this, a job would do little but connect.
        const SHORTEST: Duration = Duration::from_millis(50);
        match self.limits.max_connection_age_ms {
            0 => None,
            age => Some(SHORTEST.max(Duration::from_millis(age.into()) / STREAMS_PER_AGE)),
        }
    }
}
