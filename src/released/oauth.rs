//! What version 0.1 published in `oauth`, and is now elsewhere.

pub mod delegation {
    pub use crate::lifecycle::redeem::Redeem;
    pub use crate::relationship::delegation::{
        Authority, Claimant, Delegation, IsConnected, Redemption, Refresh,
    };
}
