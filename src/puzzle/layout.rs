//! A shape's geometry as tables, built once.

use std::{fmt, sync::OnceLock};

use crate::board::{Shape, Unit};

const MAX_SIDE: usize = Shape::MAX_SIDE;

/// One row, column or box. Boxes come first, because that is where a player looks first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct House(u8);

impl House {
    const UNITS: [Unit; 3] = [Unit::Box, Unit::Row, Unit::Column];
    pub const COUNT: usize = Self::UNITS.len() * MAX_SIDE;

    pub fn new(unit: Unit, index: usize) -> Self {
        let rank = match unit {
            Unit::Box => 0,
            Unit::Row => 1,
            Unit::Column => 2,
        };
        Self((rank * MAX_SIDE + index) as u8)
    }

    /// The first house of a set in which each is the bit at its [`id`](Self::id).
    pub fn first(set: u128) -> Option<Self> {
        (set != 0).then(|| Self(set.trailing_zeros() as u8))
    }

    pub fn id(self) -> usize {
        self.0.into()
    }

    pub fn unit(self) -> Unit {
        Self::UNITS[self.id() / MAX_SIDE]
    }
}

impl fmt::Display for House {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.unit(), self.id() % MAX_SIDE + 1)
    }
}

/// Where a cell lies.
#[derive(Clone, Copy)]
pub(super) struct Address {
    /// Its row, column and box.
    pub houses: [House; 3],
    /// Its position in each of them.
    pub positions: [u8; 3],
    /// The same houses, as a set.
    pub set: u128,
}

pub(super) struct Layout {
    pub shape: Shape,
    pub addresses: Vec<Address>,
    cells: [[u16; MAX_SIDE]; House::COUNT],
    /// For two houses, the positions in the first of the cells that they share.
    overlaps: Vec<[u32; House::COUNT]>,
}

impl Layout {
    pub fn of(shape: Shape) -> &'static Self {
        const BOX_SIDES: usize = MAX_SIDE / 2 + 1;
        static LAYOUTS: [[OnceLock<Box<Layout>>; BOX_SIDES]; BOX_SIDES] =
            [const { [const { OnceLock::new() }; BOX_SIDES] }; BOX_SIDES];
        LAYOUTS[shape.box_rows()][shape.box_cols()].get_or_init(|| Box::new(Self::new(shape)))
    }

    fn new(shape: Shape) -> Self {
        let nowhere = Address { houses: [House(0); 3], positions: [0; 3], set: 0 };
        let mut addresses = vec![nowhere; shape.cells()];
        let mut cells = [[0; MAX_SIDE]; House::COUNT];
        for (unit, index) in shape.units() {
            let house = House::new(unit, index);
            for (position, cell) in shape.unit_cells(unit, index).enumerate() {
                cells[house.id()][position] = cell as u16;
                let address = &mut addresses[cell];
                address.houses[unit as usize] = house;
                address.positions[unit as usize] = position as u8;
                address.set |= 1 << house.id();
            }
        }
        let mut overlaps = vec![[0; _]; House::COUNT];
        for address in &addresses {
            for (house, position) in address.houses.into_iter().zip(address.positions) {
                for other in address.houses {
                    overlaps[house.id()][other.id()] |= 1 << position;
                }
            }
        }
        Self { shape, addresses, cells, overlaps }
    }

    /// The cell at a position in a house.
    pub fn cell(&self, house: House, position: usize) -> usize {
        self.cells[house.id()][position].into()
    }

    /// The positions in `house` of the cells that are not in `other`.
    pub fn outside(&self, house: House, other: House) -> u32 {
        self.shape.all_digits() & !self.overlaps[house.id()][other.id()]
    }

    /// Whether two different cells share a house.
    pub fn sees(&self, cell: usize, other: usize) -> bool {
        cell != other && self.addresses[cell].set & self.addresses[other].set != 0
    }
}
