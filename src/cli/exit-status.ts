/** It did its work, and found something that wants attention. */
export const FINDINGS = 1;

/** It refused, or failed. */
export const FAILED = 2;
