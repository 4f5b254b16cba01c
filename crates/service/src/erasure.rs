//! Erasing a customer from every object that knows their address.

use vxp_relationship::batch::upkeep::EraseFromBatches;
use vxp_relationship::customer::erase::{ConfirmErasure, Erase};
use vxp_relationship::customer::party::EraseFromParty;
use vxp_relationship::error::Result;
use vxp_relationship::journal::JournalEntry;
use vxp_relationship::seal::Address;

use crate::deployment::Edge;
use crate::objects::FlushIndex;

impl Edge {
    /// Ends all authority first. After an error, calling it again finishes the work. The audit trail knows
    /// customers by their ids, and is left to the caller.
    pub async fn erase(&self, customer: &Address) -> Result<()> {
        let home = self.customer(customer);
        let parties = home.ask(&Erase).await?;
        let entry = JournalEntry::CustomerErased { address: customer.clone(), at: self.now() };
        self.journal(&[&entry]).await?;
        for (party, grants) in parties.clone() {
            self.party(&party).ask(&EraseFromParty { customer: customer.clone(), grants }).await?;
        }
        home.ask(&ConfirmErasure(parties)).await?;
        self.batches().ask(&EraseFromBatches(customer.clone())).await?;
        home.ask(&FlushIndex).await
    }
}
