//! The company's request, from its call to the end of its first attempt.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use vxp_relationship::error::Result;
use vxp_relationship::operation::quote::Quote;
use vxp_relationship::relationship::initiate::{Initiate, Initiated};
use vxp_relationship::relationship::outbox::ReadEntry;
use vxp_relationship::wake::Work;

use super::{Object, Steps};
use crate::backend;

/// The output is the HTTP status and the outbox record.
#[derive(Serialize, Deserialize)]
pub struct SendRequest {
    pub request: Initiate,
    pub respond_async: bool,
}

impl Steps for SendRequest {
    type Output = (u16, Value);

    async fn run_in(mut self, object: &Object) -> Result<Self::Output> {
        loop {
            let initiated = if self.respond_async {
                object.run(&self.request)?
            } else {
                object.initiate_signed(&self.request).await?
            };
            match initiated {
                Initiated::NeedsQuote(call) => {
                    self.request.quote =
                        Some(Quote::read(backend::ask(&object.edge, call).await?)?);
                }
                Initiated::Repeat(record) => return Ok((200, record)),
                Initiated::Recorded(entry, attempt) if self.respond_async => {
                    object.start(Work::Deliver(attempt))?;
                    return Ok((202, entry.view()));
                }
                Initiated::Recorded(entry, attempt) => {
                    let read = ReadEntry(entry.key.clone());
                    let record = object.deliver(attempt, Some(entry)).await?;
                    return Ok((201, record.map_or_else(|| object.run(read), Ok)?));
                }
            }
        }
    }
}
