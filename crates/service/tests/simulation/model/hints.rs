//! A status hint has ids only, and none follows an erasure.

use super::Model;
use crate::seen::Call;

const MEMBERS: [&str; 4] = ["iss", "relationship_id", "alert_id", "request_id"];

impl Model<'_> {
    pub fn judge_hints(&self) {
        for (at, hint) in &self.seen.hints {
            self.platform.count("hint");
            let mut names = hint.as_object().unwrap().keys();
            assert!(names.all(|name| MEMBERS.contains(&name.as_str())), "more than ids in {hint}");
            let grant = self.seen.grants.iter().position(|grant| {
                grant.relationship.as_ref().is_some_and(|it| hint["relationship_id"] == it.id)
            });
            let is_erased = grant.is_some_and(|it| self.is_erased(it, &Call::at(*at)).is_sure());
            assert!(!is_erased, "a hint after an erasure");
        }
    }
}
