// Runs inside each runtime. Arguments and outcomes are JSON, so that one table serves them all.

export async function call(verifier, [name, message, options]) {
  if (options.skipAudience) options.clientId = verifier.skipAudienceCheck;
  try {
    return await verifier[name](message, options);
  } catch (error) {
    return { thrown: error.name, code: error.code, reason: error.reason, message: error.message };
  }
}
