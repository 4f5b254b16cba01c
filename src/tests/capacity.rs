//! Objects that are filling up. Ballast stands in for the records that would fill them.

use serde_json::json;

use super::world::{CLIENT, World, code};
use crate::clock::{DAY, MINUTE};
use crate::error::Code;
use crate::guard::{Count, Spend};
use crate::oauth::client::{Client, Metadata};
use crate::oauth::client_cache::StoreClient;
use crate::store::Store;
use crate::testing::NOTICE;

fn fill(world: &mut World, megabytes: usize) {
    let ballast = " ".repeat(megabytes * 1024 * 1024);
    world.store.transaction(|store| store.put("ballast", &ballast)).unwrap();
}

fn client(id: &str) -> Client {
    let document = json!({
        "client_id": id, "token_endpoint_auth_method": "private_key_jwt", "jwks": {"keys": []},
    });
    Metadata::read(id, document).unwrap().into_client(None).unwrap()
}

fn jti(world: &World, jti: &str) -> Spend {
    Spend::new(&world.company, "dpop", &[jti], world.now.plus_seconds(MINUTE))
}

#[test]
fn strangers_documents_leave_room_for_known_agents() {
    let mut world = World::new();
    world.run(StoreClient(client(CLIENT))).unwrap();
    fill(&mut world, 128);
    let stranger = StoreClient(client("https://stranger.example/agent.json"));
    assert_eq!(code(world.run(stranger)), Some(Code::RateLimited));
    world.run(StoreClient(client(CLIENT))).unwrap();
    assert!(world.run(jti(&world, "new")).unwrap());
}

#[test]
fn a_full_object_refuses_what_it_could_not_remember_and_still_revokes() {
    let mut world = World::new();
    let relationship = world.relate(&[NOTICE], 1, DAY);
    assert!(world.run(jti(&world, "old")).unwrap());
    fill(&mut world, 256);
    assert!(!world.run(jti(&world, "old")).unwrap());
    assert_eq!(code(world.run(jti(&world, "new"))), Some(Code::RateLimited));
    let counter = Count::new(&world.company, "calls", &["visitor"], 1);
    assert_eq!(code(world.run(counter)), Some(Code::RateLimited));

    world.revoke(&relationship);
    let refusal = code(world.initiate(&relationship, json!({"action": NOTICE})));
    assert_eq!(refusal, Some(Code::RelationshipRevoked));
}
