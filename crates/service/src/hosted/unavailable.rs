//! What a person sees in the place of any page while the deployment cannot serve it.

use vxp_relationship::error::{Error, Result};

use super::visit::Visit;
use crate::deployment::Edge;
use crate::http::{Request, Response};

pub fn unavailable(
    edge: &Edge,
    request: &Request,
    path: &'static str,
    error: &Error,
) -> Result<Response> {
    let visit = Visit::new(edge, request, path, None)?;
    Ok(visit.notice_page(error.status, "problem.unavailable"))
}
