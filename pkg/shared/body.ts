/** The body as text, or `undefined` as soon as it passes `maxBytes`. */
export async function boundedText(
  message: Request | Response,
  maxBytes: number,
): Promise<string | undefined> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  const reader = message.body?.getReader();
  let bytes = 0;
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    bytes += read.value.length;
    if (bytes > maxBytes) return reader?.cancel().then(() => undefined);
    chunks.push(read.value);
  }
  return new Blob(chunks).text();
}
