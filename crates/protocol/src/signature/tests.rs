use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{BadKey, PublicKey};

fn key() -> SecretKey {
    SecretKey::from_seed([7; 32])
}

fn signed(body: &str) -> Request {
    let url = "https://relay.example/v1/messages?a=1".parse().unwrap();
    let request = Request { method: "POST", url, headers: vec![("idempotency-key", "k".into())], body: body.into() };
    request.sign(&key(), Timestamp::UNIX_EPOCH, 1).unwrap()
}

fn verify(request: &Request) -> Result<Verified, BadSignature> {
    Claim::of(request, &request.body)?.verify(&key().public())
}

fn with_header(mut request: Request, name: &str, change: impl FnOnce(&str) -> String) -> Request {
    let (_, value) = request.headers.iter_mut().find(|(known, _)| *known == name).unwrap();
    *value = change(value);
    request
}

/// RFC 9421, appendix B.2.6, with the key of B.1.4.
#[test]
fn the_rfc_vector_passes() {
    let key: PublicKey = "JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs".parse().unwrap();
    let headers =
        [("date", "Tue, 20 Apr 2021 02:07:55 GMT"), ("content-type", "application/json"), ("content-length", "18")];
    let request = Request {
        method: "POST",
        url: "https://example.com/foo?param=Value&Pet=dog".parse().unwrap(),
        headers: headers.map(|(name, value)| (name, value.to_owned())).into(),
        body: vec![],
    };
    let input = r#"sig-b26=("date" "@method" "@path" "@authority" "content-type" "content-length");created=1618884473;keyid="test-key-ed25519""#;
    let signature = b"wqcAqbmYJ2ji2glfAMaRy4gruYYnx2nEFN2HN6jrnDnQCK1u02Gb04v9EDgwUPiu4A0w6vuQv5lIp5WPpBKRCw==";

    let base = base::build(&request, &base::inputs(input).unwrap()[0].1).unwrap();
    assert!(key.signed(&base, &BASE64.decode(signature).unwrap()));
    assert_eq!(key.id().as_str(), "poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U");
    assert_eq!(key.to_jwk().to_strong_key(), Err(BadKey::Weak));
}

#[test]
fn the_digest_is_that_of_rfc_9530() {
    let digest = signed(r#"{"hello": "world"}"#).header("content-digest");
    assert_eq!(digest.unwrap(), "sha-256=:X48E9qOokqqrvdts8nOJRJN3OWDUoyWxBf7kbu9DBPE=:");
}

#[test]
fn every_signed_part_is_bound() {
    let request = || signed("{}");
    assert!(verify(&request()).is_ok());
    let changed = [
        (Request { method: "PUT", ..request() }, BadSignature::Mismatch),
        (
            Request { url: "https://relay.example/v1/messages?a=2".parse().unwrap(), ..request() },
            BadSignature::Mismatch,
        ),
        (
            Request { url: "https://other.example/v1/messages?a=1".parse().unwrap(), ..request() },
            BadSignature::Mismatch,
        ),
        (with_header(request(), "idempotency-key", |_| "other".into()), BadSignature::Mismatch),
        (Request { body: b"[]".into(), ..request() }, BadSignature::Digest),
        (Request { body: vec![], ..request() }, BadSignature::Digest),
        (Request { body: b"{}".into(), ..signed("") }, BadSignature::Uncovered("content-digest")),
    ];
    for (request, error) in changed {
        assert_eq!(verify(&request).unwrap_err(), error);
    }
}

#[test]
fn a_proxys_signature_is_passed_over() {
    let request =
        with_header(signed("{}"), "signature-input", |ours| format!(r#"proxy=("@authority");created=1, {ours}"#));
    assert!(verify(&with_header(request, "signature", |ours| format!("proxy=:AAAA:, {ours}"))).is_ok());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_change_to_the_input_header_verifies(at: prop::sample::Index, replacement in "[!-~]{1,3}") {
        let request = with_header(signed("{}"), "signature-input", |input| {
            let at = at.index(input.len());
            format!("{}{replacement}{}", &input[..at], &input[at + 1..])
        });
        let parse = |request: &Request| base::inputs(&request.header("signature-input").unwrap());
        prop_assert_eq!(verify(&request).is_ok(), parse(&request) == parse(&signed("{}")));
    }
}
