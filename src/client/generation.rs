//! A Generate call that carries on where a broken stream stopped.

use tokio::time::{Instant, sleep};
use tonic::Streaming;

use super::{
    Client, Error, Stub,
    link::{Backoff, call_checked, max_breaks},
};
use crate::proto::{GenerateRequest, GenerateResponse};

pub(crate) struct Generation<'a> {
    client: &'a Client,
    /// For the puzzles that have yet to come.
    rest: GenerateRequest,
    responses: Option<Streaming<GenerateResponse>>,
    /// The calls that have failed. Each next one goes to the next daemon.
    failures: usize,
    has_connected: bool,
}

impl<'a> Generation<'a> {
    pub(super) fn new(client: &'a Client, request: GenerateRequest) -> Self {
        Self { client, rest: request, responses: None, failures: 0, has_connected: false }
    }

    /// The next puzzles, or none once they have all come.
    pub async fn next(&mut self) -> Result<Option<GenerateResponse>, Error> {
        let mut breaks = 0;
        while self.rest.count > 0 {
            let responses = match self.responses.take() {
                Some(responses) => responses,
                None => self.open().await?,
            };
            let status = match self.responses.insert(responses).message().await {
                Ok(Some(response)) => {
                    let made = response.puzzles.len() as u64;
                    self.rest.seed = Some(response.seed);
                    self.rest.first_index = self.rest.first_index.saturating_add(made);
                    self.rest.count = self.rest.count.saturating_sub(made);
                    return Ok(Some(response));
                }
                Ok(None) => tonic::Status::unavailable("the stream ended"),
                Err(status) => status,
            };
            let error = Error::call(&self.daemon().name, &status);
            (self.responses, self.failures, breaks) = (None, self.failures + 1, breaks + 1);
            if !error.may_pass() {
                return Err(error);
            }
            if breaks > max_breaks(self.client.daemons.len()) {
                return Err(error.led_by("the same puzzles break every stream"));
            }
        }
        // Reading the status lets the daemon see the call end in good order.
        if let Some(mut responses) = self.responses.take() {
            responses.message().await.ok();
        }
        Ok(None)
    }

    async fn open(&mut self) -> Result<Streaming<GenerateResponse>, Error> {
        let (start, mut backoff) = (Instant::now(), Backoff::default());
        for tried in (1..=self.client.daemons.len()).cycle() {
            let (daemon, request) = (self.daemon(), self.rest);
            let call = async |mut stub: Stub| stub.generate(request).await;
            let error = match call_checked(daemon, request.rules.is_some(), call).await {
                Ok(response) => {
                    self.has_connected = true;
                    return Ok(response);
                }
                Err(error) => error,
            };
            self.failures += 1;
            self.has_connected |= error.is_busy();
            match error {
                _ if !error.may_pass() => return Err(error),
                _ if tried < self.client.daemons.len() => {}
                _ if !self.has_connected => return Err(error.led_by("cannot reach a daemon")),
                _ if start.elapsed() >= self.client.retry_for => {
                    return Err(error.led_by("no daemon is left"));
                }
                _ => sleep(backoff.next()).await,
            }
        }
        Err(Error::new("the client has no daemon"))
    }

    fn daemon(&self) -> &'a super::Daemon {
        &self.client.daemons[self.failures % self.client.daemons.len()]
    }
}
