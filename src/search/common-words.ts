/** Words that say little about a topic. They are indexed, and searched only when a query has no others. */
export const COMMON_WORDS: ReadonlySet<string> = new Set(
  `a about after again all also am an and any are aren as at be because been before being both but by can could
   couldn d did didn do does doesn doing don during each for from had hadn has hasn have haven having he her here
   hers herself him himself his how i if in into is isn it its itself just ll m me might more most must my myself
   no nor not of on or other our ours ourselves please re s shall she should shouldn so some such t than that the
   their theirs them themselves then there these they this those to too us ve very was wasn we were weren what when
   where whether which while who whom whose why will with would wouldn you your yours yourself
   的 了 是 在 和 与 吗 呢 吧 啊 把 被 我 你 他 她 它 们 这 那 哪 个 有 也 都 就 用 谁 何 什么 怎么 我们
   ที่ และ ของ ใน คือ เป็น ได้ มี ว่า ไหม อะไร ครับ ค่ะ`.split(/\s+/),
);

/** Half of all facts and questions have this verb. It tells two statements apart, and no two topics. */
export function isCommonInQueries(word: string): boolean {
  return COMMON_WORDS.has(word) || /^us(?:e[ds]?|ing)$/.test(word);
}
