import { words } from "./word-lists.js";

/** They name the old value after "from", and the new one after "to". */
export const MOVED = words(
  `moved switched migrated changed upgraded downgraded updated renamed relocated rescheduled raised lowered
   increased decreased reduced bumped extended shortened ported transitioned converted shifted reverted`,
);

/** The same, but under way, or a change only in some uses. */
export const MOVING = words(
  `moving switching migrating upgrading migration cut dropped rose grew postponed pushed transferred promoted
   inherited rewritten rewrote consolidated rebranded`,
);

/** After "decided to". */
export const DECIDED_MOVE = words("move switch migrate change upgrade");

/** Their object is the new value. */
export const ADOPTED = words("adopted joined became");

export const REPLACED = words("replaced replaces replacing superseded supersedes swapped succeeded");

export const DROPPED = words(
  "dropped removed retired abandoned ditched uninstalled decommissioned discontinued",
);

/** These end something often, but not always. */
export const LEFT = words("left quit sold cancelled canceled deprecated deleted resigned unsubscribed");

/** With the prepositions, they end the name of a value. */
export const LINKS = words("instead-of in-favour-of off and , ; . ( — – - last yesterday today this");
