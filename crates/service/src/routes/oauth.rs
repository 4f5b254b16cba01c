//! The token, device authorization and revocation endpoints.

use futures_util::future::try_join;
use serde::Serialize;
use vxp_relationship::config::path;
use vxp_relationship::consent::device;
use vxp_relationship::consent::pending::{Poll, object_name};
use vxp_relationship::consent::request::UserCode;
use vxp_relationship::error::{Code, Error, Result};
use vxp_relationship::guard::{Count, Spend};
use vxp_relationship::lifecycle::redeem::Redeem;
use vxp_relationship::lifecycle::surrender::Surrender;
use vxp_relationship::oauth::assertion::{Asserted, Role};
use vxp_relationship::oauth::device::DeviceCode;
use vxp_relationship::oauth::dpop::Proof;
use vxp_relationship::oauth::form::Form;
use vxp_relationship::oauth::sign_in::{SignInToken, require_scope};
use vxp_relationship::oauth::token::{AccessToken, Grant, RefreshToken};
use vxp_relationship::oauth::token_response::{GrantedRelationship, TokenResponse};
use vxp_relationship::oauth::{Profile, call_limits, dpop, grant};
use vxp_relationship::relationship::delegation::{Authority, Claimant, Refresh};
use vxp_relationship::relationship::hint::WantHints;
use vxp_relationship::seal::{Party, Place};

use crate::clients::{Agent, count_if_new};
use crate::consents::copy_to_customer;
use crate::deployment::Edge;
use crate::http::{Request, Response};

const USER_CODE_DRAWS: usize = 3;

/// What the three endpoints share: a form, posted by an authenticated client. The handler adds the
/// request's other `jti`s to the agent's, and spends them all before its first effect.
async fn serve<Body: Serialize>(
    edge: &Edge,
    request: &Request,
    handler: impl AsyncFnOnce(&Form, &mut Agent) -> Result<Body>,
) -> Result<Response> {
    let form = Form::parse(&request.media_type(), &request.body().await?)?;
    let mut agent = admit(edge, &form, &request.visitor()).await?;
    let answer = match form.resource(&edge.company.config) {
        Ok(_) => handler(&form, &mut agent).await,
        Err(error) => Err(error),
    };
    // A request that was refused early uses up its assertions too.
    agent.spend_jtis().await?;
    Response::json(200, &answer?)
}

/// Authenticates the client. Only failures and the calls of agents that no customer has approved are
/// counted.
async fn admit<'a>(edge: &'a Edge, form: &Form, visitor: &str) -> Result<Agent<'a>> {
    let company = &edge.company;
    let agent = Agent::authenticate(edge, form, visitor).await;
    let poll = match &agent {
        Ok(known) if known.is_approved => return agent,
        Ok(new) => call_limits::poll(company, form, &new.client.id, edge.now()),
        Err(_) => None,
    };
    edge.count(&poll.unwrap_or_else(|| call_limits::oauth_call(company, visitor))).await?;
    agent
}

pub async fn device(edge: &Edge, request: &Request) -> Result<Response> {
    serve(edge, request, async |form, agent| {
        agent.spend_jtis().await?;
        let (company, client_id, visitor) = (&edge.company, &agent.client.id, request.visitor());
        edge.require_admitted(client_id).await?;
        let limit = company.config.rate_limits.device_requests_per_client;
        edge.count_spread(Count::new(company, "requests for consent", &[client_id], limit)).await?;
        count_if_new(edge, client_id, &visitor).await?;
        let open = match form.profile(&company.config)? {
            Profile::Native => {
                let details = form.require("authorization_details")?;
                device::ask(company, &agent.current(&visitor).await?, details, edge.now())?
            }
            Profile::Poppy => {
                let client = agent.current(&visitor).await?;
                device::ask_to_sign_in(company, &client, form.get("scope"), edge.now())?
            }
        };
        for _ in 0..USER_CODE_DRAWS {
            let user_code = UserCode::from_random(edge.random_u64()?);
            if edge.consent(object_name(company, &user_code)).ask(&open).await? {
                return device::response(company, &open.0, &user_code);
            }
        }
        Err(Error::internal("every user code drawn was taken"))
    })
    .await
}

/// RFC 7009 §2.2: the status says it all.
#[derive(Serialize)]
struct TokenRevoked {}

pub async fn revoke(edge: &Edge, request: &Request) -> Result<Response> {
    serve(edge, request, async |form, agent| {
        agent.spend_jtis().await?;
        if let Some(surrender) =
            Surrender::of(&edge.company, form.require("token")?, &agent.client.id, edge.now())
        {
            edge.ask_home_of(&surrender.0, &surrender).await?;
        }
        Ok(TokenRevoked {})
    })
    .await
}

pub async fn token(edge: &Edge, request: &Request) -> Result<Response> {
    serve(edge, request, async |form, agent| match form.require("grant_type")? {
        grant::JWT_BEARER => session(edge, request, form, agent).await,
        grant::DEVICE_CODE => redeem(edge, request, form, agent).await,
        grant::REFRESH_TOKEN => refresh(edge, request, form, agent).await,
        _ => {
            Err(Code::UnsupportedGrantType.because("grant_type is not among grant_types_supported"))
        }
    })
    .await
}

async fn proof(edge: &Edge, request: &Request, agent: &mut Agent<'_>) -> Result<Proof> {
    let call = dpop::Call {
        method: "POST",
        url: &edge.company.config.url(path::TOKEN),
        access_token: None,
    };
    let proof =
        dpop::verify(edge, &edge.company, request.header("dpop").as_deref(), call, edge.now())
            .await?;
    agent.will_spend(proof.jti.clone(), dpop::replayed());
    Ok(proof)
}

/// The key that the new token is bound to. Only Poppy's may be bound to none.
enum Binding {
    Native(Proof),
    Poppy(Option<Proof>),
}

async fn binding(
    edge: &Edge,
    request: &Request,
    form: &Form,
    agent: &mut Agent<'_>,
    profile: Profile,
) -> Result<Binding> {
    form.require_resource_of(&edge.company.config, profile)?;
    Ok(match (profile, request.header("dpop")) {
        (Profile::Native, _) => Binding::Native(proof(edge, request, agent).await?),
        (Profile::Poppy, Some(_)) => Binding::Poppy(Some(proof(edge, request, agent).await?)),
        (Profile::Poppy, None) => Binding::Poppy(None),
    })
}

async fn session(
    edge: &Edge,
    request: &Request,
    form: &Form,
    agent: &mut Agent<'_>,
) -> Result<TokenResponse> {
    form.require_resource_of(&edge.company.config, Profile::Native)?;
    let proof = proof(edge, request, agent).await?;
    let Asserted { subject, jti } = agent.user(form).await?;
    agent.will_spend(jti, Role::User.replayed());
    agent.spend_jtis().await?;
    let party = Party { sub: subject, client_id: agent.client.id.clone() };
    AccessToken::response(
        &edge.company,
        party,
        Grant::Session(edge.random_text()?),
        &proof,
        edge.now(),
    )
}

async fn redeem(
    edge: &Edge,
    request: &Request,
    form: &Form,
    agent: &mut Agent<'_>,
) -> Result<TokenResponse> {
    let device_code = form.require("device_code")?;
    let code = DeviceCode::open(&edge.company, device_code, &agent.client.id)?;
    let binding = binding(edge, request, form, agent, code.profile).await?;
    let (claimant, user_jti) = match &binding {
        Binding::Native(proof) => {
            let Asserted { subject, jti } = agent.user(form).await?;
            (Claimant { sub: subject, jkt: proof.thumbprint.clone() }, Some(jti))
        }
        Binding::Poppy(_) => (Claimant::default(), None),
    };
    agent.spend_jtis().await?;
    edge.require_admitted(&agent.client.id).await?;
    let consent = edge.consent(code.consent);
    let outcome = consent.ask(&Poll(code.created_at)).await??;

    let place = outcome.place.clone();
    let claim = async {
        copy_to_customer(edge, &consent, &outcome).await?;
        edge.customer(&place.address).ask(&Redeem { place: place.clone(), claimant }).await
    };
    let authority = match user_jti {
        Some(jti) => spend_on_code(edge, &jti, device_code, claim).await?,
        None => claim.await?,
    };
    let status_uri = agent.client.status_uri(&edge.company.config).map(str::to_owned);
    let want_hints = async {
        let Some(status_uri) = status_uri else { return Ok(()) };
        let relationship_key = place.key.clone();
        edge.customer(&place.address).ask(&WantHints { relationship_key, status_uri }).await
    };
    try_join(agent.note_approved(authority.expires_at), want_hints).await?;
    let client_id = agent.client.id.clone();
    let refresh = RefreshToken { client_id, delegation: place, profile: code.profile };
    delegated(edge, refresh, authority, binding).await
}

/// Spends the `jti` of the person's assertion, and then runs `claim`. Client libraries send one assertion
/// with every poll, so it is spent only on an approved code, and stays good for that code alone.
async fn spend_on_code(
    edge: &Edge,
    jti: &Spend,
    device_code: &str,
    claim: impl Future<Output = Result<Authority>>,
) -> Result<Authority> {
    let for_this_code = jti.spent_on(&edge.company, device_code);
    if edge.spend(jti).await? {
        let (_, authority) = try_join(edge.spend(&for_this_code), claim).await?;
        Ok(authority)
    } else if edge.is_spent(&for_this_code).await? {
        claim.await
    } else {
        Err(Role::User.replayed())
    }
}

async fn refresh(
    edge: &Edge,
    request: &Request,
    form: &Form,
    agent: &mut Agent<'_>,
) -> Result<TokenResponse> {
    let token =
        RefreshToken::open(&edge.company, form.require("refresh_token")?, &agent.client.id)?;
    let binding = binding(edge, request, form, agent, token.profile).await?;
    agent.spend_jtis().await?;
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
) -> Result<TokenResponse> {
    let (client_id, place) = (refresh.client_id.clone(), refresh.delegation.clone());
    let mut response = match binding {
        Binding::Native(proof) => {
            let party = Party { client_id, sub: authority.sub };
            AccessToken::response(
                &edge.company,
                party,
                Grant::Delegation(place),
                &proof,
                edge.now(),
            )?
        }
        Binding::Poppy(proof) => {
            SignInToken::response(&edge.company, client_id, place, proof.as_ref(), edge.now())?
        }
    };
    response.refresh_token = Some(refresh.seal(&edge.company)?);
    response.authorization_details = authority.authorization_details;
    if let Some((view, unsigned)) = authority.relationship {
        let agreement = edge.sign(&unsigned).await?;
        response.relationships.push(GrantedRelationship { view, agreement });
    }
    Ok(response)
}
