//! The authorities whose certificates are trusted.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ureq::tls::{Certificate, PemItem, TlsConfig, parse_pem};

/// The system's or those of `SSL_CERT_FILE`, those of `NODE_EXTRA_CA_CERTS` and of `extra`, and
/// Mozilla's, which a slim container lacks.
pub fn tls(extra: Option<PathBuf>) -> Result<TlsConfig> {
    let system = rustls_native_certs::load_native_certs().certs;
    let known = system.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    let mut roots: Vec<_> = known.map(|it| Certificate::from_der(it).to_owned()).collect();
    let of_node = std::env::var_os("NODE_EXTRA_CA_CERTS").filter(|it| !it.is_empty());
    for file in of_node.map(PathBuf::from).into_iter().chain(extra) {
        let failure = || format!("cannot read the certificates in {}", file.display());
        roots.extend(certificates(&file).with_context(failure)?);
    }
    Ok(TlsConfig::builder().root_certs(roots.into()).build())
}

fn certificates(file: &Path) -> Result<Vec<Certificate<'static>>> {
    let mut all = Vec::new();
    for item in parse_pem(&std::fs::read(file)?) {
        if let PemItem::Certificate(certificate) = item? {
            all.push(certificate);
        }
    }
    Ok(all)
}
