//! Which searches have a seat, and how much memory. This is the bookkeeping alone.
//!
//! Seats and memory are in three [tiers](Tier), so a search of milliseconds never waits for one of
//! minutes. While a tier has room, any client may fill it. When it has none, the client that is
//! furthest above its share gives way to one below it, with its youngest search, which has least
//! work to lose. A search that was displaced may in its turn displace only younger ones, or a ring
//! of them could take each other's places for ever.

use std::collections::{BTreeMap, HashMap};

/// The seats for each worker. More would only make each search slower.
const TRIAL_SEATS_PER_WORKER: usize = 4;
const LONG_SEATS_PER_WORKER: usize = 12;

/// Searches are numbered as they come, so a higher number is a younger one.
pub(super) type SearchId = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    /// For a search's first moments, which is all that most of them need.
    Trial,
    Long,
    /// One seat, for a search that needs more memory than the long ones have between them.
    Overdraft,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Client {
    pub id: u64,
    pub weight: u32,
}

/// What a search asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Need {
    pub bytes: usize,
    /// Its trial is over.
    pub is_long: bool,
}

/// A seat in a tier, with its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub tier: Tier,
    pub bytes: usize,
}

impl Place {
    fn meets(self, need: Need) -> bool {
        need.bytes <= self.bytes && !(need.is_long && self.tier == Tier::Trial)
    }
}

/// What a search that is under way must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ruling {
    GoOn,
    /// What it needs is promised, and others are making room.
    Wait,
    GiveWay,
}

/// A search that has a place, or the promise of one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seated {
    pub client: Client,
    pub promised: Place,
    /// None until it starts.
    pub held: Option<Place>,
    pub must_leave: bool,
}

/// A client's trials wait in one line, and its long searches in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    client: Client,
    is_long: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Waiter {
    bytes: usize,
    /// It may displace searches from this one on.
    displaces_from: SearchId,
}

/// An amount of both things that are shared.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Amount {
    pub seats: usize,
    pub bytes: usize,
}

impl Amount {
    fn and(self, bytes: usize) -> Self {
        Self { seats: self.seats + 1, bytes: self.bytes + bytes }
    }

    fn fits(self, limit: Self) -> bool {
        self.seats <= limit.seats && self.bytes <= limit.bytes
    }
}

pub(super) struct Seating {
    workers: usize,
    /// The memory for searches. It changes with what the rest of the daemon holds.
    pub room: usize,
    lines: BTreeMap<Line, BTreeMap<SearchId, Waiter>>,
    pub seated: BTreeMap<SearchId, Seated>,
}

impl Seating {
    pub fn new(workers: usize) -> Self {
        Self { workers: workers.max(1), room: 0, lines: BTreeMap::new(), seated: BTreeMap::new() }
    }

    /// The most searches that are under way at once.
    pub fn seats(&self) -> usize {
        [Tier::Trial, Tier::Long, Tier::Overdraft].map(|tier| self.limit(tier).seats).iter().sum()
    }

    pub fn limit(&self, tier: Tier) -> Amount {
        match tier {
            Tier::Trial => {
                Amount { seats: TRIAL_SEATS_PER_WORKER * self.workers, bytes: self.room / 4 }
            }
            Tier::Long => {
                Amount { seats: LONG_SEATS_PER_WORKER * self.workers, bytes: self.room / 4 * 3 }
            }
            Tier::Overdraft => Amount { seats: 1, bytes: usize::MAX },
        }
    }

    /// Puts a search in line, whether it is new or has given way.
    pub fn wait(&mut self, id: SearchId, client: Client, need: Need) {
        let was_displaced = self.seated.remove(&id).is_some_and(|it| it.promised.meets(need));
        let waiter =
            Waiter { bytes: need.bytes, displaces_from: if was_displaced { id } else { 0 } };
        // One that has outgrown the trials must not hold up its client's new searches.
        let is_long = self.place_for(need, Tier::Trial).tier != Tier::Trial;
        self.lines.entry(Line { client, is_long }).or_default().insert(id, waiter);
    }

    /// Forgets a search, whether it waits or has a place.
    pub fn remove(&mut self, id: SearchId, client: Client) {
        self.seated.remove(&id);
        for is_long in [false, true] {
            self.leave_line(Line { client, is_long }, id);
        }
    }

    /// Rules on a search that is under way, and now has this need.
    pub fn ask(&mut self, id: SearchId, need: Need) -> Ruling {
        let Some(&Seated { client, promised, must_leave: false, .. }) = self.seated.get(&id) else {
            return Ruling::GiveWay;
        };
        if !promised.meets(need)
            && !self.promise(id, client, self.place_for(need, promised.tier), 0)
        {
            self.dismiss(id);
            return Ruling::GiveWay;
        }
        if self.grant(id) { Ruling::GoOn } else { Ruling::Wait }
    }

    /// Finds places for the searches that wait, and gives those that can start now.
    pub fn settle(&mut self) -> Vec<SearchId> {
        let mut starting = Vec::new();
        loop {
            let unstarted = self.seated.iter().filter(|(_, seated)| seated.held.is_none());
            for id in unstarted.map(|(&id, _)| id).collect::<Vec<_>>() {
                if self.grant(id) {
                    starting.push(id);
                }
            }
            if !self.promise_next() {
                return starting;
            }
        }
    }

    /// Promises a place to the first of one line, trying the clients that hold least first.
    fn promise_next(&mut self) -> bool {
        let holdings = holdings(self.seated.values());
        let mut firsts = Vec::new();
        for (&line, waiting) in &self.lines {
            let held = holdings.get(&line.client.id).map_or(0, |held| held.bytes);
            if let Some((&id, &waiter)) = waiting.first_key_value() {
                firsts.push((held / line.client.weight as usize, id, waiter, line));
            }
        }
        firsts.sort_unstable();
        // If a client that holds nothing gets no place, no other gets that much.
        let mut hopeless: Vec<(Place, u32)> = Vec::new();
        for (held, id, Waiter { bytes, displaces_from }, line) in firsts {
            let place = self.place_for(Need { bytes, is_long: line.is_long }, Tier::Trial);
            if hopeless.contains(&(place, line.client.weight)) {
                continue;
            }
            if self.promise(id, line.client, place, displaces_from) {
                self.leave_line(line, id);
                return true;
            }
            if held == 0 && displaces_from == 0 {
                hopeless.push((place, line.client.weight));
            }
        }
        false
    }

    fn leave_line(&mut self, line: Line, id: SearchId) {
        if let Some(waiting) = self.lines.get_mut(&line) {
            waiting.remove(&id);
            if waiting.is_empty() {
                self.lines.remove(&line);
            }
        }
    }

    /// The first tier, from `lowest` up, that could meet a need.
    fn place_for(&self, Need { bytes, is_long }: Need, lowest: Tier) -> Place {
        let tier = if lowest == Tier::Trial && !is_long && bytes <= self.limit(Tier::Trial).bytes {
            Tier::Trial
        } else if lowest <= Tier::Long && bytes <= self.limit(Tier::Long).bytes {
            Tier::Long
        } else {
            Tier::Overdraft
        };
        Place { tier, bytes }
    }

    /// Promises a place if there is room, or if others must make it.
    fn promise(
        &mut self,
        id: SearchId,
        client: Client,
        place: Place,
        displaces_from: SearchId,
    ) -> bool {
        let Some(leaving) = self.who_gives_way(id, client, place, displaces_from) else {
            return false;
        };
        leaving.into_iter().for_each(|id| self.dismiss(id));
        let new = Seated { client, promised: place, held: None, must_leave: false };
        self.seated.entry(id).or_insert(new).promised = place;
        true
    }

    fn dismiss(&mut self, id: SearchId) {
        self.seated.entry(id).and_modify(|seated| seated.must_leave = true);
    }

    /// The searches that must leave for this one to have its place, unless that would be unfair.
    fn who_gives_way(
        &self,
        id: SearchId,
        client: Client,
        place: Place,
        displaces_from: SearchId,
    ) -> Option<Vec<SearchId>> {
        let limit = self.limit(place.tier);
        let mut staying = self.seated.clone();
        staying
            .retain(|&other, it| other != id && !it.must_leave && it.promised.tier == place.tier);
        let is_under_way = self.seated.contains_key(&id);
        let mut leaving = Vec::new();
        loop {
            let total =
                staying.values().fold(Amount::default(), |sum, it| sum.and(it.promised.bytes));
            if total.and(place.bytes).fits(limit) {
                return Some(leaving);
            }
            let lacks_seat = total.seats >= limit.seats;
            let holdings = holdings(staying.values());
            let held_by = |client: Client| holdings.get(&client.id).copied().unwrap_or_default();
            let load = |amount: Amount, client: Client| {
                (if lacks_seat { amount.seats } else { amount.bytes }) as f64
                    / f64::from(client.weight)
            };
            let own_load = load(held_by(client).and(place.bytes), client);
            let must_give_way = |other: SearchId, theirs: Client| {
                let (own, held) = (held_by(client), held_by(theirs));
                if theirs.id == client.id {
                    // Within a client the oldest search always grows, so that it ends.
                    !lacks_seat && is_under_way && other > id
                } else if lacks_seat {
                    // Nobody loses their only seat, and nobody is left with none.
                    held.seats > 1 && (own.seats == 0 || load(held, theirs) > own_load)
                } else {
                    load(held, theirs) > own_load
                }
            };
            let candidates = staying
                .range(displaces_from..)
                .filter(|&(&other, it)| it.held.is_some() && must_give_way(other, it.client))
                .map(|(&other, it)| (load(held_by(it.client), it.client), other));
            let (_, furthest) = candidates.max_by(|(a, _), (b, _)| a.total_cmp(b))?;
            staying.remove(&furthest);
            leaving.push(furthest);
        }
    }

    /// Keeps the promise to a search, once those who make room for it have gone.
    fn grant(&mut self, id: SearchId) -> bool {
        let Some(&Seated { promised, held, .. }) = self.seated.get(&id) else { return false };
        if held == Some(promised) {
            return true;
        }
        let (mut total, mut is_anyone_leaving) = (Amount::default(), false);
        for (&other, seated) in &self.seated {
            if let Some(held) = seated.held.filter(|held| other != id && held.tier == promised.tier)
            {
                total = total.and(held.bytes);
                is_anyone_leaving |= seated.must_leave || seated.promised.tier != held.tier;
            }
        }
        if is_anyone_leaving && !total.and(promised.bytes).fits(self.limit(promised.tier)) {
            return false;
        }
        self.seated.entry(id).and_modify(|seated| seated.held = Some(promised));
        true
    }
}

/// What each client is promised, by its id.
fn holdings<'a>(seated: impl Iterator<Item = &'a Seated>) -> HashMap<u64, Amount> {
    let mut holdings = HashMap::<u64, Amount>::new();
    for seated in seated {
        let held = holdings.entry(seated.client.id).or_default();
        *held = held.and(seated.promised.bytes);
    }
    holdings
}
