//! What one isolate remembers of the agents that customers have approved, so that no single object is
//! asked about every call of a busy agent. Losing it costs only a look-up.

use std::collections::BTreeMap;

use super::client::Client;
use super::client_cache::{KeepClient, REMEMBERED_SECONDS};
use crate::clock::{HOUR, Instant};

const MAX_CLIENTS: usize = 100;
/// A copy is kept this much longer than needed, so that the next hour's delegations need no call.
const KEEP_AHEAD_SECONDS: u64 = HOUR;

struct Remembered {
    client: Client,
    read_at: Instant,
    /// The stored copy is known to last until then.
    kept_until: Option<Instant>,
}

#[derive(Default)]
pub struct ApprovedClients(BTreeMap<String, Remembered>);

impl ApprovedClients {
    pub fn get(&self, client_id: &str, now: Instant) -> Option<&Client> {
        let remembered = self.0.get(client_id)?;
        (now < remembered.read_at.plus_seconds(REMEMBERED_SECONDS)).then_some(&remembered.client)
    }

    pub fn remember(&mut self, client: &Client, now: Instant) {
        let kept_until = self.0.remove(&client.id).and_then(|old| old.kept_until);
        if self.0.len() >= MAX_CLIENTS {
            let oldest = self.0.values().map(|it| it.read_at).min();
            self.0.retain(|_, it| Some(it.read_at) != oldest);
        }
        let remembered = Remembered { client: client.clone(), read_at: now, kept_until };
        self.0.insert(client.id.clone(), remembered);
    }

    /// The call that keeps the stored copy until `until`, or `None` if an earlier one has done so.
    pub fn call_to_keep(&self, client_id: &str, until: Instant) -> Option<KeepClient> {
        let kept_until = self.0.get(client_id).and_then(|it| it.kept_until);
        (kept_until < Some(until)).then(|| KeepClient {
            client_id: client_id.into(),
            until: until.plus_seconds(KEEP_AHEAD_SECONDS),
        })
    }

    pub fn note_kept(&mut self, kept: &KeepClient) {
        if let Some(remembered) = self.0.get_mut(&kept.client_id) {
            remembered.kept_until = Some(kept.until);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn client(id: usize) -> Client {
        serde_json::from_value(json!({"id": id.to_string(), "keys": []})).unwrap()
    }

    #[test]
    fn it_forgets_old_copies_and_holds_a_bounded_number() {
        let mut clients = ApprovedClients::default();
        for id in 0..=MAX_CLIENTS {
            clients.remember(&client(id), Instant(id as u64));
        }
        assert!(clients.get("0", Instant(1000)).is_none());
        assert!(clients.get("1", Instant(1000)).is_some());
        assert!(clients.get("1", Instant(1).plus_seconds(REMEMBERED_SECONDS)).is_none());
    }

    #[test]
    fn one_call_keeps_the_copy_for_an_hour_of_delegations() {
        let mut clients = ApprovedClients::default();
        clients.remember(&client(0), Instant(0));
        clients.note_kept(&clients.call_to_keep("0", Instant(0)).unwrap());
        clients.remember(&client(0), Instant(1));
        assert!(clients.call_to_keep("0", Instant::from_seconds(HOUR)).is_none());
        assert!(clients.call_to_keep("0", Instant::from_seconds(HOUR + 1)).is_some());
    }
}
