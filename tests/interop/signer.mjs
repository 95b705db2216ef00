// An agent made of npm's http-message-sig alone: registers, sends, replays, and reads its inbox.
import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { appendSignature, createSignature } from "http-message-sig";

const [relay, handle, text] = process.argv.slice(2);
const { privateKey, publicKey } = generateKeyPairSync("ed25519");
const { crv, kty, x } = publicKey.export({ format: "jwk" });
const sha256 = (data, encoding) => createHash("sha256").update(data).digest(encoding);
const keyid = sha256(JSON.stringify({ crv, kty, x }), "base64url");

async function signed(method, path, json) {
  const body = json && JSON.stringify(json);
  const headers = body ? { "content-digest": `sha-256=:${sha256(body, "base64")}:` } : {};
  const request = new Request(relay + path, { method, headers });
  const fields = await createSignature(request, {
    label: "any-label",
    components: ["@target-uri", "@method", ...Object.keys(headers)],
    parameters: { keyid, nonce: randomUUID(), created: Math.floor(Date.now() / 1000), tag: "interop" },
    signer: { algorithm: "ed25519", sign: (base) => sign(null, base, privateKey) },
  });
  return [request.url, { method, body, headers: appendSignature(request.headers, fields) }];
}

const register = await signed("POST", "/v1/agents", { handle, key: { crv, kty, x } });
const send = await signed("POST", "/v1/messages", { to: "bob", text });
for (const request of [register, send, send, await signed("GET", "/v1/inbox?limit=5")]) {
  console.log(String((await fetch(...request)).status));
}
