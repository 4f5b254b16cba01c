//! A conversation's events, as the agent reads them (Poppy §8).

use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub(crate) struct EventBody<'a> {
    pub id: String,
    pub created_at: String,
    #[serde(flatten)]
    pub content: EventContent<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum EventContent<'a> {
    /// The agent's own message, with the members that it came with.
    #[serde(rename = "message")]
    AgentMessage {
        message: Value,
    },
    #[serde(rename = "message")]
    CompanyMessage {
        message: CompanyMessage<'a>,
    },
    State(ConversationState),
    Authorization {
        error: &'static str,
        scope: &'a str,
    },
    DirectOpened {
        conversation_id: &'a str,
    },
    DirectClosed {
        conversation_id: &'a str,
    },
}

#[derive(Serialize)]
pub(crate) struct CompanyMessage<'a> {
    pub id: String,
    pub role: &'static str,
    pub author: MessageAuthor,
    /// The id of the agent's request that this replies to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_of_request: Option<&'a str>,
    #[serde(flatten)]
    pub content: MessageContent,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum MessageAuthor {
    Agent,
}

#[derive(Serialize)]
pub(crate) struct MessageContent {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
}

#[derive(Serialize)]
pub(crate) struct ConversationState {
    pub handoff: Handoff,
    pub responder: &'static str,
    pub closed: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Handoff {
    None,
    Pending,
}
