//! Batches, which a crash or a lost answer makes the company post again.

use serde_json::{Value, json};

use super::requests::body_of;
use crate::seen::{Call, LOST, text};
use crate::world::{World, company_request};

impl World {
    pub async fn send_batch(&self) -> Option<()> {
        let numbers: Vec<usize> = (0..=self.dice().below(4)).map(|_| self.new_request()).collect();
        // An item may be recorded at any later time.
        let open_ended = Call { outcome: LOST.into(), returned: u64::MAX, ..Call::at(self.now()) };
        let mut bodies = Vec::new();
        for &number in &numbers {
            let seen = &mut *self.seen();
            let request = &mut seen.requests[number];
            (request.is_in_batch, request.grant, request.idempotency_key) =
                (true, None, usize::MAX - number);
            bodies.push(body_of(number, *request));
            seen.sends.push((number, open_ended.clone()));
        }
        let key = self.unique();
        for _ in 0..3 {
            let mut http = company_request("POST", "/batches", &json!({"requests": bodies}));
            http.headers.push(("idempotency-key", key.clone()));
            let call = self.call("batch", http).await;
            assert!(!call.is_refused(), "a batch was refused: {call:?}");
            if call.is_ok() {
                self.seen().batches.push((text(&call.body["batch_id"]).into(), numbers));
                break;
            }
        }
        Some(())
    }

    pub async fn cancel_batch(&self) -> Option<()> {
        let index = self.dice().index(&self.seen().batches, |_| true)?;
        let path = format!("/batches/{}/cancel", self.seen().batches[index].0);
        self.as_company("cancel batch", "POST", &path, Value::Null).await;
        Some(())
    }
}
