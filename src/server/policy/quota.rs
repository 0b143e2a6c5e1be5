//! A limit on how many calls or connections are open, shared among clients.
//!
//! One client may take every place. When they are all taken, a client below its fair share gets one
//! from the client that is furthest above its own.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex},
};

use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::{
    metrics::Rejection,
    pool::{Share, lock},
    server::transport::Failure,
};

/// What a quota knows of a call or a connection: whether it has work, and how to end it.
#[derive(Clone, Default)]
pub(crate) struct Activity(Arc<Occupant>);

#[derive(Default)]
struct Occupant {
    busy: Arc<()>,
    displaced: CancellationToken,
}

/// Marks its call or connection as one that has work, until it is dropped.
pub(crate) struct Busy(#[expect(dead_code, reason = "held for its count")] Arc<()>);

impl Activity {
    pub fn busy(&self) -> Busy {
        Busy(Arc::clone(&self.0.busy))
    }

    /// Resolves if the place goes to another client.
    pub async fn displaced(&self) {
        self.0.displaced.cancelled().await;
    }

    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.0.busy) == 1
    }
}

pub(super) struct Quota {
    pub limit: usize,
    what: &'static str,
    reason: Rejection,
    places: Mutex<Places>,
    emptied: Notify,
}

#[derive(Default)]
struct Places {
    taken: usize,
    next_number: u64,
    by_client: HashMap<u64, Holder>,
}

struct Holder {
    share: Arc<Share>,
    /// Oldest first.
    places: BTreeMap<u64, Activity>,
}

impl Holder {
    fn load(&self) -> f64 {
        self.places.len() as f64 / f64::from(self.share.weight())
    }
}

impl Quota {
    pub fn new(limit: usize, what: &'static str, reason: Rejection) -> Arc<Self> {
        Arc::new(Self { limit, what, reason, places: Mutex::default(), emptied: Notify::new() })
    }

    /// A place, if one is free.
    pub fn take_free(self: &Arc<Self>, share: &Arc<Share>, activity: &Activity) -> Option<Place> {
        let mut places = lock(&self.places);
        (places.taken < self.limit).then(|| self.seat(&mut places, share, activity))
    }

    /// A place that is free, or that another client must give up.
    pub fn take(
        self: &Arc<Self>,
        share: &Arc<Share>,
        activity: &Activity,
    ) -> Result<Place, Failure> {
        let mut places = lock(&self.places);
        if places.taken == self.limit {
            let displaced = places.displace_for(share).ok_or_else(|| {
                let Self { limit, what, .. } = **self;
                Failure::busy(self.reason, &format!("the daemon is at its limit of {limit} {what}"))
            })?;
            displaced.0.displaced.cancel();
        }
        Ok(self.seat(&mut places, share, activity))
    }

    pub fn held_by(&self, share: &Share) -> usize {
        lock(&self.places).held_by(share)
    }

    /// Resolves when no place is taken.
    pub async fn emptied(&self) {
        loop {
            let emptied = self.emptied.notified();
            if lock(&self.places).taken == 0 {
                return;
            }
            emptied.await;
        }
    }

    fn seat(
        self: &Arc<Self>,
        places: &mut Places,
        share: &Arc<Share>,
        activity: &Activity,
    ) -> Place {
        places.next_number += 1;
        let number = places.next_number;
        places.insert(share, number, activity.clone());
        Place { quota: Arc::clone(self), client: share.id, number }
    }
}

impl Places {
    fn held_by(&self, share: &Share) -> usize {
        self.by_client.get(&share.id).map_or(0, |holder| holder.places.len())
    }

    fn insert(&mut self, share: &Arc<Share>, number: u64, activity: Activity) {
        let new = || Holder { share: Arc::clone(share), places: BTreeMap::new() };
        self.by_client.entry(share.id).or_insert_with(new).places.insert(number, activity);
        self.taken += 1;
    }

    fn remove(&mut self, client: u64, number: u64) -> Option<Activity> {
        let places = &mut self.by_client.get_mut(&client)?.places;
        let activity = places.remove(&number)?;
        if places.is_empty() {
            self.by_client.remove(&client);
        }
        self.taken -= 1;
        Some(activity)
    }

    /// Frees a place, if that makes the shares more even. Nobody loses their only one. The place is
    /// the oldest that is idle, or else the newest, which has least work to lose.
    fn displace_for(&mut self, share: &Share) -> Option<Activity> {
        let held = self.held_by(share);
        let load_then = if held == 0 { 0.0 } else { (held + 1) as f64 / f64::from(share.weight()) };
        let holders = self.by_client.values().filter(|holder| holder.places.len() > 1);
        let heaviest = holders.max_by(|a, b| a.load().total_cmp(&b.load()));
        let Holder { share, places } = heaviest.filter(|holder| holder.load() > load_then)?;
        let idle = places.iter().find(|(_, activity)| activity.is_idle());
        let (&number, _) = idle.or(places.last_key_value())?;
        self.remove(share.id, number)
    }
}

/// Free again when it is dropped.
pub(crate) struct Place {
    quota: Arc<Quota>,
    client: u64,
    number: u64,
}

impl Place {
    /// Counts the place as another client's.
    pub(super) fn pass_to(&mut self, share: &Arc<Share>) {
        let mut places = lock(&self.quota.places);
        if let Some(activity) = places.remove(self.client, self.number) {
            places.insert(share, self.number, activity);
            self.client = share.id;
        }
    }

    /// How the call that lost this place ends.
    pub fn lost(&self) -> Failure {
        let Quota { limit, what, .. } = *self.quota;
        let cause = format!(
            "the daemon is at its limit of {limit} {what}, and this call made way for a client \
             that has fewer"
        );
        Failure::busy(Rejection::Displaced, &cause)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut places = lock(&self.quota.places);
        places.remove(self.client, self.number);
        if places.taken == 0 {
            self.quota.emptied.notify_waiters();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(weight: u32) -> Arc<Share> {
        let share = Share::new(String::new(), Default::default());
        share.set_weight(weight);
        Arc::new(share)
    }

    #[test]
    fn clients_that_all_want_everything_settle_at_their_shares() {
        for (weights, shares) in
            [([1, 1, 1], [4, 4, 4]), ([3, 2, 1], [6, 4, 2]), ([1000, 1, 1], [10, 1, 1])]
        {
            let (quota, clients) = (Quota::new(12, "", Rejection::Streams), weights.map(share));
            let mut places = Vec::new();
            for round in 0..5 {
                let before = places.len();
                for client in &clients {
                    places.extend(std::iter::from_fn(|| {
                        quota.take(client, &Activity::default()).ok()
                    }));
                }
                assert!(round < 4 || places.len() == before, "places still change hands");
            }
            assert_eq!(clients.each_ref().map(|client| quota.held_by(client)), shares);
        }
    }

    #[test]
    fn the_oldest_idle_place_goes_first_and_then_the_newest() {
        let (quota, hog) = (Quota::new(4, "", Rejection::Streams), share(1));
        let calls = [(); 4].map(|()| Activity::default());
        let _busy = [calls[0].busy(), calls[3].busy()];
        let mut places: Vec<_> = calls.iter().map(|call| quota.take(&hog, call).ok()).collect();
        for displaced in [1, 2, 3] {
            assert!(!calls[displaced].0.displaced.is_cancelled());
            places.push(quota.take(&share(1), &Activity::default()).ok());
            assert!(calls[displaced].0.displaced.is_cancelled());
        }
        assert!(quota.take(&share(1), &Activity::default()).is_err());
    }
}
