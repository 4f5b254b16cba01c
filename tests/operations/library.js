// The library's own system, answering the calls of docs/company/operations.md over its loans.

export const DUE = "2027-01-08";

class Loan {
  due = DUE;
  version = 1;
  /** The ids of the operations that changed it. */
  applied = [];
  /** Members to add to its quotes. */
  quote = {};
  /** By call: `(usual, data)` answers in place of `usual()`. */
  faults = {};
}

const CALLS = {
  "operation.quote"(loan, { parameters: { due, ...more } }) {
    if (typeof due !== "string") return { refused: "no_such_day" };
    return {
      summary: `Keep Middlemarch until ${due}`,
      terms: { due, reader: "Dorothea Brooke", ...more },
      precondition: { version: loan.version },
      ...loan.quote,
    };
  },

  "operation.execute"(loan, { operation_id, terms, precondition, not_after }) {
    if (Date.now() > Date.parse(not_after)) return { status: "refused", reason: "too_late" };
    if (precondition.version !== loan.version) {
      return { status: "refused", reason: "precondition_failed" };
    }
    Object.assign(loan, terms, { version: loan.version + 1 });
    loan.applied.push(operation_id);
    return { status: "applied" };
  },

  "operation.read_back": (loan, { operation_id, names }) => ({
    observed: Object.fromEntries(names.map((name) => [name, loan[name]])),
    execution: loan.applied.includes(operation_id) ? "applied" : "not_applied",
  }),

  "capability.read": (loan) => ({ result: { due: loan.due } }),
};

/** Installs the calls on the mock backend, and gives a function that finds or makes a loan. */
export function openLibrary(backend) {
  const loans = new Map();
  for (const [type, call] of Object.entries(CALLS)) {
    backend.on[type] = (data) => {
      const loan = loans.get(data.identifier);
      if (loan?.owner !== data.customer_id) return { found: false };
      const usual = () => call(loan, data);
      const fault = loan.faults[type.split(".")[1]];
      return fault ? fault(usual, data) : usual();
    };
  }

  return (identifier, owner) => {
    if (!loans.has(identifier)) {
      const calls = (name) => backend.received(`operation.${name}`, { identifier });
      /** How often the backend was told to execute, whatever came of it. */
      const executions = () => calls("execute").length;
      loans.set(identifier, Object.assign(new Loan(), { identifier, owner, calls, executions }));
    }
    return loans.get(identifier);
  };
}

export const never = () => new Promise(() => {});
export const unavailable = () => new Response(null, { status: 503 });

/** Holds one of a loan's calls until the result is called. */
export function pause(loan, call) {
  const { promise, resolve } = Promise.withResolvers();
  loan.faults[call] = (usual) => promise.then(usual);
  return resolve;
}
