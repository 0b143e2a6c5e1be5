//! The tokens and clients that the operator's files name.

use std::{collections::HashSet, ops::RangeInclusive};

use serde::Deserialize;
use subtle::ConstantTimeEq;
use toml::Spanned;

use super::files::{File, FileError};
use crate::{
    metrics::ClientLabels,
    server::config::Security,
    wire::{CLIENT_NAME_RULE, is_client_name},
};

const WEIGHTS: RangeInclusive<u32> = 1..=1000;

#[derive(Default)]
pub(super) struct Roster {
    /// The token of `--token-file`, which names nobody.
    pub common_token: Option<Token>,
    pub clients: Vec<Listed>,
}

pub(super) struct Listed {
    pub name: String,
    pub tokens: Vec<Token>,
    pub certificate: Option<String>,
    pub weight: u32,
}

pub(super) struct Token(Vec<u8>);

impl Token {
    fn new(text: &[u8]) -> Option<Self> {
        (!text.is_empty() && text.iter().all(u8::is_ascii_graphic)).then(|| Self(text.to_vec()))
    }

    /// Compares in a time that depends on the lengths alone.
    pub fn is(&self, offered: &[u8]) -> bool {
        self.0.ct_eq(offered).into()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    client: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Spanned<String>,
    #[serde(default)]
    tokens: Vec<Spanned<String>>,
    certificate: Option<Spanned<String>>,
    weight: Option<Spanned<u32>>,
}

/// A fault of the clients file, at a byte.
struct Fault(usize, String);

fn check<T>(holds: bool, value: &Spanned<T>, cause: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault(value.span().start, cause.to_owned())) }
}

impl Roster {
    /// Reads the files. With `must_protect`, they are refused unless they ask for a token.
    pub fn read(security: &Security, must_protect: bool) -> Result<Self, FileError> {
        let mut roster = Self::default();
        if let Some(path) = &security.token_file {
            let file = File::new("--token-file", path);
            let cause = "it must hold one token of printable ASCII, without spaces";
            roster.common_token =
                Some(Token::new(file.read()?.trim_ascii()).ok_or_else(|| file.error(cause))?);
        }
        if let Some(path) = &security.clients_file {
            let file = File::new("--clients-file", path);
            let text = file.read()?;
            roster.clients = parse(&text, security).map_err(|Fault(byte, cause)| {
                let line = 1 + text.iter().take(byte).filter(|&&byte| byte == b'\n').count();
                file.error(format!("line {line}: {cause}"))
            })?;
            if must_protect && !roster.needs_token() {
                return Err(file.error("it has no token left; to let everyone in, restart"));
            }
        }
        Ok(roster)
    }

    pub fn needs_token(&self) -> bool {
        self.common_token.is_some() || self.clients.iter().any(|client| !client.tokens.is_empty())
    }
}

fn parse(text: &[u8], security: &Security) -> Result<Vec<Listed>, Fault> {
    let document: Document = toml::from_slice(text).map_err(|error| {
        // What comes before the expectation may quote a token.
        let cause = error.message();
        let cause = cause.rfind(", expected ").map_or(cause, |comma| &cause[comma + 2..]);
        Fault(error.span().map_or(0, |span| span.start), cause.to_owned())
    })?;
    let [mut names, mut tokens, mut certificates] = [(); 3].map(|()| HashSet::new());
    let mut clients = Vec::new();
    for entry in &document.client {
        let name = entry.name.get_ref();
        check(is_client_name(name.as_bytes()), &entry.name, CLIENT_NAME_RULE)?;
        // A name becomes a label, as it is.
        check(!name.contains(['"', '\\']), &entry.name, "a name has no quote or backslash")?;
        check(
            name != ClientLabels::OTHER,
            &entry.name,
            "\"other\" is the label of unnamed clients",
        )?;
        check(names.insert(name), &entry.name, "an earlier client has this name")?;
        let mut client =
            Listed { name: name.clone(), tokens: Vec::new(), certificate: None, weight: 1 };
        for text in &entry.tokens {
            let token = Token::new(text.get_ref().as_bytes());
            check(token.is_some(), text, "a token is printable ASCII, without spaces")?;
            check(tokens.insert(text.get_ref()), text, "this token is in the file twice")?;
            client.tokens.extend(token);
        }
        if let Some(name) = &entry.certificate {
            check(security.tls_client_ca.is_some(), name, "a certificate needs --tls-client-ca")?;
            let is_new = certificates.insert(name.get_ref());
            check(is_new, name, "an earlier client has this certificate")?;
            client.certificate = Some(name.get_ref().clone());
        }
        if let Some(weight) = &entry.weight {
            check(WEIGHTS.contains(weight.get_ref()), weight, "a weight is from 1 to 1000")?;
            client.weight = *weight.get_ref();
        }
        clients.push(client);
    }
    Ok(clients)
}
