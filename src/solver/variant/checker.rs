//! The rules as the manual words them, for full grids. It uses nothing else of this crate.

#[derive(Clone, Debug)]
pub(super) struct Puzzle {
    pub side: usize,
    /// The height and width of the boxes, unless the regions are irregular.
    pub boxes: Option<(usize, usize)>,
    pub regions: Vec<usize>,
    pub clues: Vec<u8>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub kind: &'static str,
    pub cells: Vec<usize>,
    pub value: usize,
    pub digits: Vec<usize>,
}

impl Puzzle {
    pub fn is_solved_by(&self, grid: &[u8]) -> bool {
        let side = self.side;
        let share_a_unit = |a: usize, b: usize| {
            a / side == b / side || a % side == b % side || self.regions[a] == self.regions[b]
        };
        grid.len() == side * side
            && grid.iter().all(|&digit| (1..=side).contains(&digit.into()))
            && self.clues.iter().zip(grid).all(|(&clue, &digit)| clue == 0 || clue == digit)
            && all_pairs(grid, |a, b| grid[a] != grid[b] || !share_a_unit(a, b))
            && self.rules.iter().all(|rule| self.holds(rule, grid))
    }

    pub fn holds(&self, rule: &Rule, grid: &[u8]) -> bool {
        let side = self.side;
        let line: Vec<usize> = rule.cells.iter().map(|&cell| grid[cell].into()).collect();
        let (len, sum) = (line.len(), line.iter().sum::<usize>());
        let is_distinct = all_pairs(&line, |a, b| line[a] != line[b]);
        let count = |list: &[usize], digit| list.iter().filter(|&&other| other == digit).count();
        match rule.kind {
            "distinct" => is_distinct,
            "cage" => is_distinct && (rule.value == 0 || sum == rule.value),
            "sum" => sum == rule.value,
            "thermometer" => line.windows(2).all(|pair| pair[0] < pair[1]),
            "arrow" => {
                let (number, others) = line.split_at(rule.value.max(1));
                let number: String = number.iter().map(usize::to_string).collect();
                number == others.iter().sum::<usize>().to_string()
            }
            "slow_thermometer" => line.is_sorted(),
            "skyscraper" => {
                let is_seen = |&at: &usize| line[..at].iter().all(|&digit| digit < line[at]);
                (0..len).filter(is_seen).count() == rule.value
            }
            "x_sum" => line[..line[0]].iter().sum::<usize>() == rule.value,
            "column_indexer" => rule.cells.iter().zip(&line).all(|(cell, digit)| {
                usize::from(grid[cell / side * side + digit - 1]) == cell % side + 1
            }),
            "row_indexer" => rule.cells.iter().zip(&line).all(|(cell, digit)| {
                usize::from(grid[(digit - 1) * side + cell % side]) == cell / side + 1
            }),
            "zipper" => {
                let sum =
                    |at: usize| line[at] + if 2 * at + 1 == len { 0 } else { line[len - 1 - at] };
                (0..len).all(|at| sum(at) == sum(0))
            }
            "entropic" => line.windows(len.min(3)).all(|three| {
                all_pairs(three, |a, b| {
                    (3 * three[a]).div_ceil(side) != (3 * three[b]).div_ceil(side)
                })
            }),
            "consecutive" => line[0].abs_diff(line[1]) == 1,
            "double" => line[0].max(line[1]) == 2 * line[0].min(line[1]),
            "greater" => line[0] > line[1],
            "even" => line.iter().all(|digit| digit % 2 == 0),
            "odd" => line.iter().all(|digit| digit % 2 == 1),
            "whisper" => line.windows(2).all(|pair| pair[0].abs_diff(pair[1]) >= rule.value),
            "renban" => is_distinct && all_pairs(&line, |a, b| line[a].abs_diff(line[b]) < len),
            "palindrome" => line.iter().eq(line.iter().rev()),
            "between" => line[1..len - 1].iter().all(|&digit| {
                line[0].min(line[len - 1]) < digit && digit < line[0].max(line[len - 1])
            }),
            "region_sum" => {
                let mut sums = vec![line[0]];
                for (step, digit) in rule.cells.windows(2).zip(&line[1..]) {
                    let stays = self.regions[step[0]] == self.regions[step[1]];
                    let before = if stays { sums.pop().unwrap() } else { 0 };
                    sums.push(before + digit);
                }
                count(&sums, sums[0]) == sums.len()
            }
            "sandwich" => {
                let filling = line.split(|&digit| digit == 1 || digit == side).nth(1).unwrap();
                filling.iter().sum::<usize>() == rule.value
            }
            "quad" => rule.digits.iter().all(|&d| count(&line, d) >= count(&rule.digits, d)),
            kind => all_pairs(grid, |a, b| self.pair_holds(kind, a, b, grid)),
        }
    }

    /// What a whole-board rule asks of two cells.
    fn pair_holds(&self, kind: &str, a: usize, b: usize, grid: &[u8]) -> bool {
        let (side, (x, y)) = (self.side, (grid[a], grid[b]));
        let (height, width) = self.boxes.unwrap_or((1, side));
        let (down, across) = ((a / side).abs_diff(b / side), (a % side).abs_diff(b % side));
        let are_apart = down + across != 1;
        let is_marked = |is_mark: fn(&Rule) -> bool| {
            self.rules.iter().any(|r| is_mark(r) && (r.cells == [a, b] || r.cells == [b, a]))
        };
        let has_dot = || is_marked(|rule| matches!(rule.kind, "consecutive" | "double"));
        let has_xv = || is_marked(|rule| rule.kind == "sum" && matches!(rule.value, 5 | 10));
        let pane = |at: usize, size: usize| {
            let index = at / (size + 1);
            (!at.is_multiple_of(size + 1) && (index + 1) * (size + 1) < side).then_some(index)
        };
        let window = |cell: usize| pane(cell / side, height).zip(pane(cell % side, width));
        match kind {
            "diagonal" => x != y || [a, b].iter().any(|cell| cell / side != cell % side),
            "antidiagonal" => x != y || [a, b].iter().any(|c| c / side + c % side != side - 1),
            "windoku" => x != y || window(a).is_none() || window(a) != window(b),
            "disjoint_groups" => x != y || down % height != 0 || across % width != 0,
            "anti_knight" => x != y || down * across != 2,
            "anti_king" => x != y || down.max(across) != 1,
            "non_consecutive" => are_apart || x.abs_diff(y) != 1,
            "negative_consecutive" => are_apart || x.abs_diff(y) != 1 || has_dot(),
            "negative_double" => are_apart || x.max(y) != 2 * x.min(y) || has_dot(),
            "negative_xv" => are_apart || x + y != 5 && x + y != 10 || has_xv(),
            _ => panic!("the checker lacks {kind}"),
        }
    }
}

fn all_pairs<T>(items: &[T], holds: impl Fn(usize, usize) -> bool) -> bool {
    (0..items.len()).all(|a| (0..a).all(|b| holds(a, b)))
}
