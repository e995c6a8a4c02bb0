// Trains the model of src/text/speech/sorts.ts on training/sentences/*.txt.
// Those are about 10,000 sentences that a language model wrote and labelled. Run: npx tsx training/sentences.ts

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { localModel } from "../src/index.js";
import { chancesFrom, type Feature, featuresOf, SORTS, STEP, WEIGHTS } from "../src/text/speech/sorts.js";

const EPOCHS = 16;
const RATE = 0.3;
const DECAY = 1e-4;
/** No label is taken as sure, so that the chances are not either. */
const DOUBT = 0.02;
/** One line in this many is left out of a first run, to report on. */
const ASIDE = 12;
const JOINED = 600;

interface Example {
  sort: number;
  features: Feature[];
}

/** Seeded, so that the same data gives the same weights. */
let seed = 1;
function random(): number {
  seed = (Math.imul(seed, 1_103_515_245) + 12_345) >>> 0;
  return seed / 2 ** 32;
}

function train(examples: readonly Example[]): Float32Array {
  const weights = new Float32Array(WEIGHTS);
  const steps = EPOCHS * examples.length;
  for (let step = 0; step < steps; step++) {
    const { sort, features: all } = examples[Math.floor(random() * examples.length)] as Example;
    // With some left out each time, no single word comes to decide.
    const features = all.filter((_, at) => at === 0 || random() > 0.15);
    const rate = RATE * (1 - step / steps);
    for (const [other, chance] of chancesFrom(weights, features).entries()) {
      for (const [row, value] of features) {
        const at = row * SORTS.length + other;
        weights[at] =
          (weights[at] ?? 0) * (1 - rate * DECAY) -
          rate * value * (chance - (other === sort ? 1 - DOUBT : DOUBT / (SORTS.length - 1)));
      }
    }
  }
  return weights;
}

const folder = new URL("sentences/", import.meta.url);
const written = readdirSync(folder)
  .sort()
  .flatMap((file) => readFileSync(new URL(file, folder), "utf8").split("\n").filter(Boolean));
const textOf = (line: string) => line.slice(line.indexOf(" ") + 1);
const isAside = (at: number) => at < written.length && at % ASIDE === 0;

/** People run a fact and a wish into one sentence, which is then worth what the fact is. */
function joined(): string {
  const [fact = "", wish = ""] = [/^(?:episode|standing|vital) (?:I|My|We)\b/, /^wish I\b/].map((opening) => {
    const some = written.filter((line, at) => !isAside(at) && opening.test(line));
    return some[Math.floor(random() * some.length)];
  });
  const [first = "", second = ""] =
    random() < 0.6 ? [textOf(fact), textOf(wish)] : [textOf(wish), textOf(fact)];
  const joint = [", and", " and", ", so", " -"][Math.floor(random() * 4)];
  return `${fact.split(" ")[0]} ${first.replace(/\.$/, "")}${joint} ${second}`;
}

const lines = [...written, ...Array.from({ length: JOINED }, joined)];
const texts = lines.map(textOf);
const vectors = await localModel().embed(texts);

const sets = [false, true].map((hasVector) => {
  const examples = lines.map((line, at) => {
    const sort = SORTS.findIndex((name) => line.startsWith(`${name} `));
    if (sort < 0) throw new Error(`This line has no known label: ${line}`);
    return { sort, features: featuresOf(texts[at] ?? "", hasVector ? vectors[at] : undefined) };
  });
  const weights = train(examples.filter((_, at) => !isAside(at)));
  const aside = examples.filter((_, at) => isAside(at));
  const isRight = ({ sort, features }: Example) =>
    chancesFrom(weights, features).every((chance, _, all) => chance <= (all[sort] ?? 0));
  console.log(
    `${hasVector ? "With vectors" : "By words"}: ${aside.filter(isRight).length} of ${aside.length} right`,
  );
  return train(examples);
});
const steps = Int16Array.from(
  sets.flatMap((weights) => [...weights]),
  (weight) => Math.round(weight / STEP),
);
writeFileSync(new URL("../weights/sentences.bin", import.meta.url), steps);
