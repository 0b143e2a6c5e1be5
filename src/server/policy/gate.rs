//! What every call passes before its method runs: its credentials, the drain and the quotas.

use std::sync::Arc;

use http::HeaderMap;
use tokio_util::sync::CancellationToken;

use super::{
    clients::Clients,
    files::FileError,
    kind::Kind,
    quota::{Activity, Place, Quota},
    record::Record,
    visit::{Door, Visit},
};
use crate::{
    metrics::{Metrics, Rejection},
    pool::{Account, Memory, Reservation, Share, Stage},
    server::{
        config::{Limits, Security},
        transport::{Failure, Peer},
    },
};

/// GetStatus calls and health checks under way at once. They end as soon as their request is in.
const MAX_PROBES: usize = 256;

/// Health watches and reflection streams open at once, beyond one for each connection.
const SPARE_WATCHES: usize = 64;

/// What a method asks of the gate.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub kind: Kind,
    pub needs_credentials: bool,
    /// What the call holds for as long as it is open.
    pub standing_bytes: usize,
}

/// An admitted call's place and memory, which are free again when this is dropped.
pub(crate) struct Pass {
    pub account: Account,
    pub activity: Activity,
    place: Place,
    _memory: Reservation,
}

impl Pass {
    /// Resolves if the place goes to another client.
    pub async fn lost(&self) -> Failure {
        self.activity.displaced().await;
        self.place.lost()
    }
}

pub(crate) struct Gate {
    clients: Clients,
    door: Arc<Door>,
    /// By kind.
    quotas: [Arc<Quota>; 4],
    memory: Arc<Memory>,
    draining: CancellationToken,
}

impl Gate {
    pub fn new(
        limits: &Limits,
        security: &Security,
        metrics: &Metrics,
        memory: Arc<Memory>,
        draining: CancellationToken,
    ) -> Result<Self, FileError> {
        let watches = limits.max_connections + SPARE_WATCHES;
        Ok(Self {
            clients: Clients::new(security, metrics.clients.clone())?,
            door: Door::new(limits.max_connections),
            quotas: [
                Quota::new(
                    limits.max_unary_calls,
                    "unary calls (max_unary_calls)",
                    Rejection::UnaryCalls,
                ),
                Quota::new(limits.max_streams, "streams (max_streams)", Rejection::Streams),
                Quota::new(MAX_PROBES, "status calls and health checks", Rejection::Probes),
                Quota::new(watches, "health watches and reflection streams", Rejection::Watches),
            ],
            memory,
            draining,
        })
    }

    /// Reads the tokens and clients again. If that fails, nothing changes.
    pub fn reload(&self, security: &Security) -> Result<(), FileError> {
        self.clients.reload(security)
    }

    pub fn needs_token(&self) -> bool {
        self.clients.needs_token()
    }

    /// The most calls that can be open at once.
    pub fn capacity(&self) -> usize {
        self.quotas.iter().map(|quota| quota.limit).sum()
    }

    /// Every client that is remembered, with its open streams.
    pub fn clients(&self) -> impl Iterator<Item = (Arc<Share>, usize)> {
        self.clients.all().into_iter().map(|share| {
            let streams = self.quota(Kind::Stream).held_by(&share);
            (share, streams)
        })
    }

    pub fn visit(&self, peer: Peer) -> Visit {
        self.door.open(peer)
    }

    /// Gives the call its place, or the reason that it has none. `record` learns whose call it is.
    pub fn admit(
        &self,
        visit: &Visit,
        headers: &HeaderMap,
        Terms { kind, needs_credentials, standing_bytes }: Terms,
        record: &mut Record,
    ) -> Result<Pass, Failure> {
        let identity = self.clients.identify(visit, headers);
        let share = identity.as_ref().map_or_else(|_| self.clients.at(visit), Arc::clone);
        record.attribute_to(Arc::clone(&share));
        let is_known = if needs_credentials { identity.map(|_| true)? } else { identity.is_ok() };

        // A unary call that crosses the drain's GOAWAY is served, so that its client loses none.
        if kind == Kind::Stream && self.draining.is_cancelled() {
            return Err(Failure::refused(Rejection::ShuttingDown, Failure::shutting_down().status));
        }
        if is_known && kind != Kind::Probe {
            visit.claim(&share)?;
        }
        let account = self.memory.account(Arc::clone(&share));
        let memory = match kind {
            Kind::Stream | Kind::Probe => self.memory.set_aside(standing_bytes),
            Kind::Unary | Kind::Watch => account
                .try_reserve(Stage::Request, standing_bytes)
                .ok_or_else(Failure::out_of_memory)?,
        };
        let activity = Activity::default();
        let place = self.quota(kind).take(&share, &activity)?;
        record.admitted(&account);
        Ok(Pass { account, activity, place, _memory: memory })
    }

    /// Resolves when no call that does work is open.
    pub async fn emptied(&self) {
        self.quota(Kind::Stream).emptied().await;
        self.quota(Kind::Unary).emptied().await;
    }

    fn quota(&self, kind: Kind) -> &Arc<Quota> {
        &self.quotas[kind as usize]
    }
}
