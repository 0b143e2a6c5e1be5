//! The daemon's certificate, and the names in its clients'.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        RootCertStore, ServerConfig,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
        server::WebPkiClientVerifier,
    },
};
use x509_parser::{extensions::GeneralName, parse_x509_certificate, x509::X509Version};

use super::files::{File, FileError};
use crate::server::config::Security;

pub(crate) struct Tls {
    config: ServerConfig,
    /// The Unix time at which the first certificate of the chain expires.
    pub expiry: i64,
    /// Names the certificate, if that time has passed.
    pub expired: Option<FileError>,
}

impl Tls {
    pub fn read(security: &Security) -> Result<Option<Self>, FileError> {
        let (Some(chain), Some(key)) = (&security.tls_cert, &security.tls_key) else {
            return Ok(None);
        };
        let (chain, key) = (File::new("--tls-cert", chain), File::new("--tls-key", key));
        let certificates = chain.certificates()?;
        let expiry = chain.expiry(&certificates)?;
        // The parser's own error could quote a line of the key.
        let secret = PrivateKeyDer::from_pem_slice(&key.read()?)
            .map_err(|_| key.error("no private key in PEM form"))?;

        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
        let provider = Arc::new(ring::default_provider());
        let verifier = match &security.tls_client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let (authorities, mut roots) =
                    (File::new("--tls-client-ca", path), RootCertStore::empty());
                for certificate in authorities.certificates()? {
                    roots.add(certificate).map_err(|error| authorities.error(error))?;
                }
                WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&provider))
                    .build()
                    .map_err(|error| authorities.error(error))?
            }
        };
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|builder| {
                builder.with_client_cert_verifier(verifier).with_single_cert(certificates, secret)
            })
            .map_err(|error| chain.error(format!("it does not go with --tls-key: {error}")))?;

        let end = SystemTime::UNIX_EPOCH + Duration::from_secs(expiry.max(0) as u64);
        let expired = (end < SystemTime::now()).then(|| {
            chain.error(format!("it expired at {}", humantime::format_rfc3339_seconds(end)))
        });
        Ok(Some(Self { config, expiry, expired }))
    }

    pub fn acceptor(&self, protocols: &[&str]) -> TlsAcceptor {
        let mut config = self.config.clone();
        config.alpn_protocols = protocols.iter().map(|name| name.as_bytes().to_vec()).collect();
        Arc::new(config).into()
    }
}

impl File<'_> {
    fn certificates(self) -> Result<Vec<CertificateDer<'static>>, FileError> {
        let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&self.read()?).collect();
        chain
            .ok()
            .filter(|chain| !chain.is_empty())
            .ok_or_else(|| self.error("no certificate in PEM form"))
    }

    fn expiry(self, chain: &[CertificateDer<'_>]) -> Result<i64, FileError> {
        let mut expiry = i64::MAX;
        for (place, certificate) in chain.iter().enumerate() {
            let (_, certificate) = parse_x509_certificate(certificate)
                .map_err(|error| self.error(format!("certificate {}: {error}", place + 1)))?;
            if place == 0 && certificate.version() != X509Version::V3 {
                return Err(self.error(
                    "it is an X.509 version 1 certificate: issue it again with a subjectAltName \
                     extension, which makes it version 3",
                ));
            }
            expiry = expiry.min(certificate.validity().not_after.timestamp());
        }
        Ok(expiry)
    }
}

/// The names by which a clients file may know a certificate.
#[derive(Default)]
pub(super) struct Names {
    /// Its DNS, URI and email alternative names, and its common name.
    all: Vec<String>,
    dns: Vec<String>,
}

impl Names {
    pub fn of(certificate: &CertificateDer<'_>) -> Self {
        let mut names = Self::default();
        let Ok((_, certificate)) = parse_x509_certificate(certificate) else { return names };
        let alternatives = certificate.subject_alternative_name().ok().flatten();
        for name in alternatives.iter().flat_map(|names| &names.value.general_names) {
            match *name {
                GeneralName::DNSName(name) => names.dns.push(name.to_owned()),
                GeneralName::URI(name) | GeneralName::RFC822Name(name) => {
                    names.all.push(name.to_owned());
                }
                _ => {}
            }
        }
        let common = certificate.subject().iter_common_name().filter_map(|name| name.as_str().ok());
        names.all.extend(common.map(str::to_owned));
        names.all.extend_from_slice(&names.dns);
        names
    }

    pub fn has(&self, wanted: &str) -> bool {
        self.all.iter().any(|name| name == wanted)
    }

    pub fn has_dns_name_in_any_case(&self, wanted: &str) -> bool {
        self.dns.iter().any(|name| name.eq_ignore_ascii_case(wanted))
    }
}
