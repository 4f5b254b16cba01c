// What the bundler makes of files that are not scripts.

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "*.wasm" {
  const compiled: WebAssembly.Module;
  export default compiled;
}

// The Workers types lack it, and an agent that is a Worker imports the verifier.
interface ImportMeta {
  url: string;
}
