//! The seating, driven step by step with no thread.

use std::collections::BTreeMap;

use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};

use super::MIB;
use crate::pool::seating::{Client, Need, Ruling, SearchId, Seating, Tier};

#[derive(Clone, Debug)]
enum Event {
    Arrive(usize),
    Grow(Index, usize),
    OutlastTrial(Index),
    /// Any search ends or is cancelled, whether it waits or is under way.
    Leave(Index),
}

#[derive(Clone, Copy)]
struct Search {
    client: Client,
    need: Need,
    is_under_way: bool,
    was_displaced: bool,
}

struct World {
    seating: Seating,
    searches: BTreeMap<SearchId, Search>,
}

impl World {
    fn apply(&mut self, event: &Event, new_id: SearchId, clients: &[Client]) {
        let pick = |index: &Index, only_under_way: bool| {
            let ids = self.searches.iter().filter(|(_, it)| it.is_under_way || !only_under_way);
            let ids: Vec<_> = ids.map(|(&id, _)| id).collect();
            (!ids.is_empty()).then(|| *index.get(&ids))
        };
        match *event {
            Event::Arrive(client) => {
                let (client, need) = (clients[client], Need { bytes: MIB, is_long: false });
                self.searches.insert(
                    new_id,
                    Search { client, need, is_under_way: false, was_displaced: false },
                );
                self.seating.wait(new_id, client, need);
            }
            Event::Grow(ref index, bytes) => {
                if let Some(id) = pick(index, true) {
                    self.searches.get_mut(&id).unwrap().need.bytes += bytes;
                }
            }
            Event::OutlastTrial(ref index) => {
                if let Some(id) = pick(index, true) {
                    self.searches.get_mut(&id).unwrap().need.is_long = true;
                }
            }
            Event::Leave(ref index) => {
                if let Some(id) = pick(index, false) {
                    self.remove(id);
                }
            }
        }
    }

    fn remove(&mut self, id: SearchId) {
        self.seating.remove(id, self.searches.remove(&id).unwrap().client);
    }

    /// Gives every search turns, until none must wait or give way.
    fn come_to_rest(&mut self) {
        for _ in 0..200 {
            let mut is_at_rest = true;
            for id in self.seating.settle() {
                self.searches.get_mut(&id).unwrap().is_under_way = true;
                is_at_rest = false;
            }
            for (&id, search) in self.searches.iter_mut().filter(|(_, it)| it.is_under_way) {
                let before = self.seating.seated[&id].held;
                search.was_displaced = self.seating.seated[&id].must_leave;
                let ruling = self.seating.ask(id, search.need);
                is_at_rest &= ruling == Ruling::GoOn && self.seating.seated[&id].held == before;
                if ruling == Ruling::GiveWay {
                    search.is_under_way = false;
                    self.seating.wait(id, search.client, search.need);
                }
                assert_no_overdraft(&self.seating);
            }
            if is_at_rest && self.seating.seated.values().all(|seated| !seated.must_leave) {
                return;
            }
        }
        panic!("the searches never come to rest");
    }

    /// A client that holds nothing of a tier waits only while nobody holds more than it asks for.
    fn assert_nobody_waits_behind_a_client_over_its_share(&self) {
        let mut lines = BTreeMap::new();
        for search in self.searches.values().filter(|search| !search.is_under_way) {
            let is_long =
                search.need.is_long || search.need.bytes > self.seating.limit(Tier::Trial).bytes;
            lines.entry((search.client, is_long)).or_insert(search);
        }
        for Search { client, need, .. } in lines.into_values().filter(|it| !it.was_displaced) {
            let fits = |tier| need.bytes <= self.seating.limit(tier).bytes;
            let tier = match need.is_long {
                false if fits(Tier::Trial) => Tier::Trial,
                _ if fits(Tier::Long) => Tier::Long,
                _ => continue,
            };
            let mut held = BTreeMap::<Client, Vec<usize>>::new();
            for seated in self.seating.seated.values().filter(|it| it.promised.tier == tier) {
                held.entry(seated.client).or_default().push(seated.promised.bytes);
            }
            let limit = self.seating.limit(tier);
            let seats_taken: usize = held.values().map(Vec::len).sum();
            let own: usize = held.get(client).map_or(0, |own| own.iter().sum());
            if seats_taken == limit.seats && (own > 0 || held.values().all(|it| it.len() == 1)) {
                continue;
            }
            // What the others would hold, if none had more for its weight than this client.
            let own_load = (own + need.bytes) as f64 / f64::from(client.weight);
            let within_share = |(other, bytes): (&Client, &Vec<usize>)| {
                (bytes.iter().sum::<usize>() as f64).min(own_load * f64::from(other.weight))
            };
            let fairly_held: f64 = held.iter().map(within_share).sum();
            assert!(
                fairly_held + need.bytes as f64 > limit.bytes as f64,
                "{client:?} {need:?} {held:?}"
            );
        }
    }
}

/// Only the one search in the overdraft may go beyond the room.
fn assert_no_overdraft(seating: &Seating) {
    for tier in [Tier::Trial, Tier::Long, Tier::Overdraft] {
        let held = seating.seated.values().filter_map(|it| it.held).filter(|it| it.tier == tier);
        assert!(held.clone().count() <= seating.limit(tier).seats, "{tier:?}");
        assert!(
            held.map(|place| place.bytes).sum::<usize>() <= seating.limit(tier).bytes,
            "{tier:?}"
        );
    }
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        4 => prop_oneof![Just(0), 0..6_usize].prop_map(Event::Arrive),
        2 => (any::<Index>(), 0..30 * MIB).prop_map(|(index, bytes)| Event::Grow(index, bytes)),
        4 => any::<Index>().prop_map(Event::OutlastTrial),
        1 => any::<Index>().prop_map(Event::Leave),
    ]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(128) })]

    #[test]
    fn any_clients_share_any_room_fairly_and_every_search_gets_its_seat(
        mib in 4..600_usize,
        weights in vec(1..4_u32, 6),
        events in vec(event(), 1..150),
    ) {
        let clients: Vec<_> = (0..).zip(weights).map(|(id, weight)| Client { id, weight }).collect();
        let mut world = World { seating: Seating::new(1), searches: BTreeMap::new() };
        world.seating.room = mib * MIB;
        for (id, event) in (0..).zip(&events) {
            world.apply(event, id, &clients);
            world.come_to_rest();
            world.assert_nobody_waits_behind_a_client_over_its_share();
        }
        while !world.searches.is_empty() {
            let under_way = world.searches.iter().find(|(_, search)| search.is_under_way);
            let (&id, _) = under_way.expect("a search waits, and none is under way");
            world.remove(id);
            world.come_to_rest();
        }
    }
}
