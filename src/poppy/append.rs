//! The company's messages reach the agent as events of a conversation (R14, R15).

use super::conversation::Conversation;
use super::utterance::Utterance;
use crate::clock::HOUR;
use crate::error::Result;
use crate::guard::Spend;
use crate::outbox::append;
use crate::store::{Expiring, Tx, UseCase};

impl append::Append {
    /// Finds the conversation to append to. It must be bound to the relationship's account.
    fn conversation(&self, tx: &Tx) -> Result<Option<Conversation>> {
        if !tx.company.config.poppy.enabled {
            return Ok(None);
        }
        let is_open =
            |it: &Conversation| !it.closed && it.customer.as_ref() == Some(&self.customer);
        let preferred = self.preferred_conversation.as_deref().map(|id| Conversation::find(tx, id));
        if let Some(preferred) = preferred.transpose()?.flatten().filter(is_open) {
            return Ok(Some(preferred));
        }
        // Skip a direct conversation, which is the person's own. The agent reads its parent.
        let fits = |it: &Expiring<Conversation>| is_open(&it.value) && it.value.parent.is_none();
        Ok(tx.newest_until("", fits)?.pop().filter(fits).map(|stored| stored.value))
    }
}

impl UseCase for append::Append {
    type Output = bool;

    fn run(self, tx: &mut Tx) -> Result<bool> {
        // A request's attempts end within an hour, so its id need not be remembered for longer.
        let once = Spend::new(tx.company, "append", &[&self.message_id], tx.now.plus_seconds(HOUR));
        if Spend::is_spent(tx, &once.key)? {
            return Ok(true);
        }
        let Some(mut conversation) = self.conversation(tx)? else { return Ok(false) };
        let mut event = conversation.company_message(tx, &Utterance::Vxp(self.payload), None);
        event.unread_entry = self.entry_key;
        event.save(tx)?;
        conversation.hold_until(tx, self.hold_until)?;
        once.run(tx)
    }
}

pub use crate::released::poppy_append::*;
