import { indexTerms } from "./terms.js";

/** Words of any request to an assistant, whatever it is about. */
const WORDS = `able above actually add ahead already always another answer anything app around ask away back bad begin
  below best better between big bit bug call case change check clean clear code come continue correct create current day
  different done down each easy else end enough error even ever every everything example explain fail feature few file
  find fine finish first fix follow full function get give go good great happen hello help here hey hi high idea implement
  instead issue keep kind know last later least leave less let like line list little long look lot low main make many
  maybe mean method move much name need never new next nice nothing now number off ok okay old once one only open out over
  part place point prefer problem proceed project put question quick read ready real really remember remove repo rest right
  run same say see seem send set short show simple since small something start step still stop sure take talk tell thank
  thing think three through time today try turn two under until up update user value want way week well without word work
  write wrong yeah yes yet`;

/** The commonest words of German, French, Spanish, Portuguese, Italian, Dutch and Russian. Search knows only English ones. */
const GRAMMAR = `der die das den dem des ein eine einen und oder ist sind nicht mit von zu im auf für wir ich wie bitte
  le la les un une du de et ou est sont pas avec pour dans sur que qui nous je ce au
  el los las una del es en con por para se lo al como um uma da em não com il di che non della è
  het een van niet met voor op
  и в не на что как мы это для по из`;

let grammar: ReadonlySet<string> | undefined;
let everyday: ReadonlySet<string> | undefined;

/** Takes a search term. A small number or a lone letter says as little as these words. */
export function isEveryday(term: string): boolean {
  everyday ??= new Set(indexTerms(WORDS));
  return everyday.has(term) || /^(?:\d{1,2}|\p{L})$/u.test(term);
}

export function isGrammar(term: string): boolean {
  grammar ??= new Set(indexTerms(GRAMMAR));
  return grammar.has(term);
}
