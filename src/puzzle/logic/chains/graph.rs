//! A grid's candidates, numbered, and the groups of them in which exactly one holds.

use crate::{
    board::digits,
    puzzle::logic::{Candidate, Grid, House},
};

/// The number of a candidate, in reading order, or of a group.
pub(super) type Id = u16;

/// A candidate's groups: its cell, and its digit's places in its box, its row and its column.
pub(super) type Groups = [Id; 4];
pub(super) const CELL: usize = 0;
const BOX: usize = 1;

/// Lists, stored back to back.
pub(super) struct Lists<T> {
    items: Vec<T>,
    ends: Vec<u32>,
}

impl<T> Lists<T> {
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        let mut ends = Vec::with_capacity(lists + 1);
        ends.push(0);
        Self { items: Vec::with_capacity(items), ends }
    }

    /// Adds to the list that is being made.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    #[inline]
    pub fn end_list(&mut self) {
        self.ends.push(self.items.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.ends.len() - 1
    }

    #[inline]
    pub fn get(&self, list: Id) -> &[T] {
        let list = usize::from(list);
        &self.items[self.ends[list] as usize..self.ends[list + 1] as usize]
    }
}

pub(super) struct Graph {
    pub candidates: Vec<Candidate>,
    groups: Vec<Groups>,
    pub members: Lists<Id>,
    /// For each group, its house, or none for a cell.
    houses: Vec<Option<House>>,
    /// For each candidate, the others of its groups, in their order and each once.
    rivals: Lists<Id>,
    /// For each cell, its first candidate.
    firsts: Vec<Id>,
}

impl Graph {
    pub fn new(grid: &Grid) -> Self {
        let cells = grid.shape().cells();
        let count: usize = (0..cells).map(|cell| grid.candidates(cell).count_ones() as usize).sum();
        let mut graph = Self {
            candidates: Vec::with_capacity(count),
            groups: vec![[0; _]; count],
            members: Lists::with_capacity(4 * cells, 4 * count),
            houses: Vec::with_capacity(4 * cells),
            rivals: Lists::with_capacity(count, 12 * count),
            firsts: Vec::with_capacity(cells),
        };
        for cell in 0..cells {
            let first = graph.len() as Id;
            graph.firsts.push(first);
            graph.candidates.extend(grid.within(cell, u32::MAX));
            if grid.candidates(cell) != 0 {
                (first..graph.len() as Id).for_each(|member| graph.join(member, CELL));
                graph.end_group(None);
            }
        }
        for (unit, index) in grid.shape().units() {
            let house = House::new(unit, index);
            for digit in digits(grid.missing(house)) {
                for cell in grid.cells_for(house, digit) {
                    graph.join(graph.id(grid, Candidate { cell, digit }), BOX + house.kind());
                }
                graph.end_group(Some(house));
            }
        }
        for (candidate, groups) in (0..).zip(&graph.groups) {
            for (kind, &group) in groups.iter().enumerate() {
                for &other in graph.members.get(group) {
                    let is_listed =
                        kind > BOX && graph.groups[usize::from(other)][BOX] == groups[BOX];
                    if other != candidate && !is_listed {
                        graph.rivals.push(other);
                    }
                }
            }
            graph.rivals.end_list();
        }
        graph
    }

    fn join(&mut self, member: Id, kind: usize) {
        self.groups[usize::from(member)][kind] = self.members.len() as Id;
        self.members.push(member);
    }

    fn end_group(&mut self, house: Option<House>) {
        self.members.end_list();
        self.houses.push(house);
    }

    pub fn len(&self) -> usize {
        self.candidates.len()
    }

    /// The number of one of the candidates of the `grid` that this was made of.
    #[inline]
    pub fn id(&self, grid: &Grid, Candidate { cell, digit }: Candidate) -> Id {
        let lower = grid.candidates(cell) & ((1 << (digit - 1)) - 1);
        self.firsts[cell] + lower.count_ones() as Id
    }

    #[inline]
    pub fn candidate(&self, id: Id) -> Candidate {
        self.candidates[usize::from(id)]
    }

    #[inline]
    pub fn groups(&self, id: Id) -> &Groups {
        &self.groups[usize::from(id)]
    }

    pub fn house(&self, group: Id) -> Option<House> {
        self.houses[usize::from(group)]
    }

    /// The candidates of a candidate's cell, itself among them.
    #[inline]
    pub fn cell_mates(&self, id: Id) -> &[Id] {
        self.members.get(self.groups(id)[CELL])
    }

    /// The candidates that cannot hold with this one: with `in_cell` its cell's others, and then
    /// its digit in its peers.
    #[inline]
    pub fn rivals(&self, id: Id, in_cell: bool) -> &[Id] {
        let rivals = self.rivals.get(id);
        if in_cell { rivals } else { &rivals[self.cell_mates(id).len() - 1..] }
    }
}
