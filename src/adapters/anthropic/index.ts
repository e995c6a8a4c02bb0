export { memoryToolHandlers } from "./handlers.js";
