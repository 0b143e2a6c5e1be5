//! A connection's place among the others.
//!
//! Nobody knows whose a connection is until its first call. Until then it counts as a stranger's,
//! and if the daemon is full it waits in a small lobby, where probes are answered too.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use tokio::time::{sleep, timeout};
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    quota::{Activity, Place, Quota},
    tls::Names,
};
use crate::{
    metrics::Rejection,
    pool::{Share, lock},
    server::transport::{Failure, Peer},
};

/// The connections over the limit at any one time. A new one pushes the oldest out.
const LOBBY_SIZE: usize = 64;

/// How long a connection may wait in the lobby, and how long it may take to leave.
const LOBBY_TIME: Duration = Duration::from_secs(2);

/// The quota on connections.
pub(super) struct Door {
    quota: Arc<Quota>,
    strangers: Arc<Share>,
    lobby: Mutex<VecDeque<CancellationToken>>,
}

impl Door {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self {
            quota: Quota::new(limit, "connections (max_connections)", Rejection::Connections),
            strangers: Arc::new(Share::new(String::new(), Default::default())),
            lobby: Mutex::default(),
        })
    }

    /// Lets a connection in.
    pub fn open(self: &Arc<Self>, peer: Peer) -> Visit {
        let activity = Activity::default();
        let place = self.quota.take_free(&self.strangers, &activity);
        let ticket = place.is_none().then(|| self.enter_lobby());
        Visit {
            peer,
            host: peer.host(),
            activity,
            certificate_names: OnceLock::new(),
            standing: Mutex::new(Standing { place, ticket, is_claimed: false }),
            leaving: CancellationToken::new(),
            door: Arc::clone(self),
        }
    }

    fn enter_lobby(&self) -> Ticket {
        let (mut lobby, ended) = (lock(&self.lobby), CancellationToken::new());
        lobby.retain(|ticket| !ticket.is_cancelled());
        if lobby.len() == LOBBY_SIZE
            && let Some(oldest) = lobby.pop_front()
        {
            oldest.cancel();
        }
        lobby.push_back(ended.clone());
        Ticket { ended: ended.clone(), _guard: ended.drop_guard() }
    }
}

/// A stay in the lobby, which ends when this is dropped or pushed out.
struct Ticket {
    ended: CancellationToken,
    _guard: DropGuard,
}

struct Standing {
    place: Option<Place>,
    /// While it waits for a place.
    ticket: Option<Ticket>,
    /// Whether the place counts as a known client's.
    is_claimed: bool,
}

/// One connection.
pub(crate) struct Visit {
    pub peer: Peer,
    /// The name of a client that gives none.
    pub(super) host: String,
    pub activity: Activity,
    certificate_names: OnceLock<Names>,
    standing: Mutex<Standing>,
    leaving: CancellationToken,
    door: Arc<Door>,
}

impl Visit {
    /// Notes the certificate that the handshake has verified.
    pub fn certify(&self, certificate: &CertificateDer<'_>) {
        self.certificate_names.get_or_init(|| Names::of(certificate));
    }

    pub(super) fn certificate_names(&self) -> Option<&Names> {
        self.certificate_names.get()
    }

    /// Makes the connection this client's, if it is nobody's yet. If there is no place for it, it
    /// is asked to leave, so that the client's retry comes on a new one.
    pub(super) fn claim(&self, share: &Arc<Share>) -> Result<(), Failure> {
        let standing = &mut *lock(&self.standing);
        match &mut standing.place {
            Some(_) if standing.is_claimed => {}
            Some(place) => place.pass_to(share),
            None => {
                let place = self.door.quota.take(share, &self.activity);
                standing.place = Some(place.inspect_err(|_| self.leaving.cancel())?);
            }
        }
        standing.is_claimed = true;
        if !self.leaving.is_cancelled() {
            standing.ticket = None;
        }
        Ok(())
    }

    /// Resolves when the client should be told to start no more calls here.
    pub async fn asked_to_leave(&self) {
        self.leaving.cancelled().await;
    }

    /// Resolves when the connection must be closed. `count` hears why it was asked to leave, unless
    /// a call was refused for it.
    pub async fn overstayed(&self, count: impl Fn(Rejection)) {
        if let Some(ticket) = self.ticket() {
            tokio::select! {
                () = ticket.cancelled() => {}
                () = self.leaving.cancelled() => {}
                () = sleep(LOBBY_TIME) => {}
            }
        }
        let way_out;
        let ticket = match self.ticket() {
            Some(ticket) if self.leaving.is_cancelled() => ticket,
            Some(ticket) => {
                count(Rejection::Connections);
                ticket
            }
            None => {
                self.activity.displaced().await;
                count(Rejection::Displaced);
                way_out = self.door.enter_lobby();
                way_out.ended.clone()
            }
        };
        self.leaving.cancel();
        let _ = timeout(LOBBY_TIME, ticket.cancelled()).await;
    }

    /// The end of the connection's stay in the lobby, if it waits there.
    fn ticket(&self) -> Option<CancellationToken> {
        lock(&self.standing).ticket.as_ref().map(|ticket| ticket.ended.clone())
    }
}
