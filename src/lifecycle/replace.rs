//! A person who approves an agent again means the new terms in place of the old ones.

use super::revoke::Revoking;
use crate::consent::decision::Decision;
use crate::error::Result;
use crate::relationship::record::{Relationship, State};
use crate::relationship::revocation::Revoker;
use crate::store::Tx;

impl Relationship {
    /// Ends the same party's relationships that were approved before this one, and takes their charges.
    pub(super) fn replace_earlier(&mut self, tx: &mut Tx, decision: &Decision) -> Result<()> {
        let mut revoking = Revoking::by(Revoker::Person);
        for (mut other, its_decision) in self.others_in_force(tx)? {
            if its_decision.decided_at <= decision.decided_at {
                self.allowance.carry_over(&other.allowance, tx.now);
                self.replaces.push(other.id.clone());
                other.replaced_by = Some(self.id.clone());
                revoking.relationship(tx, &mut other)?;
            }
        }
        revoking.finish(tx)
    }

    /// An agent can redeem two approvals in the wrong order. The person's later one still stands.
    pub(super) fn yield_to_later_approval(
        &mut self,
        tx: &mut Tx,
        decision: &Decision,
    ) -> Result<()> {
        let replaces_this = |it: &Decision| it.replaces && it.decided_at > decision.decided_at;
        let others = self.others_in_force(tx)?;
        let Some((mut later, _)) = others.into_iter().find(|(_, it)| replaces_this(it)) else {
            return Ok(());
        };
        later.replaces.push(self.id.clone());
        tx.put(&later.key, &later)?;
        self.replaced_by = Some(later.id);
        let mut revoking = Revoking::by(Revoker::Person);
        revoking.relationship(tx, self)?;
        revoking.finish(tx)
    }

    /// The other relationships in force of the same agent and `sub`, each with the decision that
    /// granted it.
    fn others_in_force(&self, tx: &mut Tx) -> Result<Vec<(Self, Decision)>> {
        let mut others = Vec::new();
        tx.for_each(|tx, key, other: Self| {
            if key != self.key && other.party == self.party && other.state(tx.now) == State::Active
            {
                others.push((other, Decision::load(tx, key)?));
            }
            Ok(())
        })?;
        Ok(others)
    }
}
