//! Poppy §8: starting, continuing, handing off and closing a conversation.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::conversation::{Caller, Conversation};
use super::errand::{Errand, Purpose};
use super::event::{EventContent, Handoff};
use super::message::{Heard, Message};
use super::phrases::Text;
use super::respond::Respond;
use super::session::is_id;
use super::utterance::Utterance;
use crate::clock::HOUR;
use crate::company::Company;
use crate::error::{Code, Result, parse_body};
use crate::guard::{Count, Spend};
use crate::oauth::sign_in;
use crate::store::{Record, Tx, UseCase};

/// How many posts one user may make in ten minutes.
const MAX_POSTS_PER_USER: u32 = 600;
/// A signed-out conversation is capped, because binding it to an account rewrites its events in one
/// batch.
const MAX_SIGNED_OUT_EVENTS: u64 = 100;

pub type ConversationId = String;

/// The route that a message is posted to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Route {
    Start,
    Messages(ConversationId),
    Handoff(ConversationId),
    CancelHandoff(ConversationId),
    Close(ConversationId),
}

#[derive(Serialize, Deserialize)]
struct Members {
    id: String,
    message: Option<Message>,
    parent_conversation_id: Option<String>,
    user_requested_event_id: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Body {
    route: Route,
    members: Members,
    /// A digest of the route and the parsed body, so that the order and spacing of members make no
    /// difference.
    fingerprint: String,
}

impl Body {
    pub fn parse(company: &Company, route: Route, bytes: &[u8]) -> Result<Self> {
        let refuse = |cause: &str| Err(Code::InvalidRequest.because(cause));
        let members: Members = parse_body(bytes)?;
        if !is_id(&members.id) {
            return refuse("id: must be 1 to 256 of A-Z, a-z, 0-9, _ and -");
        }
        if matches!(route, Route::Start) && members.user_requested_event_id.is_some() {
            return refuse("user_requested_event_id: this company never asks for the user");
        }
        if matches!(route, Route::Start | Route::Messages(_)) {
            let Some(message) = &members.message else { return refuse("message: is missing") };
            message.check()?;
        }
        let whole = json!([route, parse_body::<Value>(bytes)?]).to_string();
        Ok(Self {
            fingerprint: company.secrets.sealer.hash("poppy body", &[&whole]),
            route,
            members,
        })
    }

    pub fn status(&self) -> u16 {
        if matches!(self.route, Route::Start) { 201 } else { 202 }
    }
}

/// The first post that used a message `id`. An `id` is unique per user, across conversations and
/// routes.
#[derive(Serialize, Deserialize)]
struct FirstPost {
    fingerprint: String,
    conversation_id: String,
}

impl Record for FirstPost {
    const KIND: &'static str = "conversation_post";
}

#[derive(Serialize, Deserialize)]
pub struct Post {
    pub caller: Caller,
    pub jti: Spend,
    pub body: Body,
    /// The cursor of the read that follows the post. A bad one refuses the post before it has any
    /// effect.
    pub cursor: Option<String>,
}

pub struct Posted {
    pub conversation_id: String,
    /// The errand that fetches the company's reply.
    pub errand: Option<Errand>,
}

impl UseCase for Post {
    type Output = Posted;

    fn run(self, tx: &mut Tx) -> Result<Posted> {
        let key = tx.company.secrets.sealer.hash("poppy request", &[&self.body.members.id]);
        // Look for a repeat before any other check, so that a retry after a close still gets its first
        // answer.
        if let Some((first, _)) = tx.get_expiring::<FirstPost>(&key)? {
            if first.fingerprint != self.body.fingerprint {
                return Err(Code::RequestIdConflict.because("id: was used for another request"));
            }
            let conversation_id = Conversation::load(tx, &first.conversation_id, &self.caller)?.id;
            return Ok(Posted { conversation_id, errand: None });
        }
        if !self.jti.clone().run(tx)? {
            return Err(sign_in::refusal("its jti has been used"));
        }
        Count::new(tx.company, "posts for this user", &[], MAX_POSTS_PER_USER).run(tx)?;

        let mut conversation = self.conversation(tx)?;
        self.cursor.as_deref().map(|cursor| conversation.position(cursor)).transpose()?;
        let errand = self.apply(tx, &mut conversation)?;
        conversation.save(tx)?;
        let first = FirstPost {
            fingerprint: self.body.fingerprint,
            conversation_id: conversation.id.clone(),
        };
        tx.put_expiring(&key, &first, conversation.keep_new_until(tx))?;
        Ok(Posted { conversation_id: conversation.id, errand })
    }
}

impl Post {
    fn conversation(&self, tx: &mut Tx) -> Result<Conversation> {
        match &self.body.route {
            Route::Start => self.start(tx),
            Route::Close(id) => Conversation::load(tx, id, &self.caller),
            Route::Messages(id) | Route::Handoff(id) | Route::CancelHandoff(id) => {
                let conversation = Conversation::load(tx, id, &self.caller)?;
                require_writable(tx, &conversation)?;
                Ok(conversation)
            }
        }
    }

    fn start(&self, tx: &mut Tx) -> Result<Conversation> {
        let mut conversation = Conversation::new(tx);
        conversation.admit(tx, &self.caller)?;
        let Some(parent_id) = &self.body.members.parent_conversation_id else {
            return Ok(conversation);
        };
        let mut parent = Conversation::load(tx, parent_id, &self.caller)?;
        if parent.parent.is_some() {
            return Err(Code::InvalidRequest
                .because("parent_conversation_id: a direct conversation cannot be a parent"));
        }
        require_writable(tx, &parent)?;
        parent.open_child = Some(conversation.id.clone());
        parent.log(tx, EventContent::DirectOpened { conversation_id: &conversation.id })?;
        parent.save(tx)?;
        (conversation.parent, conversation.locale) = (Some(parent.id), parent.locale);
        Ok(conversation)
    }

    fn apply(&self, tx: &mut Tx, conversation: &mut Conversation) -> Result<Option<Errand>> {
        match (&self.body.route, &self.body.members.message) {
            (Route::Start | Route::Messages(_), Some(message)) => {
                return self.receive(tx, conversation, message);
            }
            (Route::Handoff(_), _) => {
                conversation.log_state(tx, Handoff::Pending)?;
                conversation.log_state(tx, Handoff::None)?;
                conversation.reply(tx, &self.body.members.id, &Utterance::NoHandoff)?;
            }
            (Route::Close(_), _) => close(tx, conversation)?,
            // A handoff is never left pending, so there is none to cancel.
            _ => {}
        }
        Ok(None)
    }

    fn receive(
        &self,
        tx: &mut Tx,
        conversation: &mut Conversation,
        message: &Message,
    ) -> Result<Option<Errand>> {
        let (config, request_id) = (&tx.company.config, &self.body.members.id);
        conversation.log(tx, EventContent::AgentMessage { message: message.logged(request_id) })?;
        if let Some(locale) = message.locale() {
            conversation.locale = locale;
        }
        let Some(heard) = message.heard() else { return Ok(None) };
        let mut is_for_account = true;
        if let Heard::Text(text) = &heard {
            let text = Text::new(text);
            let ask = text.ask(config);
            is_for_account = ask.is_some() || text.is_some_answer(config);
            if let Some(language) = ask.and_then(|ask| ask.language) {
                conversation.heard_in = Some(language.into());
            }
        }
        let Some(account) = &self.caller.account else {
            let utterance = if is_for_account { Utterance::SignIn } else { Utterance::Help };
            conversation.reply(tx, request_id, &utterance)?;
            return Ok(None);
        };
        conversation.unanswered += 1;
        let respond = Respond {
            party: self.caller.party.clone(),
            sign_in: account.sign_in.clone(),
            conversation_id: conversation.id.clone(),
            request_id: request_id.clone(),
            heard,
            heard_at: tx.now,
            is_retry: false,
        };
        Errand::start(tx, account.sign_in.address.clone(), Purpose::Respond(respond)).map(Some)
    }
}

fn find(tx: &Tx, id: &Option<String>) -> Result<Option<Conversation>> {
    id.as_deref().map_or(Ok(None), |id| Conversation::find(tx, id))
}

fn require_writable(tx: &Tx, conversation: &Conversation) -> Result<()> {
    if conversation.closed {
        return Err(Code::ConversationClosed.because("this conversation is closed"));
    }
    if let Some(child) = find(tx, &conversation.open_child)? {
        return Err(Code::DirectConversationOpen
            .because("this conversation is paused while its direct conversation is open")
            .with("conversation_id", child.id));
    }
    if conversation.customer.is_none() && conversation.events >= MAX_SIGNED_OUT_EVENTS {
        return Err(Code::RateLimited
            .because("too many events in a signed-out conversation; sign in or start another")
            .retry_after(HOUR));
    }
    Ok(())
}

/// Closes a conversation and its direct conversation, if it has one. The caller must save
/// `conversation`.
fn close(tx: &mut Tx, conversation: &mut Conversation) -> Result<()> {
    if conversation.closed {
        return Ok(());
    }
    if let Some(mut child) = find(tx, &conversation.open_child)? {
        mark_closed(tx, &mut child)?;
        child.save(tx)?;
    }
    release_child(tx, conversation)?;
    if let Some(mut parent) = find(tx, &conversation.parent)? {
        release_child(tx, &mut parent)?;
        parent.save(tx)?;
    }
    mark_closed(tx, conversation)
}

fn mark_closed(tx: &mut Tx, conversation: &mut Conversation) -> Result<()> {
    conversation.closed = true;
    conversation.log_state(tx, Handoff::None)
}

fn release_child(tx: &mut Tx, parent: &mut Conversation) -> Result<()> {
    let Some(child) = parent.open_child.take() else { return Ok(()) };
    parent.log(tx, EventContent::DirectClosed { conversation_id: &child })
}
