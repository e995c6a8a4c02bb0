// Plain JavaScript, so that mem0's start does not pay for a TypeScript loader.
process.env.MEM0_TELEMETRY = "false";
const { Memory } = await import("mem0ai/oss");

const unused = () => Promise.reject(new Error("Starting calls no model."));

new Memory({
  ...JSON.parse(process.argv[2]),
  embedder: { provider: "langchain", config: { model: { embedQuery: unused, embedDocuments: unused } } },
  llm: { provider: "langchain", config: { model: { invoke: unused } } },
});
