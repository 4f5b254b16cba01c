//! A pause or a block, which is lifted after a while.

use serde_json::json;

use crate::peers::agent::CLIENT_ID;
use crate::platform::{MINUTE, SECOND};
use crate::seen::Hold;
use crate::world::World;

impl World {
    pub async fn hold(&self) -> Option<()> {
        let hold = self.dice().pick(&[Hold::Pause, Hold::Block]);
        self.set_hold(hold, true).await;
        self.platform.executor.sleep(self.dice().pick(&[SECOND, 2 * MINUTE, 3 * MINUTE])).await;
        while !self.set_hold(hold, false).await {
            self.platform.executor.sleep(MINUTE).await;
        }
        Some(())
    }

    async fn set_hold(&self, hold: Hold, is_on: bool) -> bool {
        let (path, body) = match hold {
            Hold::Pause => ("/pause".into(), json!({"paused": is_on})),
            Hold::Block => (
                format!("/agents/{}", CLIENT_ID.replace('/', "%2F")),
                json!({"status": if is_on { "blocked" } else { "allowed" }}),
            ),
        };
        let call = self.as_company("hold", "PUT", &path, body).await;
        let is_ok = call.is_ok();
        self.seen().holds.push((hold, is_on, call));
        is_ok
    }
}
