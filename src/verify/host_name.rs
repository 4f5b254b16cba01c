//! Which hosts a stranger may send a fetch to. The edge's URL guard and the verifier share this rule.

/// Names that never resolve publicly (RFC 6761, RFC 6762, RFC 7686, RFC 8375), or by custom.
const PRIVATE_SUFFIXES: [&str; 11] = [
    "localhost",
    "local",
    "localdomain",
    "internal",
    "intranet",
    "lan",
    "home",
    "corp",
    "arpa",
    "onion",
    "invalid",
];

/// Whether the host is a public name: not an IP address in any notation, a bare machine name, or a name
/// in a private network.
pub fn is_public_name(host: &str) -> bool {
    host.trim_end_matches('.').rsplit_once('.').is_some_and(|(_, suffix)| {
        suffix.starts_with(|c: char| c.is_ascii_alphabetic())
            && !PRIVATE_SUFFIXES.iter().any(|private| suffix.eq_ignore_ascii_case(private))
    })
}
