// The test checks the types itself, with the project's own compiler.
export default { typescript: { ignoreBuildErrors: true }, experimental: { cpus: 1 } };
