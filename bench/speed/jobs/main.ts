import type { JobName } from "../processes.js";
import { jobs } from "./registry.js";

const [name, input = ""] = process.argv.slice(2);
const result = await jobs[name as JobName](JSON.parse(input));
process.send?.({ result }, () => process.exit());
