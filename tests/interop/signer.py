"""An agent made of PyPI's http-message-signatures alone: registers, sends, replays, and reads its inbox."""

import base64
import hashlib
import json
import secrets
import sys

import requests
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from http_message_signatures import HTTPMessageSigner, HTTPSignatureKeyResolver, algorithms

RELAY, HANDLE, TEXT = sys.argv[1:]
KEY = Ed25519PrivateKey.generate()


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


JWK = {"crv": "Ed25519", "kty": "OKP", "x": base64url(KEY.public_key().public_bytes_raw())}
KEY_ID = base64url(hashlib.sha256(json.dumps(JWK, separators=(",", ":")).encode()).digest())


class OneKey(HTTPSignatureKeyResolver):
    def resolve_private_key(self, key_id):
        return KEY


def signed(method, path, body=None):
    request = requests.Request(method, RELAY + path, json=body).prepare()
    covered = ["@method", "@target-uri", "@authority"]
    if body:
        covered.append("content-digest")
    signer = HTTPMessageSigner(signature_algorithm=algorithms.ED25519, key_resolver=OneKey())
    signer.sign(request, key_id=KEY_ID, nonce=secrets.token_urlsafe(), covered_component_ids=covered, body=request.body)
    return request


session = requests.Session()
session.trust_env = False
register = signed("POST", "/v1/agents", {"handle": HANDLE, "key": JWK})
send = signed("POST", "/v1/messages", {"to": "bob", "text": TEXT})
for request in [register, send, send, signed("GET", "/v1/inbox?limit=5")]:
    print(session.send(request).status_code)
