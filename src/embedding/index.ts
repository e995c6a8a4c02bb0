export type { Embedder } from "./embedder.js";
export { type OpenAiEmbedderOptions, openAiEmbedder } from "./endpoint.js";
export { type LocalModelOptions, localModel } from "./local-model.js";
export { preferQuickModelStart } from "./quick-start.js";
