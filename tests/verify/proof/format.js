// The primitives of VXP Proof, written a second time so that no test leans on the product's.

import { createHash, randomBytes } from "node:crypto";

export const base64url = (bytes) => Buffer.from(bytes).toString("base64url");
export const salt = (bytes = 16) => base64url(randomBytes(bytes));

export const sha256 = (...parts) =>
  createHash("sha256")
    .update(Buffer.concat(parts.map((part) => Buffer.from(part))))
    .digest();

export const canonical = (value) =>
  JSON.stringify(value, (_, member) =>
    member?.constructor === Object
      ? Object.fromEntries(Object.entries(member).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : member,
  );

export const digestOfText = (text) => `sha-256:${base64url(sha256(text))}`;
export const digest = (value) => digestOfText(canonical(value));

export const displayCode = (termsDigest) =>
  String(sha256(termsDigest).readUInt32BE() % 1_000_000).padStart(6, "0");

export const disclosure = (...parts) => base64url(JSON.stringify(parts));
export const hashOf = (encoded) => base64url(sha256(encoded));

// RFC 9162 §2.1, by its recursive definitions.

function halves(leaves) {
  const split = 2 ** Math.floor(Math.log2(leaves.length - 1));
  return [leaves.slice(0, split), leaves.slice(split)];
}

export const rootOf = (leaves) =>
  leaves.length === 1 ? leaves[0] : sha256([1], ...halves(leaves).map(rootOf));

export function inclusionPath(index, leaves) {
  if (leaves.length === 1) return [];
  const [left, right] = halves(leaves);
  return index < left.length
    ? [...inclusionPath(index, left), rootOf(right)]
    : [...inclusionPath(index - left.length, right), rootOf(left)];
}

export function consistencyPath(size, leaves, isWholeOldTree = true) {
  if (size === leaves.length) return isWholeOldTree ? [] : [rootOf(leaves)];
  const [left, right] = halves(leaves);
  return size <= left.length
    ? [...consistencyPath(size, left, isWholeOldTree), rootOf(right)]
    : [...consistencyPath(size - left.length, right, false), rootOf(left)];
}
