//! Certificates and the bearer token. No secret here is ever formatted.

use std::{fmt::Display, fs, path::Path, sync::Arc};

use http::{HeaderMap, header::AUTHORIZATION};
use subtle::ConstantTimeEq;
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        RootCertStore, ServerConfig,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
        server::WebPkiClientVerifier,
    },
};
use tonic::Status;

use crate::server::{StartError, config::Security};

/// A file that a flag names.
#[derive(Clone, Copy)]
struct File<'a>(&'static str, &'a Path);

impl File<'_> {
    fn error(self, cause: impl Display) -> StartError {
        StartError::File { flag: self.0, path: self.1.to_owned(), cause: cause.to_string() }
    }

    fn read(self) -> Result<Vec<u8>, StartError> {
        fs::read(self.1).map_err(|error| self.error(error))
    }

    fn certificates(self) -> Result<Vec<CertificateDer<'static>>, StartError> {
        let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&self.read()?).collect();
        chain
            .ok()
            .filter(|chain| !chain.is_empty())
            .ok_or_else(|| self.error("no certificate in PEM form"))
    }
}

pub(super) fn tls(security: &Security) -> Result<Option<TlsAcceptor>, StartError> {
    let (Some(chain), Some(key)) = (&security.tls_cert, &security.tls_key) else { return Ok(None) };
    let (chain, key) = (File("--tls-cert", chain), File("--tls-key", key));
    let certificates = chain.certificates()?;
    // The parser's own error could quote a line of the key.
    let secret = PrivateKeyDer::from_pem_slice(&key.read()?)
        .map_err(|_| key.error("no private key in PEM form"))?;

    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
    let provider = Arc::new(ring::default_provider());
    let verifier = match security.tls_client_ca.as_deref().map(|path| File("--tls-client-ca", path))
    {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(authorities) => {
            let mut roots = RootCertStore::empty();
            for certificate in authorities.certificates()? {
                roots.add(certificate).map_err(|error| authorities.error(error))?;
            }
            let verifier =
                WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&provider));
            verifier.build().map_err(|error| authorities.error(error))?
        }
    };
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(|builder| {
            builder.with_client_cert_verifier(verifier).with_single_cert(certificates, secret)
        })
        .map_err(|error| chain.error(format!("it does not go with --tls-key: {error}")))?;
    config.alpn_protocols = vec![b"h2".to_vec()];
    Ok(Some(Arc::new(config).into()))
}

pub(super) struct Token(Vec<u8>);

impl Token {
    pub fn read(path: &Path) -> Result<Self, StartError> {
        let file = File("--token-file", path);
        let token = file.read()?.trim_ascii().to_vec();
        if token.is_empty() || !token.iter().all(u8::is_ascii_graphic) {
            return Err(file.error("it must hold one token of printable ASCII, without spaces"));
        }
        Ok(Self(token))
    }

    /// Compares in a time that depends on the lengths alone.
    pub fn check(&self, headers: &HeaderMap) -> Result<(), Status> {
        const SCHEME: &[u8] = b"Bearer ";
        let offered = headers
            .get(AUTHORIZATION)
            .and_then(|value| value.as_bytes().split_at_checked(SCHEME.len()));
        match offered.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(SCHEME)) {
            Some((_, token)) if token.trim_ascii().ct_eq(&self.0).into() => Ok(()),
            Some(_) => Err(Status::unauthenticated("the bearer token is wrong")),
            None => Err(Status::unauthenticated(
                "this daemon needs a token: send \"authorization: Bearer TOKEN\"",
            )),
        }
    }
}
