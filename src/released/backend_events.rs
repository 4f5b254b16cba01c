//! What version 0.1 published in `backend::events`, and is no longer used.

#[deprecated(note = "each event has a type of its own")]
#[derive(Clone, Copy)]
pub enum EventKind {
    DeliveryFailed,
    OperationFinished,
    OperationReviewRequired,
    QuestionEnded,
    RelationshipCreated,
    RelationshipRevoked,
}
