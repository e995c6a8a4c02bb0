import { stems, words } from "./word-lists.js";

export const PREPOSITIONS = words(
  `in on at to from by with for into onto via through under over after before during per as about across within
   without between inside behind until every each when if while`,
);

/** They open a phrase that says in which case a claim holds. */
export const CASE_OPENERS = words("for during when if while per until");

export const CLAUSE_OPENERS = words("that which who whose where when if while and or ,");

/** As a frame spells them. */
export const AUXILIARIES = words(
  "be was were have had did will would can could may might must should shall = :",
);

/** Verbs that are common in notes. Others are told by their ending. */
export const VERBS = stems(
  `use run live work prefer like love need require support deploy go ship send store keep listen expire start end
   open close take hold own lead manage handle report speak play drink eat drive write read call depend point meet
   happen cost allow accept return include contain serve host install build target follow pay want belong get
   retry rotate last indent format publish release merge commit log track teach study wake sit stay reside
   maintain review`,
);

export const PAST_FORMS = words(
  `was were had did went took made got gave came saw met found felt told said wrote drank ate drove flew ran bought
   sold left won lost began became built sent spent paid kept held led spoke taught thought brought chose gone
   taken seen done`,
);

/** What is said with one of these has not happened. */
export const PROSPECTS = words(
  `will would could may might maybe perhaps if whether unless plan plans planned planning considering considered
   consider proposed proposes propose suggested suggests want wants wanted hope hopes hoping intend intends tried
   trying almost nearly thinking discussed evaluating tomorrow soon`,
);

/** One subject can stand in these relations to many things at once. */
export const MANY_VALUED = stems(
  `have like love enjoy hate dislike avoid support include contain accept allow offer provide expose export import
   need require depend call know speak play own visit attend read watch learn study collect eat drink want can
   could may allergic interested available compatible familiar member friend fan good responsible handle cover
   value believe feel find appreciate share encourage think help see express emphasize inspire motivate proud
   excited grateful thankful passionate supportive afraid involved integrate connect talk check validate emit
   return block ignore skip list mention test maintain review contribute subscribe follow sell seek look
   volunteer show display`,
);

/** Events that happen to a thing once. */
export const ONCE_ONLY = stems(
  "born died founded created invented written developed designed made married educated",
);

/** Properties whose value is one number. */
export const SETTINGS = stems(
  `timeout limit port size version ttl threshold interval quota maximum minimum max min length count cap capacity
   retention concurrency duration lifetime delay width height depth budget`,
);

/** Other words that show a subject to have one value. */
export const ATTRIBUTES = stems(
  `default primary main current favourite favorite preferred official only name level mode format branch region
   zone timezone address owner lead manager language editor theme colour color title role job status strategy
   policy provider licence license method engine framework database backend shell channel style algorithm`,
);

/** A number after one of these says which, and not how many. */
export const LABELS = stems(
  `ticket issue pr bug task story step phase stage rule item note fact chapter section page row case incident
   order invoice sprint shard replica worker team customer user tier option question migration`,
);

/** Facts that name different ones hold side by side. */
export const CIRCUMSTANCES = stems(
  `staging production prod development dev preview sandbox qa local locally weekday weekend morning evening night
   summer winter spring autumn ios android mobile desktop frontend backend q1 q2 q3 q4`,
);

/** So do facts about the two ends of one thing. */
export const ENDS = words(
  "opens closes starts begins ends finishes least most minimum maximum min max earliest latest",
);

/** They say only that something is in use here, so either of two facts may leave them out. */
export const GENERIC = stems(
  `use run team project repo repository codebase code built written done set happen go held kept stored hosted
   turned tool everyone everything all always take place recently yesterday today last week month finally back
   just new`,
);
