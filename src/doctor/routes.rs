//! Whether the issuer's other routes reach the Worker, and come back with their headers.

use serde_json::Value;

use super::deployment::{ROUTE_IT, answer, unexpected};
use super::{Exam, Halt};
use crate::config::path;
use crate::error::Code;
use crate::verify::Metadata;

const KEEP_HEADERS: &str = "Let the proxy pass on the Worker's headers unchanged.";

pub(super) fn examine(exam: &mut Exam, metadata: &Metadata) -> Result<(), Halt> {
    let url = |path: &str| format!("{}{path}", metadata.issuer);
    health(exam, &url("/health"))?;
    // A refusal that only the Worker would word shows that it was reached, and changes nothing.
    for (what, path, code) in [
        ("the token endpoint", path::TOKEN, Code::MethodNotAllowed),
        ("the device endpoint", path::DEVICE, Code::MethodNotAllowed),
        ("the revocation endpoint", path::REVOKE, Code::MethodNotAllowed),
        ("the agents' endpoint", "/vxp/relationships/none", Code::InvalidToken),
        ("the company's API", "/company/v1/relationships/none", Code::InvalidApiKey),
    ] {
        expect_refusal(exam, what, &url(path), code)?;
    }
    consent_page(exam, &url(path::CONSENT))
}

/// Agents do not need this route, so a proxy that keeps it back is no fault.
fn health(exam: &mut Exam, url: &str) -> Result<(), Halt> {
    let answer = answer(exam, url)?;
    if answer.status == 503 {
        let mend = "Read the Worker's log. No other route can be examined until health passes.";
        return Err(exam.blocked(unexpected(url, answer), mend));
    }
    let report = answer.json();
    let warnings = report.get("warnings").and_then(Value::as_array).into_iter().flatten();
    for warning in warnings.filter_map(Value::as_str) {
        let mend = "Undo the change, or accept it with POST /company/v1/health/accept.";
        exam.warning(warning.into(), mend);
    }
    Ok(())
}

pub(super) fn expect_refusal(
    exam: &mut Exam,
    what: &str,
    url: &str,
    code: Code,
) -> Result<(), Halt> {
    let (answer, expected) = (answer(exam, url)?, code.because("").body());
    if answer.json().get("error").is_none_or(|error: &Value| Some(error) != expected.get("error")) {
        exam.fault(format!("{what} is not the Worker's: {}", unexpected(url, answer)), ROUTE_IT);
    } else if !answer.header("cache-control").contains("no-store") {
        exam.fault(format!("{what} lacks Cache-Control: no-store"), KEEP_HEADERS);
    } else {
        exam.ok(format!("{what} is reached, and is not cached"));
    }
    Ok(())
}

fn consent_page(exam: &mut Exam, url: &str) -> Result<(), Halt> {
    let answer = answer(exam, url)?;
    let forbids_frames =
        answer.header("content-security-policy").contains("frame-ancestors 'none'");
    match answer.status {
        303 => exam.ok(format!("the consent link leads to {}", answer.header("location"))),
        200 if !forbids_frames => exam.fault(
            format!(
                "{url} can be framed: its Content-Security-Policy lacks frame-ancestors 'none'"
            ),
            KEEP_HEADERS,
        ),
        200 if !answer.header("cache-control").contains("no-store") => {
            exam.fault(format!("{url} lacks Cache-Control: no-store"), KEEP_HEADERS);
        }
        200 => exam.ok("the consent page can be neither framed nor cached".into()),
        _ => exam.fault(unexpected(url, answer), ROUTE_IT),
    }
    Ok(())
}
