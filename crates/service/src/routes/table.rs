//! Every route, by who may call it. Dispatch, 404 and 405, and the names in the log all come from here.

use vxp_relationship::config::path;
use vxp_relationship::error::{Code, Error, Result};

use super::agent::Caller;
use super::{agent, company, documents, health, oauth, operations, poppy};
use crate::deployment::Edge;
use crate::hosted;
use crate::http::{Request, Response};
use crate::objects::Pending;

/// One route. `C` is what its handler is given once the caller has been authenticated.
pub struct Route<C> {
    pub methods: &'static [&'static str],
    /// A `{name}` stands for any one segment, which [`Request::param`] then gives.
    pub path: &'static str,
    pub handler: for<'a> fn(&'a mut C, &'a Request) -> Pending<'a, Response>,
}

macro_rules! routes {
    ($($($method:ident)|+, $path:expr => $handler:path;)+) => {
        &[$(Route {
            methods: &[$(stringify!($method)),+],
            path: $path,
            handler: |caller, request| Box::pin($handler(caller, request)),
        }),+]
    };
}

/// Public routes under the issuer. They are served even under a wrong sealing key.
pub const PUBLIC: &[Route<Edge>] = routes! {
    GET | HEAD, "/health" => health::alive;
    GET | HEAD | OPTIONS, "/.well-known/vxp.json" => documents::vxp;
    GET | HEAD | OPTIONS, documents::METADATA => documents::issuer_metadata;
    GET | HEAD | OPTIONS, "/.well-known/poppy.json" => documents::poppy;
    GET | HEAD | OPTIONS, "/.well-known/oauth-protected-resource" => documents::protected_resource;
    GET | HEAD | OPTIONS, path::RELATIONSHIP_KEYS => documents::relationship_keys;
    GET | HEAD | OPTIONS, path::PROOF_KEYS => documents::proof_keys;
    GET | HEAD | OPTIONS, path::OPERATOR_KEYS => documents::operator_keys;
};

/// Hosted pages under the issuer. Each that is about a person signs them in.
pub const PAGES: &[Route<Edge>] = routes! {
    GET | HEAD | POST, path::CONSENT => hosted::consent;
    GET | HEAD | POST, path::RELATIONSHIPS => hosted::relationships;
    GET | HEAD | POST, path::APPROVAL => hosted::approval;
    GET | HEAD, path::CONNECT => hosted::connect;
};

/// OAuth endpoints under the issuer. Each authenticates the client.
pub const OAUTH: &[Route<Edge>] = routes! {
    POST, path::TOKEN => oauth::token;
    POST, path::DEVICE => oauth::device;
    POST, path::REVOKE => oauth::revoke;
};

/// Routes under `/vxp`, for the holder of an access token.
pub const AGENT: &[Route<Caller>] = routes! {
    GET, "/relationships/{relationship_id}" => agent::read_relationship;
    DELETE, "/relationships/{relationship_id}" => agent::revoke_relationship;
    POST, "/relationships/{relationship_id}/replies" => agent::reply;
    GET, "/relationships/{relationship_id}/questions/{alert_id}" => agent::read_question;
    POST, "/requests" => operations::start;
    GET, "/requests/{request_id}" => operations::read;
    GET, "/requests/{request_id}/events" => operations::events;
    GET, "/requests/{request_id}/proof" => operations::proof;
    POST, "/requests/{request_id}/cancel" => operations::cancel;
    POST, "/proposals/{proposal_id}/accept" => operations::accept;
    POST, "/proposals/{proposal_id}/counter" => operations::counter;
};

/// Routes under `/poppy/c` (Poppy §8). Each checks the session.
pub const CONVERSATIONS: &[Route<Edge>] = routes! {
    POST, "" => poppy::start;
    GET, "/{conversation_id}/events" => poppy::read;
    POST, "/{conversation_id}/messages" => poppy::message;
    POST, "/{conversation_id}/handoff" => poppy::handoff;
    POST, "/{conversation_id}/handoff/cancel" => poppy::cancel_handoff;
    POST, "/{conversation_id}/close" => poppy::close;
};

/// Routes under `/company/v1`, for the holder of an API key. The rows are beside their handlers.
pub fn company() -> impl Iterator<Item = &'static Route<company::Api>> {
    company::GROUPS.iter().flat_map(|group| group.routes).map(|row| &row.route)
}

impl<C> Route<C> {
    /// The value of each `{name}`, or `None` if these segments are not its path.
    pub fn params(&self, segments: &[&str]) -> Option<Vec<(&'static str, String)>> {
        let pattern = self.path.split('/').skip(1);
        if pattern.clone().count() != segments.len() {
            return None;
        }
        let mut params = Vec::new();
        for (expected, segment) in pattern.zip(segments) {
            match expected.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
                Some(name) => params.push((name, segment.to_string())),
                None if expected == *segment => {}
                None => return None,
            }
        }
        Some(params)
    }
}

/// Runs the handler that these routes have for the request, or answers 404 or 405.
pub async fn dispatch<C: 'static>(
    routes: impl IntoIterator<Item = &'static Route<C>>,
    mut caller: C,
    mut request: Request,
    segments: &[&str],
) -> Result<Response> {
    let mut allowed: Vec<&str> = Vec::new();
    for route in routes {
        let Some(params) = route.params(segments) else { continue };
        if route.methods.contains(&request.method.as_str()) {
            request.params = params;
            return (route.handler)(&mut caller, &request).await;
        }
        allowed.extend(route.methods);
    }
    if allowed.is_empty() {
        return Err(not_found());
    }
    let allowed = allowed.join(", ");
    let refusal = Code::MethodNotAllowed.because(format!("this route takes {allowed}"));
    Ok(Response::from(&refusal).header("allow", allowed))
}

pub fn not_found() -> Error {
    Code::NotFound.because("there is no such route")
}

const MAX_LOGGED_SEGMENTS: usize = 12;

/// A path for the log. A segment that no route spells out may name a customer or be a code, and is `*`.
pub fn name_in_log(request_path: &str) -> String {
    let open = [PUBLIC, PAGES, OAUTH, CONVERSATIONS].into_iter().flatten().map(|it| it.path);
    let closed = AGENT.iter().map(|it| it.path).chain(company().map(|it| it.path));
    let paths = open.chain(closed).chain([company::PREFIX, path::ENDPOINT, path::CONVERSATIONS]);
    let words: Vec<&str> = paths.flat_map(|path| path.split('/').skip(1)).collect();
    let segments = request_path.split('/').skip(1).take(MAX_LOGGED_SEGMENTS);
    segments.flat_map(|it| ["/", if words.contains(&it) { it } else { "*" }]).collect()
}
