import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import type * as Onnx from "onnxruntime-common";
import { attempt } from "../../util/errors.js";
import type { Start } from "./messages.js";

export interface Input {
  values: Float32Array | BigInt64Array;
  shape: number[];
}

/** Gives one named output of a model. */
export type Session = (inputs: Record<string, Input>, output: string) => Promise<Float32Array>;

/** Makes a session of an ONNX file, which may have offsets into another for its weights. It uses both buffers up. */
export type Runtime = (graph: Uint8Array, weights?: Uint8Array) => Promise<Session>;

const require = createRequire(import.meta.url);

/** One of the package's own files, by its name under `imports` in package.json. */
export const readOwnFile = (name: string) => readFile(require.resolve(name));

/** Frees them now. An idle thread might collect no garbage for hours. */
export function release(...contents: unknown[]): void {
  const buffers = contents.flatMap((one) =>
    one instanceof Uint8Array && one.length > Buffer.poolSize ? [one.buffer as ArrayBuffer] : [],
  );
  const { port1, port2 } = new MessageChannel();
  port2.close();
  port1.postMessage(undefined, buffers);
  port1.close();
}

/** The build copies the one WebAssembly runtime that we need, of the several in onnxruntime-web. */
async function webAssemblyRuntime(isQuickStart: boolean): Promise<typeof Onnx> {
  const onnx: typeof Onnx = await import(pathToFileURL(require.resolve("#onnx-runtime")).href);
  // Each further thread is a worker that a short-lived process would have to start.
  onnx.env.wasm.numThreads = 1;
  onnx.env.wasm.wasmBinary = await readOwnFile("#onnx-wasm");
  // With the usual budget V8 spends seconds and 200 MB on optimising code that hardly runs.
  setFlagsFromString("--wasm-tiering-budget=2000000000");
  if (isQuickStart) setFlagsFromString("--wasm-lazy-validation");
  return onnx;
}

/**
 * The native runtime, if there is one and it loads on this system. It is about four times as fast, but takes 300 MB of disk,
 * so users install it themselves. The two can share a store: their vectors differ only by rounding.
 */
export async function loadRuntime({ nativePath, isQuickStart }: Start): Promise<Runtime> {
  const native: typeof Onnx | undefined = nativePath ? attempt(() => require(nativePath)) : undefined;
  const { InferenceSession, Tensor, env } = native ?? (await webAssemblyRuntime(isQuickStart));
  return async (graph, weights) => {
    const session = await InferenceSession.create(graph, {
      // The native runtime fuses steps whatever it is told, and unfused ones would round differently.
      graphOptimizationLevel: "all",
      intraOpNumThreads: 1,
      logSeverityLevel: 4,
      ...(weights && { externalData: [{ path: "weights", data: weights }] }),
    });
    if (!native) release(graph, weights, env.wasm.wasmBinary);
    return async (inputs, output) => {
      const feeds = Object.entries(inputs).map(([name, { values, shape }]) => [
        name,
        new Tensor(values, shape),
      ]);
      return (await session.run(Object.fromEntries(feeds)))[output]?.data as Float32Array;
    };
  };
}
