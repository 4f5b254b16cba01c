//! API keys with a name, scopes and an end. Only a key's hash is stored.

use serde::{Deserialize, Serialize};

use super::count_change;
use crate::audit::AuditAction;
use crate::clock::Instant;
use crate::company::Company;
use crate::error::{Code, Error, Result, require_text};
use crate::jose::sha256_base64url;
use crate::journal::JournalEntry;
use crate::seal::same_secret;
use crate::shape::Time;
use crate::store::{Record, Shaped, Tx, UseCase, Window};

const KEY_PREFIX: &str = "vxk_";
const ID_PREFIX: &str = "key_";
/// Every isolate holds all the keys.
const MAX_KEYS: usize = 500;
const MAX_NAME_CHARS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Read,
    Send,
    Consent,
    Revoke,
    Review,
    Privacy,
    Metrics,
    Admin,
}

impl Scope {
    const ALL: [Self; 8] = [
        Self::Read,
        Self::Send,
        Self::Consent,
        Self::Revoke,
        Self::Review,
        Self::Privacy,
        Self::Metrics,
        Self::Admin,
    ];
}

/// What a caller's key lets it do.
#[derive(Clone, Serialize, Deserialize)]
pub struct Power {
    pub key_id: String,
    scopes: Vec<Scope>,
    expires_at: Option<Instant>,
}

impl Power {
    /// One of `VXP_API_KEYS` has every scope, and no end. Its id tells it from the others.
    pub fn of_secret(company: &Company, key: &str) -> Option<Self> {
        company.secrets.accepts_api_key(key).then(|| Self {
            key_id: format!("secret_{:.8}", company.secrets.sealer.hash("api key", &[key])),
            scopes: Scope::ALL.into(),
            expires_at: None,
        })
    }

    pub fn require_any(&self, scopes: &[Scope]) -> Result<()> {
        if scopes.iter().any(|scope| self.scopes.contains(scope)) {
            return Ok(());
        }
        let names: Vec<_> =
            scopes.iter().map(|scope| format!("{scope:?}").to_lowercase()).collect();
        Err(Code::InsufficientScope
            .because(format!("this needs a key with the scope {}", names.join(" or "))))
    }

    /// A key grants only the scopes and the lifetime that it has.
    fn require_covers(&self, granted: &Self) -> Result<()> {
        granted.scopes.iter().try_for_each(|scope| self.require_any(&[*scope]))?;
        match self.expires_at {
            Some(end) if granted.expires_at.is_none_or(|at| at > end) => {
                Err(Code::InsufficientScope.because(format!(
                    "expires_at: must be {} at the latest, when your own key ends",
                    end.rfc3339()
                )))
            }
            _ => Ok(()),
        }
    }
}

pub fn invalid_key() -> Error {
    Code::InvalidApiKey.because("send one of VXP_API_KEYS, or a key made with POST /keys that has not ended, as Authorization: Bearer")
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ApiKey {
    pub power: Power,
    name: String,
    hash: String,
    created_at: Instant,
    pub last_used_at: Option<Instant>,
}

impl Record for ApiKey {
    const KIND: &'static str = "api_key";
}

impl ApiKey {
    /// When this deployment made the key. A forged key has no such time, and so wakes no object.
    pub fn made_at(company: &Company, key: &str) -> Option<Instant> {
        company.secrets.sealer.open::<(Instant, String)>(KEY_PREFIX, key).map(|(at, _)| at)
    }

    pub fn find<'a>(keys: &'a [Self], key: &str, now: Instant) -> Option<&'a Self> {
        let hash = sha256_base64url(key);
        let found = keys.iter().find(|known| same_secret(&known.hash, &hash));
        found.filter(|it| it.power.expires_at.is_none_or(|end| now < end))
    }

    fn view(self) -> KeyView {
        KeyView {
            key_id: self.power.key_id,
            name: self.name,
            scopes: self.power.scopes,
            created_at: self.created_at.into(),
            expires_at: self.power.expires_at.map(Time::from),
            last_used_at: self.last_used_at.map(Time::from),
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "Key"))]
pub struct KeyView {
    key_id: String,
    name: String,
    scopes: Vec<Scope>,
    created_at: Time,
    expires_at: Option<Time>,
    /// To within a minute.
    last_used_at: Option<Time>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = MAX_NAME_CHARS)))]
    name: String,
    #[cfg_attr(feature = "schema", schemars(length(min = 1)))]
    scopes: Vec<Scope>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<Time>"))]
    expires_at: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CreatedKey {
    #[serde(flatten)]
    view: KeyView,
    /// The secret. It is shown only here.
    key: String,
}

#[derive(Serialize, Deserialize)]
pub struct CreateKey {
    pub by: Power,
    pub body: NewKey,
}

impl Shaped for CreateKey {
    type Shape = CreatedKey;

    fn shape(self, tx: &mut Tx) -> Result<CreatedKey> {
        let NewKey { name, mut scopes, expires_at } = self.body;
        let refusal = |cause: &str| Code::InvalidRequest.because(cause);
        require_text("name", &name, MAX_NAME_CHARS)?;
        scopes.sort();
        scopes.dedup();
        if scopes.is_empty() {
            return Err(refusal("scopes: needs at least one"));
        }
        let in_future = |text: String| {
            let end = Instant::parse_rfc3339(&text).filter(|end| *end > tx.now);
            end.ok_or_else(|| refusal("expires_at: must be a time in the future, in RFC 3339"))
        };
        let expires_at = expires_at.map(in_future).transpose()?;
        let power = Power { key_id: format!("{ID_PREFIX}{}", tx.new_key()), scopes, expires_at };
        self.by.require_covers(&power)?;
        if tx.all::<ApiKey>("")?.len() >= MAX_KEYS {
            return Err(refusal(&format!("there are {MAX_KEYS} keys; revoke one first")));
        }
        let key = tx.company.secrets.sealer.seal(KEY_PREFIX, &(tx.now, tx.random()))?;
        let hash = sha256_base64url(&key);
        let made = ApiKey { power, name, hash, created_at: tx.now, last_used_at: None };
        tx.put(&made.power.key_id, &made)?;
        AuditAction::KeyCreated.of(&*made.power.key_id).with(&*made.name).record(tx)?;
        count_change(tx)?;
        Ok(CreatedKey { view: made.view(), key })
    }
}

#[derive(Serialize, Deserialize)]
pub struct RevokeKey(pub String);

impl Shaped for RevokeKey {
    type Shape = KeyView;

    fn shape(self, tx: &mut Tx) -> Result<KeyView> {
        let missing = || Code::KeyNotFound.because("there is no such key, or it was revoked");
        let key = tx.get::<ApiKey>(&self.0)?.ok_or_else(missing)?;
        tx.delete::<ApiKey>(&self.0)?;
        AuditAction::KeyRevoked.of(&*self.0).with(&*key.name).record(tx)?;
        JournalEntry::KeyRevoked { key_id: self.0 }.record(tx)?;
        count_change(tx)?;
        Ok(key.view())
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct KeyPage {
    keys: Vec<KeyView>,
    /// Null on the last page.
    next: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct ListKeys(pub Window);

impl Shaped for ListKeys {
    type Shape = KeyPage;

    fn shape(self, tx: &mut Tx) -> Result<KeyPage> {
        let page = tx.page_of("", &self.0.page()?, |_, key: ApiKey| {
            Ok(self.0.contains(key.created_at).then(|| key.view()))
        })?;
        Ok(KeyPage { keys: page.records, next: page.next })
    }
}

#[derive(Serialize, Deserialize)]
pub struct NoteKeyUse(pub String);

impl UseCase for NoteKeyUse {
    type Output = ();

    fn run(self, tx: &mut Tx) -> Result<()> {
        let Some(key) = tx.get::<ApiKey>(&self.0)? else { return Ok(()) };
        tx.put(&self.0, &ApiKey { last_used_at: Some(tx.now), ..key })
    }
}
