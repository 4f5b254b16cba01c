//! Calls that wait inside an object for something that another call or a timer does.

use js_sys::{Function, Promise};
use vxp_relationship::clock::Instant;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use super::Object;
use crate::platform::{clear_timeout, now, set_timeout};

impl Object {
    /// True once it is notified of `topic`, and false if the deadline comes first.
    pub(super) async fn wait_for(&self, topic: &str, deadline: Instant) -> bool {
        let millis = deadline.0.saturating_sub(now().0);
        if millis == 0 {
            return false;
        }
        let mut wake = JsValue::UNDEFINED.unchecked_into();
        let woken = Promise::new(&mut |resolve, _| wake = resolve);
        let timer = set_timeout(&wake, millis as f64);
        let waiters = self.memory.waiters();
        waiters.set(&wake, &topic.into());
        let was_notified = JsFuture::from(woken).await.is_ok_and(|value| value.is_truthy());
        waiters.delete(&wake);
        clear_timeout(&timer);
        was_notified
    }

    pub(super) fn notify(&self, topic: &str) {
        let topic = JsValue::from(topic);
        self.memory.waiters().for_each(&mut |awaited, wake| {
            if awaited == topic {
                wake.unchecked_into::<Function>().call1(&JsValue::NULL, &true.into()).ok();
            }
        });
    }
}
