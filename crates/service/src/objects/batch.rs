//! A batch's item: the call from the batches' object, and its work in the customer's.

use vxp_relationship::batch::item::{Admitted, Report, SendItem};
use vxp_relationship::batch::pace::FinishItem;
use vxp_relationship::batch::record::Outcome;
use vxp_relationship::error::{Code, Result};
use vxp_relationship::operation::quote::Quote;
use vxp_relationship::outbox::delivery::{Attempt, Enqueue};
use vxp_relationship::outbox::entry::Entry;

use super::{Object, Steps};

impl Steps for SendItem {
    type Output = Report;

    async fn run_in(mut self, object: &Object) -> Result<Report> {
        object.edge.load_controls().await;
        match object.admit_item(&mut self).await {
            Ok(Ok((entry, attempt))) => object.attempt_item(*entry, attempt).await,
            Ok(Err(report)) => Ok(report),
            Err(error) if error.code == Code::TemporarilyUnavailable => Ok(Report::Later),
            Err(error) => Ok(Report::Ended(Outcome::refused_with(error.code))),
        }
    }
}

impl Object {
    pub(super) fn start_items(&self, calls: Vec<SendItem>) -> Result<()> {
        calls.into_iter().try_for_each(|call| {
            let object = self.clone();
            self.edge.in_background(async move {
                let report = object.edge.customer(&call.request.address).ask(&call).await?;
                object.run(FinishItem { call, report })
            })
        })
    }

    /// Gives the new entry, or the report of an item that made none.
    async fn admit_item(
        &self,
        item: &mut SendItem,
    ) -> Result<Result<(Box<Entry>, Attempt), Report>> {
        loop {
            match self.run(&*item)? {
                Admitted::Reported(report) => return Ok(Err(report)),
                Admitted::Recorded(entry, attempt) => return Ok(Ok((entry, attempt))),
                Admitted::NeedsQuote(call) => {
                    item.request.quote = Some(Quote::read(self.ask_backend(call).await?)?);
                }
            }
        }
    }

    async fn attempt_item(&self, entry: Entry, attempt: Attempt) -> Result<Report> {
        let health = match self.connect_in_turn(&entry.key)? {
            Some(_connection) => self.deliver(attempt).await?.map(|(_, health)| health),
            None => {
                self.run(Enqueue(entry.key))?;
                None
            }
        };
        Ok(match health {
            Some(health) => Report::Attempted { outbox_id: entry.id, health },
            None => Report::Ended(Outcome::Accepted { outbox_id: Some(entry.id) }),
        })
    }
}
