// Finds the wasm in browsers. Bundlers recognise this form of URL and copy the file.

const TIMEOUT_MS = 60_000;

export async function packagedWasm(): Promise<URL> {
  return new URL("./web.wasm", import.meta.url);
}

export async function open(url: URL | string): Promise<Response> {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}
