/**
 * The body's chunks, or `undefined` as soon as it passes `maxBytes`. They are counted as they come:
 * `Content-Length` may be absent, or that of a compressed body.
 */
export async function boundedChunks(
  message: Request | Response,
  maxBytes: number,
): Promise<Uint8Array<ArrayBuffer>[] | undefined> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  const reader = message.body?.getReader();
  let bytes = 0;
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    bytes += read.value.length;
    if (bytes > maxBytes) return reader?.cancel().then(() => undefined);
    chunks.push(read.value);
  }
  return chunks;
}

export async function boundedText(
  message: Request | Response,
  maxBytes: number,
): Promise<string | undefined> {
  const chunks = await boundedChunks(message, maxBytes);
  return chunks && new Blob(chunks).text();
}
