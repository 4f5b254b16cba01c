// What every command of `vxp` looks like, and how it ends.

export const Exit = {
  done: 0,
  /** The command ran, and the answer is no: a fault was found, or the edge refused. */
  refused: 1,
  /** There is no answer: a wrong argument, an unreadable file, a server out of reach. */
  unable: 2,
} as const;

export type ExitCode = (typeof Exit)[keyof typeof Exit];

export interface Command {
  /** The command's line in `vxp --help`. */
  summary: string;
  /** What `vxp NAME --help` prints. */
  help: string;
  /** Reads `args` with `parseArgs`. Whatever it throws is printed, and ends in `Exit.unable`. */
  run(args: string[]): Promise<ExitCode>;
}

/** The arguments are wrong, so the message ends by pointing to the command's help. */
export class UsageError extends Error {}

export function portOf(typed: string): number {
  if (/^[1-9]\d*$/.test(typed) && Number(typed) <= 65_535) return Number(typed);
  throw new UsageError(`--port takes a number from 1 to 65535, not "${typed}"`);
}
