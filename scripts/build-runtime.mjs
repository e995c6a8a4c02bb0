import { copyFileSync, mkdirSync } from "node:fs";

// onnxruntime-web takes 145 MB, most of it for browsers. The package carries the three files that run on Node.
const FILES = ["ort.node.min.mjs", "ort-wasm-simd-threaded.mjs", "ort-wasm-simd-threaded.wasm"];

mkdirSync("dist/onnx", { recursive: true });
for (const file of FILES) copyFileSync(`node_modules/onnxruntime-web/dist/${file}`, `dist/onnx/${file}`);

// jschardet takes 7 MB, with its source maps and its builds for browsers. One file is all of it.
copyFileSync("node_modules/jschardet/build/index.cjs", "dist/util/jschardet.cjs");
copyFileSync("node_modules/jschardet/LICENSE", "dist/util/jschardet.LICENSE.txt");
