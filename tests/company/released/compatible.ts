// A program that was written against the released `/company` entry still compiles: what it reads fits
// the released types, and what it writes fits today's. scripts/check-released.ts checks this file.

import type * as Released from "released/company";
import type * as Today from "vxp-relationship/company";

type Fits<Given extends Wanted, Wanted> = Given;
type Methods<Class> = { [Name in keyof Class]: Class[Name] };

export type Read = [
  Fits<Today.ConsentEvidence, Released.ConsentEvidence>,
  Fits<Today.Contact, Released.Contact>,
  Fits<Today.EventInfo, Released.EventInfo>,
  Fits<Today.Execution, Released.Execution>,
  Fits<Today.Health, Released.Health>,
  Fits<Today.JsonObject, Released.JsonObject>,
  Fits<Today.Operation, Released.Operation>,
  Fits<Today.OperationState, Released.OperationState>,
  Fits<Today.OutboxRecord, Released.OutboxRecord>,
  Fits<Today.Page<"items", string>, Released.Page<"items", string>>,
  Fits<Today.ProofPackage, Released.ProofPackage>,
  Fits<Today.QuoteRequest, Released.QuoteRequest>,
  Fits<Today.Relationship, Released.Relationship>,
  Fits<Today.Resource, Released.Resource>,
  Fits<Today.Terms, Released.Terms>,
  Fits<Today.UndeliveredEvent, Released.UndeliveredEvent>,
  Fits<Today.CompanyApiError, Released.CompanyApiError>,
  // An export may gain types of record.
  Fits<Extract<Today.Exported, { type: Released.Exported["type"] }>, Released.Exported>,
  Fits<Methods<Today.CompanyClient>, Omit<Methods<Released.CompanyClient>, "exportCustomer">>,
];

export type Written = [
  Fits<Released.BackendOptions, Today.BackendOptions>,
  Fits<Released.Calls, Today.Calls>,
  Fits<keyof Released.Calls, keyof Today.Calls>,
  Fits<Released.ClientOptions, Today.ClientOptions>,
  Fits<Omit<Released.ElementsOptions, "client">, Omit<Today.ElementsOptions, "client">>,
  Fits<Released.Events, Today.Events>,
  Fits<keyof Released.Events, keyof Today.Events>,
  Fits<Released.Json, Today.Json>,
  Fits<Released.NewDecision, Today.NewDecision>,
  Fits<Released.NewRequest, Today.NewRequest>,
  Fits<Released.PageOptions, Today.PageOptions>,
  Fits<Released.Quote, Today.Quote>,
  Fits<Released.SendOptions, Today.SendOptions>,
  Fits<Released.SignedInCustomer, Today.SignedInCustomer>,
  Fits<Released.Target, Today.Target>,
];
