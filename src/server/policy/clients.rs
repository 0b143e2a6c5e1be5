//! Which client a call is from.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use http::{HeaderMap, header::AUTHORIZATION};
use tonic::Status;

use super::{
    files::FileError,
    roster::{Listed, Roster},
    tls::Names,
    visit::Visit,
};
use crate::{
    metrics::{ClientLabels, ClientMetrics, Rejection},
    pool::{Share, lock},
    server::{config::Security, transport::Failure},
    wire::{CLIENT_METADATA, CLIENT_NAME_RULE, is_client_name},
};

/// The unlisted clients that may come before those with no call open are forgotten.
const REMEMBERED: usize = 1024;

pub(super) struct Clients {
    listed: Mutex<Arc<Known>>,
    unlisted: Mutex<Unlisted>,
    labels: ClientLabels,
    other: ClientMetrics,
}

/// A roster, with a share for each of its clients.
#[derive(Default)]
struct Known {
    roster: Roster,
    shares: Vec<Arc<Share>>,
}

#[derive(Default)]
struct Unlisted {
    by_name: HashMap<String, Arc<Share>>,
    /// Those that were in use when the others were last forgotten.
    kept: usize,
}

impl Known {
    fn find(&self, is_wanted: impl Fn(&Listed) -> bool) -> Option<(&Listed, &Arc<Share>)> {
        self.roster.clients.iter().zip(&self.shares).find(|(client, _)| is_wanted(client))
    }

    /// The client of a certificate. A file may tell two apart by case, so an exact name goes first.
    fn certified(&self, names: &Names) -> Option<(&Listed, &Arc<Share>)> {
        let find = |matches: fn(&Names, &str) -> bool| {
            self.find(|client| client.certificate.as_ref().is_some_and(|it| matches(names, it)))
        };
        find(Names::has).or_else(|| find(Names::has_dns_name_in_any_case))
    }
}

impl Clients {
    pub fn new(security: &Security, labels: ClientLabels) -> Result<Self, FileError> {
        let other = labels.of(ClientLabels::OTHER);
        let this = Self { listed: Mutex::default(), unlisted: Mutex::default(), labels, other };
        this.reload(security)?;
        Ok(this)
    }

    /// Reads the files again. A client that stays keeps its share and its totals.
    pub fn reload(&self, security: &Security) -> Result<(), FileError> {
        let old = self.known();
        let roster = Roster::read(security, old.roster.needs_token())?;
        let share_of = |Listed { name, weight, .. }: &Listed| {
            let share = match old.find(|known| known.name == *name) {
                Some((_, share)) => Arc::clone(share),
                None => Arc::new(Share::new(name.clone(), self.labels.of(name))),
            };
            share.set_weight(*weight);
            share
        };
        let shares = roster.clients.iter().map(share_of).collect();
        *lock(&self.listed) = Arc::new(Known { roster, shares });
        Ok(())
    }

    pub fn needs_token(&self) -> bool {
        self.known().roster.needs_token()
    }

    /// The client that a call's token or certificate names, else the one that it says it is, else
    /// its address.
    pub fn identify(&self, visit: &Visit, headers: &HeaderMap) -> Result<Arc<Share>, Failure> {
        let known = self.known();
        let common = known.roster.common_token.as_ref();
        let by_certificate = visit.certificate_names().and_then(|names| known.certified(names));
        let refuse =
            |cause| Failure::refused(Rejection::Unauthenticated, Status::unauthenticated(cause));
        let by_token = match bearer_token(headers) {
            _ if !known.roster.needs_token() => None,
            Some(offered) => {
                let holder =
                    known.find(|client| client.tokens.iter().any(|token| token.is(offered)));
                if holder.is_none() && !common.is_some_and(|token| token.is(offered)) {
                    return Err(refuse("the bearer token is wrong"));
                }
                holder
            }
            None if by_certificate.is_some() && common.is_none() => None,
            None => {
                return Err(refuse(
                    "this daemon needs a token: send \"authorization: Bearer TOKEN\"",
                ));
            }
        };
        if let Some((_, share)) = by_token.or(by_certificate) {
            return Ok(Arc::clone(share));
        }
        let Some(claimed) = claimed_name(headers)? else { return Ok(self.at(visit)) };
        Ok(match known.find(|client| client.name == claimed) {
            None => self.unlisted(claimed),
            // A name that has credentials is not to be had for the asking.
            Some((client, _)) if !client.tokens.is_empty() || client.certificate.is_some() => {
                self.at(visit)
            }
            Some((_, share)) => Arc::clone(share),
        })
    }

    /// The client that a connection's address stands for.
    pub fn at(&self, visit: &Visit) -> Arc<Share> {
        self.unlisted(&visit.host)
    }

    pub fn all(&self) -> Vec<Arc<Share>> {
        self.known().shares.iter().chain(lock(&self.unlisted).by_name.values()).cloned().collect()
    }

    fn known(&self) -> Arc<Known> {
        Arc::clone(&lock(&self.listed))
    }

    fn unlisted(&self, name: &str) -> Arc<Share> {
        let Unlisted { by_name, kept } = &mut *lock(&self.unlisted);
        if let Some(share) = by_name.get(name) {
            return Arc::clone(share);
        }
        if by_name.len() >= *kept + REMEMBERED {
            by_name.retain(|_, share| Arc::strong_count(share) > 1);
            *kept = by_name.len();
        }
        let share = Arc::new(Share::new(name.to_owned(), self.other.clone()));
        by_name.insert(name.to_owned(), Arc::clone(&share));
        share
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&[u8]> {
    const SCHEME: &[u8] = b"Bearer ";
    let (scheme, token) = headers.get(AUTHORIZATION)?.as_bytes().split_at_checked(SCHEME.len())?;
    scheme.eq_ignore_ascii_case(SCHEME).then(|| token.trim_ascii())
}

fn claimed_name(headers: &HeaderMap) -> Result<Option<&str>, Status> {
    match headers.get(CLIENT_METADATA) {
        None => Ok(None),
        Some(name) if is_client_name(name.as_bytes()) => Ok(name.to_str().ok()),
        Some(_) => Err(Status::invalid_argument(format!("{CLIENT_METADATA}: {CLIENT_NAME_RULE}"))),
    }
}
