// The clock of this test process. Moving it moves the mock agent, its libraries and the mock backend.

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const clock = { offsetMs: 0 };

const realNow = Date.now;
Date.now = () => realNow() + clock.offsetMs;

/** Unix seconds. */
export const now = () => Math.floor(Date.now() / 1000);
