//! Proofs about a Merkle tree (RFC 9162 §2.1).

use sha2::{Digest as _, Sha256};

pub type Hash = Vec<u8>;

pub struct Tree {
    pub size: u64,
    pub root: Hash,
}

fn hash(parts: &[&[u8]]) -> Hash {
    Sha256::digest(parts.concat()).to_vec()
}

fn node(left: &[u8], right: &[u8]) -> Hash {
    hash(&[&[1], left, right])
}

/// The salt keeps the log from revealing the statement.
pub fn leaf(salt: &[u8], jws: &str, tag: &[u8]) -> Hash {
    hash(&[&[0], &hash(&[salt, jws.as_bytes()]), tag])
}

/// Hashes from node `index` of a level whose last node is `last`, up to the root. Gives the root
/// without the siblings on the right, then the whole root. `None` if the path is too long or too short.
fn climb(mut index: u64, mut last: u64, start: &Hash, path: &[Hash]) -> Option<(Hash, Hash)> {
    let (mut left_only, mut whole) = (start.clone(), start.clone());
    for sibling in path {
        if last == 0 {
            return None;
        }
        if index & 1 == 1 || index == last {
            left_only = node(sibling, &left_only);
            whole = node(sibling, &whole);
            // A last node with no sibling rises until it is a right child.
            let levels = index.trailing_zeros();
            (index, last) = (index >> levels, last >> levels);
        } else {
            whole = node(&whole, sibling);
        }
        (index, last) = (index >> 1, last >> 1);
    }
    (last == 0).then_some((left_only, whole))
}

impl Tree {
    /// Verifies an inclusion proof (RFC 9162 §2.1.3.2).
    pub fn includes(&self, index: u64, leaf: &Hash, path: &[Hash]) -> bool {
        index < self.size
            && climb(index, self.size - 1, leaf, path).is_some_and(|(_, root)| root == self.root)
    }

    /// Verifies a consistency proof (RFC 9162 §2.1.4.2).
    pub fn extends(&self, old: &Tree, path: &[Hash]) -> bool {
        if old.size == 0 || old.size >= self.size {
            return false;
        }
        let start =
            if old.size.is_power_of_two() { Some((&old.root, path)) } else { path.split_first() };
        let levels = old.size.trailing_zeros();
        let (index, last) = ((old.size - 1) >> levels, (self.size - 1) >> levels);
        start
            .and_then(|(start, path)| climb(index, last, start, path))
            .is_some_and(|(old_root, root)| old_root == old.root && root == self.root)
    }
}
