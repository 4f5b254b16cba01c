// The package's server half, as a company mounts it.

import { createCompanyClient, createElementsHandler } from "vxp-relationship/company";

export const elementsHandler = (edge, getCustomer, options) =>
  createElementsHandler({
    client: createCompanyClient({ issuer: edge.issuer, apiKey: edge.secrets.VXP_API_KEYS }),
    getCustomer,
    ...options,
  });
