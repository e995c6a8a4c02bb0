import { readFileSync } from "node:fs";
import * as z from "zod";

const question = z.object({ question: z.string(), answers: z.array(z.string()) });
const set = z.object({ name: z.string(), facts: z.array(z.string()), questions: z.array(question) });

export type FactSet = z.output<typeof set>;
export type FactQuestion = z.output<typeof question>;

export const readFactSets = (path: string) => z.array(set).parse(JSON.parse(readFileSync(path, "utf8")));

export function holdsAnswer(fact: string, answers: string[]): boolean {
  return answers.some((answer) => fact.toLowerCase().includes(answer.toLowerCase()));
}
