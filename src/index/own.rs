//! One customer's lists with filters. They are read from the customer's own records, so they never lag.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::filter::{List, Search};
use super::row::Indexed;
use crate::backend::events::Event;
use crate::backend::shapes::EventPage;
use crate::error::{Error, Result};
use crate::operation::record::Operation;
use crate::operation::shapes::OperationPage;
use crate::outbox::entry::{Entry, entry_prefix};
use crate::outbox::shapes::OutboxPage;
use crate::relationship::record::Relationship;
use crate::relationship::shapes::RelationshipPage;
use crate::store::{Page, Tx, UseCase};

#[derive(Serialize, Deserialize)]
pub struct SearchOwn {
    pub search: Search,
    /// For the outbox, the relationship whose requests are listed.
    pub relationship_key: Option<String>,
}

impl SearchOwn {
    /// `read` gives a record as of now, and its view.
    fn page<R: Indexed, V>(
        &self,
        tx: &mut Tx,
        prefix: &str,
        read: impl Fn(&mut Tx, R) -> Result<Option<(V, R)>>,
    ) -> Result<Page<V>> {
        let conditions = self.search.conditions(tx.now)?;
        tx.page_of(prefix, &self.search.window.page()?, |tx, record: R| {
            let Some((view, record)) = read(tx, record)? else { return Ok(None) };
            Ok(record.row(&tx.company.config)?.meets(&conditions).then_some(view))
        })
    }
}

impl UseCase for SearchOwn {
    /// The same page as the list gives without filters.
    type Output = Value;

    fn run(self, tx: &mut Tx) -> Result<Value> {
        Ok(match self.search.list {
            List::Outbox => {
                let relationship =
                    Relationship::load(tx, self.relationship_key.as_deref().unwrap_or_default())?;
                let page =
                    self.page(tx, &entry_prefix(&relationship.key), |tx, entry: Entry| {
                        let entry = Entry::load(tx, &entry.key)?;
                        Ok(Some((entry.record(), entry)))
                    })?;
                json!(OutboxPage { outbox: page.records, next: page.next })
            }
            List::Relationship => {
                let page = self
                    .page(tx, "", |tx, it: Relationship| Ok(Some((it.for_company(tx.now), it))))?;
                json!(RelationshipPage { relationships: page.records, next: page.next })
            }
            List::Operation => {
                // Those that have ended are listed only for a caller who names their state.
                let wants_ended = self.search.filters.contains_key("state");
                let page = self.page(tx, "", |tx, stored: Operation| {
                    let found = Operation::find(tx, &stored.place.key)?;
                    let found = found.filter(|it| wants_ended || !it.state().is_final());
                    Ok(found.map(|it| (it.for_company(&tx.company.config), it)))
                })?;
                json!(OperationPage { operations: page.records, next: page.next })
            }
            List::Event => {
                let page = self.page(tx, "", |_, event: Event| Ok(Some((event.view()?, event))))?;
                json!(EventPage { events: page.records, next: page.next })
            }
            List::Audit => return Err(Error::internal("only the index has the audit trail")),
        })
    }
}
