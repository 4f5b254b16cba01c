//! What an agent checks before it believes a signed message.
