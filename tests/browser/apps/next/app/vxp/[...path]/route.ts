import { createCompanyClient, createElementsHandler } from "vxp-relationship/company";

const { ISSUER = "", API_KEY = "", CUSTOMER } = process.env;

const handler = createElementsHandler({
  client: createCompanyClient({ issuer: ISSUER, apiKey: API_KEY }),
  getCustomer: () => CUSTOMER,
});

export { handler as GET, handler as POST };
