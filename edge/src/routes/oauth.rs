//! The token, device authorization and revocation endpoints.

use serde_json::{Map, Value, json};
use vxp_relationship::company::path;
use vxp_relationship::consent::pending::{Poll, object_name};
use vxp_relationship::consent::request::UserCode;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::guard::Count;
use vxp_relationship::json::merged;
use vxp_relationship::oauth::client_cache::KeepClient;
use vxp_relationship::oauth::delegation::{Authority, Claimant, Redeem, Refresh};
use vxp_relationship::oauth::device::{self, DeviceCode};
use vxp_relationship::oauth::dpop::{self, Proof};
use vxp_relationship::oauth::form::Form;
use vxp_relationship::oauth::token::{AccessToken, Grant, Party, RefreshToken, Surrender};
use vxp_relationship::oauth::{Profile, grant};
use vxp_relationship::poppy::sign_in::{SignInToken, require_scope};
use vxp_relationship::seal::Place;
use vxp_webcrypto::WebCrypto;

use super::method_not_allowed;
use crate::clients::{Agent, count_if_new};
use crate::consents::copy_to_customer;
use crate::deployment::Edge;
use crate::http::{Request, Response};
use crate::platform::{now, random_text, random_u64};

const USER_CODE_DRAWS: usize = 3;

/// What the three endpoints share: a form, posted by an authenticated client.
async fn serve(
    edge: &Edge,
    request: &Request,
    handler: impl AsyncFnOnce(&Form, Agent) -> Result<Value>,
) -> Result<Response> {
    if request.method != "POST" {
        return method_not_allowed("POST");
    }
    let form = Form::parse(&request.media_type(), &request.body().await?)?;
    let (company, visitor) = (&edge.company, request.visitor());
    let limit = company.config.rate_limits.oauth_calls_per_visitor;
    edge.count(&Count::new(company, "calls from this address", &[&visitor], limit)).await?;
    let agent = Agent::authenticate(edge, &form, &visitor).await?;
    form.resource(&company.config)?;
    Response::json(200, &handler(&form, agent).await?)
}

pub async fn device(edge: &Edge, request: &Request) -> Result<Response> {
    serve(edge, request, async |form, agent| {
        let company = &edge.company;
        let limit = company.config.rate_limits.device_requests_per_client;
        edge.count(&Count::new(company, "requests for consent", &[&agent.client.id], limit))
            .await?;
        count_if_new(edge, &agent.client.id, &request.visitor()).await?;
        let open = match form.profile(&company.config)? {
            Profile::Native => {
                let details = form.require("authorization_details")?;
                device::ask(company, &agent.current().await?, details, now())?
            }
            Profile::Poppy => {
                device::ask_to_sign_in(company, &agent.current().await?, form.get("scope"), now())?
            }
        };
        for _ in 0..USER_CODE_DRAWS {
            let user_code = UserCode::from_random(random_u64()?);
            if edge.consent(object_name(company, &user_code)).ask(&open).await? {
                return device::response(company, &open.0, &user_code);
            }
        }
        Err(Error::internal("every user code drawn was taken"))
    })
    .await
}

pub async fn revoke(edge: &Edge, request: &Request) -> Result<Response> {
    serve(edge, request, async |form, agent| {
        if let Some(surrender) =
            Surrender::of(&edge.company, form.require("token")?, &agent.client.id, now())
        {
            edge.home_of(&surrender.0).ask(&surrender).await?;
        }
        Ok(json!({}))
    })
    .await
}

pub async fn token(edge: &Edge, request: &Request) -> Result<Response> {
    serve(edge, request, async |form, agent| {
        let members = match form.require("grant_type")? {
            grant::JWT_BEARER => session(edge, request, form, agent).await?,
            grant::DEVICE_CODE => redeem(edge, request, form, agent).await?,
            grant::REFRESH_TOKEN => refresh(edge, request, form, agent).await?,
            _ => {
                return Err(Code::UnsupportedGrantType
                    .because("grant_type is not among grant_types_supported"));
            }
        };
        Ok(Value::Object(members))
    })
    .await
}

type Members = Map<String, Value>;

async fn proof(edge: &Edge, request: &Request) -> Result<Proof> {
    let call = dpop::Call {
        method: "POST",
        url: &edge.company.config.url(path::TOKEN),
        access_token: None,
    };
    let proof =
        dpop::verify(&WebCrypto, &edge.company, request.header("dpop").as_deref(), call, now())
            .await?;
    if edge.spend(&proof.jti).await? { Ok(proof) } else { Err(dpop::replayed()) }
}

/// The key that the new token is bound to. Only Poppy's may be bound to none.
enum Binding {
    Native(Proof),
    Poppy(Option<Proof>),
}

async fn binding(edge: &Edge, request: &Request, form: &Form, profile: Profile) -> Result<Binding> {
    form.require_resource_of(&edge.company.config, profile)?;
    Ok(match (profile, request.header("dpop")) {
        (Profile::Native, _) => Binding::Native(proof(edge, request).await?),
        (Profile::Poppy, Some(_)) => Binding::Poppy(Some(proof(edge, request).await?)),
        (Profile::Poppy, None) => Binding::Poppy(None),
    })
}

async fn session(
    edge: &Edge,
    request: &Request,
    form: &Form,
    mut agent: Agent<'_>,
) -> Result<Members> {
    form.require_resource_of(&edge.company.config, Profile::Native)?;
    let proof = proof(edge, request).await?;
    let party = Party { sub: agent.user(form).await?, client_id: agent.client.id };
    AccessToken::issue(&edge.company, party, Grant::Session(random_text()?), &proof, now())
}

async fn redeem(
    edge: &Edge,
    request: &Request,
    form: &Form,
    mut agent: Agent<'_>,
) -> Result<Members> {
    let code = DeviceCode::open(&edge.company, form.require("device_code")?, &agent.client.id)?;
    let binding = binding(edge, request, form, code.profile).await?;
    let claimant = match &binding {
        Binding::Native(proof) => {
            Claimant { sub: agent.user(form).await?, jkt: proof.thumbprint.clone() }
        }
        Binding::Poppy(_) => Claimant::default(),
    };
    let consent = edge.consent(code.consent);
    let outcome = consent.ask(&Poll(code.created_at)).await??;
    copy_to_customer(edge, &consent, &outcome).await?;

    let place = outcome.place;
    let authority =
        edge.customer(&place.address).ask(&Redeem { place: place.clone(), claimant }).await?;
    let client_id = agent.client.id;
    let keep = KeepClient { client_id: client_id.clone(), until: authority.expires_at };
    edge.client_guard(&client_id).ask(&keep).await?;
    let refresh = RefreshToken { client_id, delegation: place, profile: code.profile };
    delegated(edge, refresh, authority, binding).await
}

async fn refresh(edge: &Edge, request: &Request, form: &Form, agent: Agent<'_>) -> Result<Members> {
    let token =
        RefreshToken::open(&edge.company, form.require("refresh_token")?, &agent.client.id)?;
    let binding = binding(edge, request, form, token.profile).await?;
    if let (Profile::Poppy, scope @ Some(_)) = (token.profile, form.get("scope")) {
        require_scope(&edge.company.config, scope)?;
    }
    let Place { address, key } = &token.delegation;
    let authority = edge.customer(address).ask(&Refresh(key.clone())).await?;
    delegated(edge, token, authority, binding).await
}

async fn delegated(
    edge: &Edge,
    refresh: RefreshToken,
    authority: Authority,
    binding: Binding,
) -> Result<Members> {
    let (client_id, place) = (refresh.client_id.clone(), refresh.delegation.clone());
    let mut members = match binding {
        Binding::Native(proof) => {
            let party = Party { client_id, sub: authority.sub };
            AccessToken::issue(&edge.company, party, Grant::Delegation(place), &proof, now())?
        }
        Binding::Poppy(proof) => {
            SignInToken::issue(&edge.company, client_id, place, proof.as_ref(), now())?
        }
    };
    members.insert("refresh_token".into(), refresh.seal(&edge.company)?.into());
    if !authority.authorization_details.is_empty() {
        members.insert("authorization_details".into(), authority.authorization_details.into());
    }
    if let Some((view, agreement)) = authority.relationship {
        let agreement = json!({"agreement": edge.sign(&agreement).await?});
        members.insert("relationships".into(), json!([merged(view, agreement)]));
    }
    Ok(members)
}
