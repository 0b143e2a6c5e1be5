//! Judges a chunk's claims, and sends the results in their form.

use prost::Message;

use super::claims::Claims;
use crate::{
    metrics::{Counts, Validation},
    puzzle::Repeats,
    server::{
        daemon::Daemon,
        stream::{Outlet, Reply},
        transport::frame,
    },
    solver::Answers,
    wire::proto,
};

/// The boards with rules, or with something wrong, in one response. Each takes microseconds, so this
/// keeps a step within a turn.
const MOST_FAULTY: usize = 128;

#[derive(Clone, Copy)]
pub(super) enum Form {
    Unary,
    Messages,
    Packed { has_outcomes: bool },
}

pub(super) struct Results {
    pub claims: Claims,
    /// For the puzzles that are to be solved, before any result is sent.
    pub solutions: Answers,
    pub outlet: Outlet,
    form: Form,
    repeats: Repeats,
    sent: usize,
}

impl Results {
    pub fn new(daemon: &Daemon, claims: Claims, form: Form, outlet: Outlet) -> Self {
        let repeats = Repeats::new(daemon.instruction_set);
        Self { claims, solutions: Answers::default(), outlet, form, repeats, sent: 0 }
    }

    /// Sends a response, unless every result has gone. Says whether any are left.
    pub fn send_some(&mut self) -> bool {
        let (first, mut counts) = (self.sent, Counts::default());
        let mut columns = proto::PackedValidations {
            first_index: self.outlet.first + first as u64,
            ..Default::default()
        };
        let (mut results, mut bytes, mut faulty) = (Vec::new(), 0, 0);
        while self.sent < self.claims.len() && bytes < Reply::FULL && faulty < MOST_FAULTY {
            let valid = self
                .claims
                .get(self.sent)
                .ok()
                .filter(|claim| claim.is_plainly_valid(&mut self.repeats));
            if let (Some(claim), Form::Packed { has_outcomes: false }) = (valid, self.form) {
                counts.validated(Validation::Valid);
                columns.valid.push(true);
                columns.complete.push(claim.is_complete());
                self.sent += 1;
                continue;
            }
            let is_plain = valid.is_some();
            let result = self.judge_next(is_plain, &mut counts);
            faulty += usize::from(!is_plain);
            if let Form::Packed { has_outcomes } = self.form {
                let response = result.response.as_ref();
                let is_valid = response.is_some_and(|response| response.valid);
                columns.valid.push(is_valid);
                columns.complete.push(response.is_some_and(|response| response.complete));
                if has_outcomes {
                    columns.push_outcomes(
                        response.map_or(proto::Outcome::Malformed, |it| it.outcome()),
                    );
                }
                if is_valid {
                    continue;
                }
            }
            bytes += result.encoded_len();
            results.push(result);
        }
        let framed = match self.form {
            Form::Unary => {
                frame(&results.pop().and_then(|result| result.response).unwrap_or_default())
            }
            Form::Messages => frame(&proto::ValidateBatchResponse { results, packed: None }),
            Form::Packed { .. } => {
                let packed = Some(proto::PackedValidations { details: results, ..columns });
                frame(&proto::ValidateBatchResponse { results: Vec::new(), packed })
            }
        };
        if self.sent > first {
            self.outlet.send(first, self.sent - first, framed, counts);
        }
        self.sent < self.claims.len()
    }

    fn judge_next(&mut self, is_plain: bool, counts: &mut Counts) -> proto::ValidateResult {
        let slot = self.sent;
        self.sent += 1;
        let id = self.claims.ids.get_mut(slot).map(std::mem::take).unwrap_or_default();
        let mut result = proto::ValidateResult {
            index: self.outlet.first + slot as u64,
            id,
            ..Default::default()
        };
        match self.claims.get(slot) {
            Ok(claim) => {
                let solution =
                    claim.solved_at.map(|at| (&self.solutions, &self.solutions[at as usize]));
                if let Some((_, found)) = solution {
                    counts.answered(claim.puzzle.shape, found);
                }
                let response =
                    if is_plain { claim.accept(solution) } else { claim.judge(solution) };
                counts.validated(claim.verdict(&response));
                result.response = Some(response);
            }
            Err(malformed) => {
                counts.validated(Validation::Malformed);
                result.malformed = malformed.to_string();
            }
        }
        result
    }
}
