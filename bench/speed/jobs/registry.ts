import { measureAgreement } from "./agreement.js";
import { fillForComparison, measureSystem } from "./comparison.js";
import { writeImportSources } from "./import-sources.js";
import { fillForScale, fillSmallStore, measureScope } from "./scale.js";
import { measureUpkeep, writeMeanwhile } from "./upkeep.js";

export const jobs = {
  fillForComparison,
  measureSystem,
  measureAgreement,
  fillForScale,
  fillSmallStore,
  measureScope,
  measureUpkeep,
  writeMeanwhile,
  writeImportSources,
};
