//! Decides on the likeliest candidate, which is the quickest way to a solution of a large board.
//!
//! The chances come from *belief propagation*. Each digit of each box sends *messages*: to each of
//! its cells how much it needs that cell, and to each row and column how much it needs the triad
//! there. It then weighs its places by what its rivals have sent. A box talks to a line through
//! their triad, because treating the two as unrelated would count their shared cells twice.
//!
//! Only the four operations that IEEE 754 defines exactly are used, one at a time and in a fixed
//! order, so every processor makes the same choices.

use super::{
    encoding::Encoding,
    literal::{Literal, Values},
};
use crate::{
    board::{Unit, digits},
    solver::bits::each,
};

/// How much of its own message a sender leaves out of its rivals'. Plain belief propagation has 1,
/// and is too sure of itself here.
const TEMPER: f32 = 0.9;
const BOLD_TEMPER: f32 = 0.8;
/// A message moves this share of the way to its new value.
const DAMPING: f32 = 0.5;
const LEAST_MESSAGE: f32 = 1e-4;
const MOST_MESSAGE: f32 = 1e3;
const LEAST_RIVALS: f32 = 1e-6;
/// After a restart each place is favoured by up to this much, so that the attempts differ.
const NOISE: f32 = 0.3;
/// While the finder is bold, it takes all the candidates that are this likely, with no sweep between.
const SURE: f32 = 0.8;
const SWEEPS_AT_START: usize = 10;
const SWEEPS_PER_DECISION: usize = 2;

/// More than a box has rows and columns, and than it has cells.
const TRIADS: usize = 16;
const PLACES: usize = 32;

/// A cell in which a box may have a digit.
#[derive(Clone, Copy)]
struct Place {
    literal: Literal,
    cell: u16,
    /// The box's triads that cross here.
    row: u8,
    column: u8,
    favour: f32,
    message: f32,
}

/// One digit of one box.
struct Sender {
    places: Vec<Place>,
    /// For each of the box's rows and then columns, this digit's entry in [`Finder::sums`].
    lines: [u16; TRIADS],
    line_messages: [f32; TRIADS],
    /// A bit for each place that is open, and for each triad that has one.
    open_places: u32,
    open_triads: u32,
}

pub(super) struct Finder {
    senders: Vec<Sender>,
    /// The senders that have an open place.
    open: Vec<usize>,
    /// The sum of the messages to each cell, and then to each digit of each row and each column.
    sums: Vec<f32>,
    /// It is bold until its first restart.
    is_bold: bool,
    sure: Vec<Literal>,
    random: u32,
    /// How many messages it has sent to cells.
    pub messages_sent: u64,
}

impl Finder {
    pub fn new(encoding: &Encoding) -> Self {
        let shape = encoding.shape;
        let senders = (0..shape.side()).flat_map(|index| {
            digits(shape.all_digits()).map(move |digit| Sender::new(encoding, index, digit))
        });
        Self {
            senders: senders.filter(|sender| !sender.places.is_empty()).collect(),
            open: Vec::new(),
            sums: vec![0.0; 3 * shape.cells()],
            is_bold: true,
            sure: Vec::new(),
            random: 1,
            messages_sent: 0,
        }
    }

    pub fn note_conflict(&mut self) {
        self.sure.clear();
    }

    /// Starts another attempt. The messages carry over.
    pub fn restart(&mut self) {
        self.is_bold = false;
        self.sure.clear();
        for place in self.senders.iter_mut().flat_map(|sender| &mut sender.places) {
            self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            place.favour = 1.0 + NOISE * self.random as f32 / u32::MAX as f32;
        }
    }

    /// The likeliest open candidate.
    pub fn choose(&mut self, values: &Values, is_first_decision: bool) -> Option<Literal> {
        while let Some(literal) = self.sure.pop() {
            if values.is_open(literal) {
                return Some(literal);
            }
        }
        self.add_up_open_messages(values);
        let sweeps = if is_first_decision { SWEEPS_AT_START } else { SWEEPS_PER_DECISION };
        for _ in 1..sweeps {
            self.sweep();
        }
        self.sweep()
    }

    fn add_up_open_messages(&mut self, values: &Values) {
        self.sums.fill(0.0);
        self.open.clear();
        for (index, sender) in self.senders.iter_mut().enumerate() {
            let (mut open_places, mut open_triads) = (0, 0);
            for (position, place) in sender.places.iter().enumerate() {
                open_places |= u32::from(values.is_open(place.literal)) << position;
            }
            for place in each(open_places).map(|position| &sender.places[position]) {
                self.sums[usize::from(place.cell)] += place.message;
                open_triads |= 1 << place.row | 1 << place.column;
            }
            for triad in each(open_triads) {
                self.sums[usize::from(sender.lines[triad])] += sender.line_messages[triad];
            }
            (sender.open_places, sender.open_triads) = (open_places, open_triads);
            self.open.extend((open_places != 0).then_some(index));
        }
    }

    /// Has each sender send its messages once, and gives the likeliest candidate.
    fn sweep(&mut self) -> Option<Literal> {
        let temper = if self.is_bold { BOLD_TEMPER } else { TEMPER };
        let rivals = |sum: f32, own: f32| (sum - temper * own).max(LEAST_RIVALS);
        // Moves a message towards the odds of `chance`, less what the receiver's rivals gave to that.
        let send = |message: &mut f32, sum: &mut f32, chance: f32, rivals: f32| {
            let odds = chance * rivals / (1.0 - temper * chance);
            let change = DAMPING * (odds.clamp(LEAST_MESSAGE, MOST_MESSAGE) - *message);
            *message += change;
            *sum += change;
        };
        let (sums, mut best, mut best_chance) = (&mut self.sums[..], None, -1.0);
        let (mut line_rivals, mut cell_rivals) = ([0.0; TRIADS], [0.0; PLACES]);
        let mut weights = [0.0; PLACES];
        self.sure.clear();
        for &index in &self.open {
            let Sender { places, lines, line_messages, open_places, open_triads } =
                &mut self.senders[index];
            for triad in each(*open_triads) {
                line_rivals[triad] = rivals(sums[usize::from(lines[triad])], line_messages[triad]);
            }
            let (mut total, mut triad_weights) = (0.0, [0.0; TRIADS]);
            for i in each(*open_places) {
                let Place { cell, row, column, favour, message, .. } = places[i];
                let (row, column) = (usize::from(row), usize::from(column));
                cell_rivals[i] = rivals(sums[usize::from(cell)], message);
                weights[i] = favour / (cell_rivals[i] * line_rivals[row] * line_rivals[column]);
                total += weights[i];
                triad_weights[row] += weights[i];
                triad_weights[column] += weights[i];
            }

            let scale = 1.0 / total;
            for i in each(*open_places) {
                let (place, chance) = (&mut places[i], weights[i] * scale);
                send(
                    &mut place.message,
                    &mut sums[usize::from(place.cell)],
                    chance,
                    cell_rivals[i],
                );
                if chance > best_chance {
                    (best, best_chance) = (Some(place.literal), chance);
                }
                if self.is_bold && chance > SURE {
                    self.sure.push(place.literal);
                }
            }
            for triad in each(*open_triads) {
                let (sum, chance) =
                    (&mut sums[usize::from(lines[triad])], triad_weights[triad] * scale);
                send(&mut line_messages[triad], sum, chance, line_rivals[triad]);
            }
            self.messages_sent += u64::from(open_places.count_ones());
        }
        best
    }
}

impl Sender {
    fn new(encoding: &Encoding, box_index: usize, digit: u8) -> Self {
        let (shape, side) = (encoding.shape, encoding.shape.side());
        let entry = |line: usize| (shape.cells() + line * side + usize::from(digit) - 1) as u16;
        let (mut places, mut lines) = (Vec::new(), [0; TRIADS]);
        for (position, cell) in shape.unit_cells(Unit::Box, box_index).enumerate() {
            let Some(literal) = encoding.literal(cell, digit) else { continue };
            let row = position / shape.box_cols();
            let column = shape.box_rows() + position % shape.box_cols();
            (lines[row], lines[column]) = (entry(cell / side), entry(side + cell % side));
            let (cell, row, column) = (cell as u16, row as u8, column as u8);
            places.push(Place { literal, cell, row, column, favour: 1.0, message: 1.0 });
        }
        Self { places, lines, line_messages: [1.0; _], open_places: 0, open_triads: 0 }
    }
}
