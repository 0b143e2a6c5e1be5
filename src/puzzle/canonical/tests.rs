use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;
use crate::{
    board::{Boards, symbols},
    puzzle::{Shuffle, generate::random_solution, random::Random},
};

fn form(shape: Shape, cells: &[u8]) -> Vec<u8> {
    canonical_form(Board::new(shape, cells)).unwrap()
}

fn permutations(items: Vec<usize>) -> Vec<Vec<usize>> {
    if items.len() == 1 {
        return vec![items];
    }
    let starting_with = |&first: &usize| {
        let rest = permutations(items.iter().copied().filter(|&item| item != first).collect());
        rest.into_iter().map(move |rest| [vec![first], rest].concat())
    };
    items.iter().flat_map(starting_with).collect()
}

/// Every order of `side` lines that keeps each group of `size` together.
fn line_orders(side: usize, size: usize) -> Vec<Vec<usize>> {
    let keeps_groups = |order: &Vec<usize>| {
        order.chunks(size).all(|group| group.iter().all(|line| line / size == group[0] / size))
    };
    permutations((0..side).collect()).into_iter().filter(keeps_groups).collect()
}

fn brute_force(shape: Shape, cells: &[u8]) -> Vec<u8> {
    let side = shape.side();
    let steps = [(side, 1), (1, side)];
    let column_orders = line_orders(side, shape.box_cols());
    let mut forms = Vec::new();
    for (down, across) in &steps[..1 + usize::from(shape.box_rows() == shape.box_cols())] {
        for rows in line_orders(side, shape.box_rows()) {
            for columns in &column_orders {
                let mut seen = vec![0];
                let label = |cell: usize| {
                    let digit = cells[rows[cell / side] * down + columns[cell % side] * across];
                    seen.extend((!seen.contains(&digit)).then_some(digit));
                    seen.iter().position(|&known| known == digit).unwrap() as u8
                };
                forms.push((0..cells.len()).map(label).collect());
            }
        }
    }
    forms.into_iter().min().unwrap()
}

/// Part of a grid, or else digits at random, of every density from empty to full.
fn board(shapes: &'static [&str]) -> impl Strategy<Value = (Shape, Vec<u8>)> {
    let noise = prop::option::weighted(0.3, (1..=9_u8, vec(0..=u8::MAX, 81)));
    (prop::sample::select(shapes), any::<u64>(), 0..=12_usize, noise).prop_map(
        |(shape, seed, tenths, noise)| {
            let (shape, mut random) = (shape.parse::<Shape>().unwrap(), Random::new(&[seed]));
            let mut cells = random_solution(shape, &mut random);
            for (i, cell) in cells.iter_mut().enumerate() {
                if let Some((digits, noise)) = &noise {
                    *cell = 1 + noise[i] % digits.min(&(shape.side() as u8));
                }
                *cell *= u8::from(random.below(10) < tenths);
            }
            (shape, cells)
        },
    )
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(400) })]

    #[test]
    fn small_forms_are_those_of_a_brute_force((shape, cells) in board(&["2x2", "2x3", "3x2"])) {
        prop_assert_eq!(form(shape, &cells), brute_force(shape, &cells));
    }

    #[test]
    fn shuffles_share_a_form((shape, cells) in board(&["2x2", "2x3", "3x2", "3x3", "3x3"]), seed: u64) {
        let expected = form(shape, &cells);
        prop_assert_eq!(&form(shape, &expected), &expected);
        for copy in 0..4 {
            prop_assert_eq!(&form(shape, &Shuffle::new(shape, &[seed, copy]).cells(&cells)), &expected);
        }
    }

    #[test]
    fn the_opening_of_a_grid_changes_nothing(seed: u64) {
        let (cells, mut searched) = (random_solution(Shape::CLASSIC, &mut Random::new(&[seed])), [0; 81]);
        FormSearch::<3, 3>::run(&cells, false, &mut searched);
        prop_assert_eq!(form(Shape::CLASSIC, &cells), searched.to_vec());
    }
}

#[test]
fn symmetric_boards_keep_their_forms() {
    let most_symmetric =
        "123456789456789123789123456231564897564897231897231564312645978645978312978312645";
    let diagonal =
        "........1.......2.......3.......4.......5.......6.......7.......8.......9........";
    let one_row = format!("{}123456789", ".".repeat(72));
    let by_rows: String = (1..=9).map(|digit| digit.to_string().repeat(9)).collect();
    for expected in [most_symmetric, diagonal, &one_row, &by_rows, &".".repeat(81), &"1".repeat(81)]
    {
        let mut boards = Boards::new();
        boards.push_text(expected, None).unwrap();
        for seed in 0..5 {
            let cells = Shuffle::new(Shape::CLASSIC, &[seed]).cells(boards.get(0).cells);
            assert_eq!(symbols::to_string(&form(Shape::CLASSIC, &cells)), expected);
        }
    }
}

#[test]
fn a_board_whose_bands_tie_in_many_ways_keeps_its_form() {
    let cell = |cell: usize| {
        let (row, column) = (cell / 9, cell % 9);
        if row / 3 + column / 3 == 2 { (row / 3 * 3 + (row + column) % 3) as u8 + 1 } else { 0 }
    };
    let cells: Vec<_> = (0..81).map(cell).collect();
    for seed in 0..5 {
        assert_eq!(
            form(Shape::CLASSIC, &Shuffle::new(Shape::CLASSIC, &[seed]).cells(&cells)),
            cells
        );
    }
}

#[test]
fn other_boards_say_why_they_have_no_form() {
    let blank = |shape: &str, cells| Board::new(shape.parse().unwrap(), &[0; 256][..cells]);
    assert_eq!(canonical_form(blank("2x4", 64)), Err(Formless::Size));
    assert_eq!(canonical_form(blank("4x4", 256)), Err(Formless::Size));
    let marked = Board { marks: Some(&[1; 16]), ..blank("2x2", 16) };
    assert_eq!(canonical_form(marked), Err(Formless::Marks));
}
