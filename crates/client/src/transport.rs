//! HTTP to one relay.

use std::{sync::Arc, time::Duration};

use lazaretto_protocol::{Problem, signature::Request};
use serde::de::DeserializeOwned;
use ureq::{Agent, http, tls::TlsConfig};
use url::{Host, Url};

use crate::{Error, received};

const DEADLINE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Transport {
    relay: Url,
    http: Agent,
}

impl Transport {
    pub fn new(relay: Url) -> Result<Self, Error> {
        let is_local = match relay.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        };
        let is_origin = relay.as_str() == format!("{}/", relay.origin().ascii_serialization());
        if !is_origin || !(relay.scheme() == "https" || relay.scheme() == "http" && is_local) {
            return Err(Error::BadRelayUrl);
        }
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but keeps the first build short")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .user_agent(concat!("lazaretto/", env!("CARGO_PKG_VERSION")))
            .timeout_global(Some(DEADLINE))
            .http_status_as_error(false)
            .max_redirects(0);
        let config = if is_local { config.proxy(None) } else { config };
        Ok(Self { relay, http: config.build().into() })
    }

    pub fn relay(&self) -> &Url {
        &self.relay
    }

    /// Sends a request exactly as it is, once.
    pub fn exchange<T: DeserializeOwned>(&self, request: &Request) -> Result<T, Error> {
        let (status, body) = self
            .exchange_bytes(request)
            .map_err(|cause| Error::Unreachable { relay: self.relay.clone().into(), cause: cause.into() })?;
        let not_a_relay = Error::NotARelay { status };
        match status {
            200..300 => received::parse(&body).ok_or(not_a_relay),
            _ => Err(received::parse::<Problem>(&body).map_or(not_a_relay, Error::from)),
        }
    }

    fn exchange_bytes(&self, request: &Request) -> Result<(u16, Vec<u8>), ureq::Error> {
        let builder = http::Request::builder().method(request.method).uri(request.url.as_str());
        let builder = request.headers.iter().fold(builder, |builder, (name, value)| builder.header(*name, value));
        let mut response = match request.method {
            "POST" => self.http.run(builder.body(&request.body[..])?),
            _ => self.http.run(builder.body(())?),
        }?;
        Ok((response.status().as_u16(), response.body_mut().read_to_vec()?))
    }
}
