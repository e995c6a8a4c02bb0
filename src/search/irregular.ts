/** English forms that the stemmer does not join to their verb or noun. Those that are also other words are left out. */
const FORMS = `become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
  child children, choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, feel felt, find found,
  fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone goes,
  grow grew grown, hear heard, hide hid hidden, hold held, index indices, keep kept, know knew known, lose lost, make made,
  man men, mean meant, meet met, pay paid, person people, ride rode ridden, run ran, say said, see saw seen, sell sold,
  send sent, show shown, sing sang sung, sleep slept, speak spoke spoken, spend spent, swim swam, take took taken,
  teach taught, tell told, think thought, throw threw thrown, understand understood, wear wore worn, win won, woman women,
  write wrote written`;

export const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  FORMS.split(/,\s+/).flatMap((group) => {
    const [base = "", ...forms] = group.split(" ");
    return forms.map((form) => [form, base] as const);
  }),
);
