//! Whether a transparency log holds every statement, and still shows the same history.

use serde_json::Value;

use super::chain::Chain;
use super::keys::{has_type, require_signature};
use super::merkle::{self, Hash, Tree};
use super::reading::{
    Members as _, document, integer, is_number, lenient_base64url, same, segments,
};
use super::verdict::require;
use super::{Failure, Logged};
use crate::jose::Verifier;
use crate::verify::{Documents, Metadata};

const CHECKPOINT_TYP: &str = "vxp-checkpoint+jwt";
const BAD_CHECKPOINT: &str = "a checkpoint is not a JWS with a tree_size";
const INCOMPLETE: Failure = Failure::Malformed("the log's material lacks a member");

/// Checks the log. Gives `None` for a package that has no log, which is allowed.
pub async fn check(
    backend: &impl Verifier,
    metadata: &Metadata,
    documents: &Documents,
    package: &Value,
    chain: &Chain<'_>,
) -> Result<Option<Logged>, Failure> {
    let log = package.at("log");
    if log.is_null() || log.as_object().is_some_and(|members| members.is_empty()) {
        return Ok(None);
    }
    let announced = metadata.document.at("vxp_proof").at("log");
    let url_of = |name| {
        let unannounced = Failure::Malformed("the package has a log that the metadata lacks");
        announced.at(name).as_str().ok_or(unannounced)
    };
    let issuer = &metadata.issuer;
    let jwks = documents.json(documents.admit(url_of("jwks_uri")?, issuer)?)?;

    let signed = log.at("checkpoint").as_str().ok_or(INCOMPLETE)?;
    let (tree, checkpoint) = open_checkpoint(backend, &jwks, signed).await?;
    let has_origin = |object: &Value| same(object.at("origin"), announced.at("origin"));
    require(has_origin(&checkpoint) && has_origin(log), "log_origin_mismatch")?;
    let entries = log.at("inclusion").as_array().ok_or(INCOMPLETE)?;
    for (seq, statement) in chain.statements.iter().enumerate() {
        let entry = entries.iter().rfind(|entry| is_number(entry.at("seq"), seq));
        require_inclusion(&tree, statement.jws, entry).map_err(|failure| failure.at(seq))?;
    }

    let current = documents.text(documents.admit(url_of("checkpoint_url")?, issuer)?)?;
    let (live, _) = open_checkpoint(backend, &jwks, current).await?;
    let consistent = if live.size > tree.size {
        let url =
            format!("{}?first={}&second={}", url_of("consistency_url")?, tree.size, live.size);
        live.extends(&tree, &path_of(&documents.json(documents.admit(&url, issuer)?)?)?)
    } else {
        live.size == tree.size && live.root == tree.root
    };
    require(consistent, "equivocation_detected")?;
    let witnesses = announced.at("witnesses").items().len();
    Ok(Some(Logged { tree_size: tree.size, live_tree_size: live.size, witnesses }))
}

/// Verifies a checkpoint, and gives the tree that it signs and its whole payload.
async fn open_checkpoint(
    backend: &impl Verifier,
    jwks: &Value,
    jws: &str,
) -> Result<(Tree, Value), Failure> {
    let (signed, [header, payload, signature]) =
        segments(jws).ok_or(Failure::Malformed(BAD_CHECKPOINT))?;
    let header = document(decode(header)?, BAD_CHECKPOINT)?;
    let payload = document(decode(payload)?, BAD_CHECKPOINT)?;
    let holds = has_type(&header, CHECKPOINT_TYP)
        && require_signature(backend, jwks, &header, signed, &decode(signature)?).await.is_ok();
    require(holds, "checkpoint_signature_invalid")?;
    let size = integer(payload.at("tree_size")).and_then(|size| size.try_into().ok());
    let size = size.ok_or(Failure::Malformed(BAD_CHECKPOINT))?;
    Ok((Tree { size, root: bytes_of(payload.get("root_hash"))? }, payload))
}

fn require_inclusion(tree: &Tree, jws: &str, entry: Option<&Value>) -> Result<(), Failure> {
    let entry = entry.ok_or(Failure::of("log_inclusion_missing"))?;
    let (salt, tag) = (bytes_of(entry.get("salt"))?, bytes_of(entry.get("tag"))?);
    require(salt.len() == 32 && tag.len() == 32, "log_bad_leaf")?;
    let index = integer(entry.at("leaf_index")).ok_or(INCOMPLETE)?;
    let (leaf, path) = (merkle::leaf(&salt, jws, &tag), path_of(entry)?);
    let included = index.try_into().is_ok_and(|index| tree.includes(index, &leaf, &path));
    require(included, "log_inclusion_failed")
}

fn path_of(proof: &Value) -> Result<Vec<Hash>, Failure> {
    let mut path = Vec::new();
    for hash in proof.at("path").as_array().ok_or(INCOMPLETE)? {
        path.push(bytes_of(Some(hash))?);
    }
    Ok(path)
}

fn bytes_of(member: Option<&Value>) -> Result<Vec<u8>, Failure> {
    decode(member.ok_or(INCOMPLETE)?.as_str().ok_or(Failure::Unplaced("not_sd_jwt"))?)
}

fn decode(text: &str) -> Result<Vec<u8>, Failure> {
    lenient_base64url(text).ok_or(Failure::Malformed("the log's material is not base64url"))
}
