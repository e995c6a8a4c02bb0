let wanted = false;

/**
 * For a program that owns its process, such as a command: halves the cost of the first `embed`, or better.
 * It is not the default because it changes when V8 optimises any WebAssembly in the process.
 */
export function preferQuickModelStart(): void {
  wanted = true;
}

/** Left until the model loads, as any changed flag also costs Node the code cache of its own modules. */
export async function applyQuickStart(): Promise<void> {
  if (!wanted) return;
  const { setFlagsFromString } = await import("node:v8");
  // With the usual budget V8 spends seconds optimising start-up code that runs once, and exit waits for it.
  setFlagsFromString("--wasm-tiering-budget=200000000");
}
