//! Poppy §3: whether the company's domain leads an agent to this issuer's conversations.

use serde_json::{Value, json};

use super::deployment::{answer, read_public};
use super::routes::expect_refusal;
use super::{Exam, Halt};
use crate::config::path;
use crate::error::Code;
use crate::verify::Metadata;

pub(super) fn examine(exam: &mut Exam, metadata: &Metadata) -> Result<(), Halt> {
    // The issuer names a resource only when Poppy is on.
    let resource = metadata.document.pointer("/protected_resources/0").and_then(Value::as_str);
    let Some(resource) = resource else { return Ok(()) };
    let issuer = metadata.issuer.as_str();
    let endpoint = format!("{issuer}{}", path::CONVERSATIONS);

    let members = [("/auth/issuer", issuer), ("/agent/protocols/0/endpoint", &endpoint)];
    expect_members(exam, &format!("{resource}/.well-known/poppy.json"), &members)?;
    let members = [("/resource", resource), ("/authorization_servers/0", issuer)];
    expect_members(exam, &format!("{resource}/.well-known/oauth-protected-resource"), &members)?;
    expect_refusal(exam, "Poppy's endpoint", &endpoint, Code::MethodNotAllowed)
}

/// `members` are JSON pointers, each with the text that must stand there.
fn expect_members(exam: &mut Exam, url: &str, members: &[(&str, &str)]) -> Result<(), Halt> {
    read_public(exam, url)?;
    let document = answer(exam, url)?.json();
    for (pointer, expected) in members {
        if document.pointer(pointer) != Some(&json!(expected)) {
            let text = format!("{url} does not have {expected} at {pointer}");
            exam.fault(text, "Serve the Worker's document unchanged.");
        }
    }
    Ok(())
}
