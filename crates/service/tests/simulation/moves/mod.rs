//! What the agent, the person and the company do. A move gives `None` if it had nothing to act on, or
//! if one of its calls failed.

mod batches;
mod consent;
mod holds;
mod operations;
pub mod poppy;
mod requests;
mod stops;

use crate::world::World;

impl World {
    pub async fn make_a_move(&self) -> Option<()> {
        match self.dice().below(100) {
            0..4 => self.connect().await,
            4..6 => self.ask().await.map(drop),
            6..9 => self.decide_any().await,
            9..13 => self.poll_any().await,
            13..15 => self.stop_during_consent().await,
            15..34 => self.send_new().await,
            34..38 => self.send_batch().await,
            38 => self.cancel_batch().await,
            39 => self.hold().await,
            40..44 => self.send_again().await,
            44..57 => self.reply().await,
            57..60 => self.cancel().await,
            60..64 => self.stop().await,
            64..69 => self.request_an_operation().await,
            69..81 => self.accept().await,
            81..85 => self.counter().await,
            85..93 => self.act_as_staff().await,
            _ => self.converse().await,
        }
    }
}
