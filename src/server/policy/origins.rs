//! Which pages may call the HTTP port. A browser lets any page that it shows send requests.

use std::net::IpAddr;

use http::{
    HeaderMap, HeaderValue,
    header::{HOST, ORIGIN},
    uri::Authority,
};
use tonic::Status;

use crate::{
    metrics::Rejection,
    server::{origin::Origin, transport::Failure},
};

pub(crate) struct Origins {
    listed: Vec<Origin>,
    is_loopback: bool,
}

impl Origins {
    pub fn new(listed: Vec<Origin>, is_loopback: bool) -> Self {
        Self { listed, is_loopback }
    }

    /// Refuses a request from a foreign page, or to a foreign name. Gives the origin of a page
    /// that is let in.
    pub fn check(&self, headers: &HeaderMap) -> Result<Option<HeaderValue>, Failure> {
        let refuse =
            |reason, cause| Err(Failure::refused(reason, Status::permission_denied(cause)));
        let host = headers.get(HOST);
        if let Some(host) = host.filter(|host| !self.answers_to(host)) {
            let cause = format!(
                "the daemon takes only local calls, and the host {host:?} is not local: use \
                 localhost, or add --http-allow-origin http://HOST"
            );
            return refuse(Rejection::Host, cause);
        }
        match headers.get(ORIGIN) {
            Some(origin) if !self.admits(origin, host) => {
                let cause = format!("pages from {origin:?} may not call: see --http-allow-origin");
                refuse(Rejection::Origin, cause)
            }
            origin => Ok(origin.cloned()),
        }
    }

    /// Any site can point a name of its own at loopback, and its pages are then of the same origin.
    fn answers_to(&self, host: &HeaderValue) -> bool {
        let is_ours = |authority: Authority| {
            let name = authority.host().to_ascii_lowercase();
            let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
            name == "localhost"
                || address.is_ok_and(|address| address.to_canonical().is_loopback())
                || self.listed.iter().any(|origin| origin.host == name)
        };
        !self.is_loopback || Authority::try_from(host.as_bytes()).is_ok_and(is_ours)
    }

    /// The daemon's own pages may have come through a proxy that adds TLS, so any scheme will do.
    fn admits(&self, origin: &HeaderValue, host: Option<&HeaderValue>) -> bool {
        let Some(origin) = origin.to_str().ok().and_then(|it| it.parse::<Origin>().ok()) else {
            return false;
        };
        let host = host.and_then(|host| host.to_str().ok());
        let own = host.and_then(|host| format!("{}://{host}", origin.scheme).parse().ok());
        self.listed.iter().chain(&own).any(|allowed| *allowed == origin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loopback_listener_minds_its_name() {
        let headers = HeaderMap::from_iter([(HOST, HeaderValue::from_static("sudoku.example"))]);
        let is_served = |is_loopback| Origins::new(Vec::new(), is_loopback).check(&headers).is_ok();
        assert_eq!([true, false].map(is_served), [false, true]);
    }
}
