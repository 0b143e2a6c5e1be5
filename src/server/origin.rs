//! Where a page comes from, as a flag or a browser writes it.

use std::str::FromStr;

use http::Uri;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub scheme: String,
    pub host: String,
    /// Unless it is the scheme's own.
    port: Option<u16>,
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "must be SCHEME://HOST or SCHEME://HOST:PORT, with no path or wildcard";
        let uri: Uri = text.trim().to_ascii_lowercase().parse().map_err(|_| FORM)?;
        let (Some(scheme), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(FORM);
        };
        let (host, port) = (authority.host(), authority.port_u16());
        let plain = port.map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"));
        if *authority != *plain || host.contains('*') || uri.path() != "/" || uri.query().is_some()
        {
            return Err(FORM);
        }
        let port = port.filter(|&port| !matches!((scheme, port), ("http", 80) | ("https", 443)));
        Ok(Self { scheme: scheme.to_owned(), host: host.to_owned(), port })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_read_as_a_browser_writes_it() {
        let read = |text: &str| text.parse::<Origin>().ok();
        assert!(read("https://app.example").is_some() && read("http://[::1]:3000").is_some());
        assert_eq!(read("HTTPS://App.Example:443/"), read("https://app.example"));
        assert_ne!(read("http://app.example:443"), read("http://app.example"));
        for text in
            ["*", "null", "a.example", "http://*.a", "http://a/b", "http://a:b", "http://u@a", ""]
        {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
