//! A call as it travels to an object, and how the object serves it. The answer is a `Result` in JSON.

use std::rc::Rc;
use vxp_relationship::context::Author;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use vxp_relationship::error::{Error, Result};
use vxp_relationship::identity::HoldsCustomer;
use vxp_relationship::oauth::token::Admit;

use super::{Object, calls};
use crate::deployment::Deployment;
use crate::host::ObjectHost;

#[derive(Serialize, Deserialize)]
pub(super) struct Envelope {
    #[serde(default)]
    pub request_id: String,
    #[serde(default)]
    pub author: Author,
    /// The checks of an agent's token, for the object to run first.
    pub admit: Option<Admit>,
    #[serde(default)]
    pub to_customer: bool,
    pub call: Box<RawValue>,
}

pub(super) fn unreadable(call_name: &str) -> Error {
    Error::internal(format!("unreadable message of {call_name}"))
}

/// Serves what another flow sent with [`crate::host::Host::call_object`].
pub async fn serve_call(
    deployment: Deployment,
    host: Rc<dyn ObjectHost>,
    call_name: &str,
    message: &str,
) -> serde_json::Result<String> {
    let served = async {
        let message: Envelope = serde_json::from_str(message).map_err(|_| unreadable(call_name))?;
        let edge = deployment.edge(&message.request_id)?.acting_as(message.author.clone());
        let object = Object { edge, host };
        object.ensure_armed()?;
        if message.to_customer {
            object.serve_as_customer(call_name, message).await
        } else {
            object.serve(call_name, message).await
        }
    };
    serde_json::to_string(&served.await)
}

impl Object {
    async fn serve_as_customer(&self, call_name: &str, message: Envelope) -> Result<Box<RawValue>> {
        // After a deploy, a busy object keeps its old secrets for longer than the Worker does.
        self.edge.require_same_objects().await?;
        let output = self.serve(call_name, message).await;
        if self.edge.remembered_identity().is_none() && self.run(HoldsCustomer)? {
            self.edge.record_first_identity().await;
        }
        output
    }

    async fn serve(&self, call_name: &str, message: Envelope) -> Result<Box<RawValue>> {
        if let Some(admit) = message.admit {
            self.run(admit)?;
        }
        let output = calls::handler(call_name)?(self, &message.call).await;
        self.write_journal().await?;
        output
    }
}
