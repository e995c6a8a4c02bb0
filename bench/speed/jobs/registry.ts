import { measureAgreement } from "./agreement.js";
import { fillForComparison, measureSystem } from "./comparison.js";
import { fillForScale, fillSmallStore, measureScope } from "./scale.js";

export const jobs = {
  fillForComparison,
  measureSystem,
  measureAgreement,
  fillForScale,
  fillSmallStore,
  measureScope,
};
