//! Decides where the recent conflicts were, which is the quickest way to rule everything out.

use super::{encoding::Encoding, literal::Literal, trail::Trail};

/// At each conflict, the earlier ones fade to this share.
const DECAY: f32 = 0.99;
/// A conflict counts this much for a triad, where it counts 1 for a candidate.
const TRIAD_SHARE: f32 = 0.5;
const FIRST_ACTIVITY: f32 = 1e-3;
/// Keeps the activities far from overflow.
const RESCALE_AT: f32 = 1e20;

/// A variable weighs more for each group in which it has few rivals, because its failure then tells
/// much. These are the weights with no such group, for each by its rivals, and at most.
const LEAST_WEIGHT: f32 = 0.5;
const WEIGHT_BY_RIVALS: [f32; 5] = [0.0, 1.0, 0.3, 0.1, 0.0];
const MOST_WEIGHT: f32 = 3.5;

pub(super) struct Prover {
    /// For each variable, the conflicts that it had a part in. Recent ones count for more.
    activities: Vec<f32>,
    candidate_variables: usize,
    /// What the next conflict counts for.
    increment: f32,
}

impl Prover {
    pub fn new(encoding: &Encoding, variables: usize) -> Self {
        let candidate_variables = encoding.candidate_variables;
        Self { activities: vec![FIRST_ACTIVITY; variables], candidate_variables, increment: 1.0 }
    }

    pub fn note_conflict(&mut self, involved: &[u16]) {
        for variable in involved.iter().map(|&variable| usize::from(variable)) {
            let share = if variable < self.candidate_variables { 1.0 } else { TRIAD_SHARE };
            self.activities[variable] += self.increment * share;
        }
        self.increment /= DECAY;
        if self.increment > RESCALE_AT {
            self.increment /= RESCALE_AT;
            for activity in &mut self.activities {
                *activity = (*activity / RESCALE_AT).max(1.0 / RESCALE_AT);
            }
        }
    }

    /// The best open variable. It is always made true, because placing a digit tells much more than
    /// ruling one out.
    #[inline(never)]
    pub fn choose(&self, trail: &Trail) -> Literal {
        let (mut best, mut best_score) = (0, 0.0);
        for (variable, &activity) in self.activities.iter().enumerate() {
            // One test for both, since few variables pass it and half of them are open.
            let is_open = trail.values.is_open(Literal::of(variable));
            if activity * MOST_WEIGHT * f32::from(is_open) <= best_score {
                continue;
            }
            let mut weight = LEAST_WEIGHT;
            trail.groups.visit_rivals(variable, |rivals| {
                weight += WEIGHT_BY_RIVALS[rivals.min(WEIGHT_BY_RIVALS.len() - 1)];
            });
            let score = activity * weight.min(MOST_WEIGHT);
            if score > best_score {
                (best, best_score) = (variable, score);
            }
        }
        Literal::of(best)
    }
}
