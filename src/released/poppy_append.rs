//! What version 0.1 published in `poppy::append`, and is now elsewhere.

pub use crate::outbox::announcement::Announcement;
pub use crate::outbox::announcement::FinishAnnouncement;
pub use crate::outbox::append::Append;
pub use crate::relationship::record::Offered;
