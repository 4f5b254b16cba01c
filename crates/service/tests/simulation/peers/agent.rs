//! The agent's identity, and how it signs its calls.

use serde_json::{Value, json};
use vxp_relationship::jose::{base64url, sha256_base64url};

use crate::company::{ISSUER, public_key};
use crate::platform::{SECOND, signature};
use crate::seen::{Call, Tokens};
use crate::world::{World, form_text, json_text, request};

pub const CLIENT_ID: &str = "https://agent.example/agent.json";
pub const INBOX_URL: &str = "https://agent.example/inbox";
pub const STATUS_URL: &str = "https://agent.example/status";
/// The member that holds VXP's part, in metadata and in a conversation's messages.
pub const VXP: &str = "vxpprotocol.org/relationship";
pub const PERSON: &str = "person";

const CLIENT_KEY: u8 = 10;
const SESSION_KEY: u8 = 11;
pub const DPOP_KEY: u8 = 12;
pub const OTHER_DPOP_KEY: u8 = 13;

pub fn metadata() -> Value {
    json!({
        "client_id": CLIENT_ID,
        "token_endpoint_auth_method": "private_key_jwt",
        "jwks": {"keys": [public_key(CLIENT_KEY)]},
        "extensions": {VXP: {"inbox_uri": INBOX_URL, "status_uri": STATUS_URL}},
    })
}

impl World {
    fn jwt(&self, key: u8, mut header: Value, mut claims: Value) -> String {
        header["alg"] = "ES256".into();
        claims["iat"] = (self.now() / SECOND).into();
        claims["exp"] = (self.now() / SECOND + 120).into();
        claims["jti"] = self.unique().into();
        let signed = format!("{}.{}", base64url(header.to_string()), base64url(claims.to_string()));
        format!("{signed}.{}", base64url(signature(&base64url([key; 32]), signed.as_bytes())))
    }

    pub fn assertion(&self, sub: &str) -> String {
        self.jwt(CLIENT_KEY, json!({}), json!({"iss": CLIENT_ID, "sub": sub, "aud": ISSUER}))
    }

    fn dpop_proof(&self, key: u8, method: &str, path: &str, token: Option<&str>) -> String {
        let (htu, ath) = (format!("{ISSUER}{path}"), token.map(sha256_base64url));
        let header = json!({"typ": "dpop+jwt", "jwk": public_key(key)});
        self.jwt(key, header, json!({"htm": method, "htu": htu, "ath": ath}))
    }

    pub async fn oauth(
        &self,
        name: &str,
        path: &str,
        dpop_key: Option<u8>,
        fields: &[(&str, &str)],
    ) -> Call {
        let assertion = self.assertion(CLIENT_ID);
        let client = [
            ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
            ("client_assertion", &assertion),
        ];
        let mut headers = vec![("content-type", "application/x-www-form-urlencoded".into())];
        headers.extend(dpop_key.map(|key| ("dpop", self.dpop_proof(key, "POST", path, None))));
        self.call(name, request("POST", path, headers, form_text(&[&client, fields].concat())))
            .await
    }

    pub async fn as_agent(
        &self,
        name: &str,
        tokens: &Tokens,
        method: &'static str,
        path: &str,
        body: Value,
    ) -> Call {
        let path = format!("/vxp{path}");
        let headers = vec![
            ("authorization", format!("DPoP {}", tokens.access)),
            ("dpop", self.dpop_proof(tokens.dpop_key, method, &path, Some(&tokens.access))),
            ("idempotency-key", self.unique()),
        ];
        self.call(name, request(method, &path, headers, json_text(&body))).await
    }

    /// A call to the conversation endpoint: a post, or a read if there is no body.
    pub async fn as_poppy_user(&self, sub: &str, tokens: &Tokens, path: &str, body: Value) -> Call {
        let (name, method) = if body.is_null() { ("read", "GET") } else { ("say", "POST") };
        let (path, key) = (format!("/poppy/c{path}"), public_key(SESSION_KEY));
        let delegation = self.jwt(
            CLIENT_KEY,
            json!({"typ": "poppy-delegation+jwt", "kid": "client"}),
            json!({"iss": CLIENT_ID, "cnf": {"jwk": key}}),
        );
        let kid = sha256_base64url(key.to_string());
        let session = self.jwt(
            SESSION_KEY,
            json!({"typ": "poppy-session+jwt", "kid": kid, "poppy_dlg": delegation}),
            json!({
                "iss": CLIENT_ID, "aud": ISSUER, "sid": "session", "sub": sub, "htm": method,
                "htu": format!("{ISSUER}{path}"), "ath": sha256_base64url(&tokens.access),
            }),
        );
        let headers = vec![
            ("poppy-version", "1.0".into()),
            ("poppy-session", session),
            ("authorization", format!("Bearer {}", tokens.access)),
        ];
        self.call(name, request(method, &path, headers, json_text(&body))).await
    }
}
