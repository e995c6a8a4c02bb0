export type { Ttl } from "./expiry.js";
export type { StilltrueItem } from "./item.js";
export { StilltrueStore, type StilltrueStoreOptions } from "./store.js";
