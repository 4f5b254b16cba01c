//! Who is acting in a call.

use crate::seal::Party;

/// `A` says which agent acts: its [`Party`], or the holder of its token.
pub(crate) enum Actor<'a, A = Party> {
    Company,
    /// The customer, on a hosted page or through the company's own site.
    Person,
    Agent(&'a A),
}

impl<'a, A> Actor<'a, A> {
    /// Reads the member of a call between objects that names the agent, and is absent for the company.
    pub(crate) fn from_call(agent: Option<&'a A>) -> Self {
        match agent {
            Some(agent) => Self::Agent(agent),
            None => Self::Company,
        }
    }
}
