import * as z from "zod";

/** It is repeated in each of its facts, so its length is bounded. */
export const entityName = z.string().trim().min(1).max(1000);

const LONGEST_SUBJECT = 200;
const SPACED_LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]`;
const WORD_EDGE = new RegExp(`(${SPACED_LETTER}+)`, "u");

/** With a space around each word, so that "Al" is not found in "also", while a name is found in unspaced script. */
const spaced = (text: string) =>
  ` ${text.toLowerCase().replaceAll("_", " ").split(WORD_EDGE).join(" ")} `.replace(/\s+/g, " ");

/** A graph says "Lives in Lagos" beside its entity, but a fact is served alone. */
export function about(name: string, statement: string): string {
  const wanted = WORD_EDGE.test(name) ? spaced(name) : name;
  return spaced(statement).includes(wanted) ? statement : `${name}: ${statement.trim()}`;
}

/** `works_at`, `WORKS_AT` and `worksAt` all give "works at". */
export function sentenceOf(subject: string, relation: string, object: string): string {
  const words = /\s/.test(relation)
    ? relation
    : relation
        .replace(/(?<=\p{Ll})(?=\p{Lu})|_/gu, " ")
        .trim()
        .toLowerCase();
  return `${subject} ${words} ${object}`;
}

/** A name that is too long for a subject must not cost the fact. */
export function subjectOf(name: string | undefined): string | undefined {
  return name?.slice(0, LONGEST_SUBJECT).trim();
}
