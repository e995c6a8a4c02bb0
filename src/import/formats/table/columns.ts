/** The names that each field goes by, the most certain first, as `plainName` spells them. */
const NAMES = {
  fact: "fact memory text content statement note facts memories notes body value",
  id: "id memoryid factid uuid",
  subject: "subject topic title category",
  key: "key",
  kind: "kind type",
  status: "status",
  source: "source provenance",
  user: "user userid username",
  project: "project projectid",
  agent: "agent agentid",
  confidence: "confidence",
  pinned: "pinned ispinned",
  createdAt:
    "createdat created createdon createddate createdtime datecreated addedat added addedon dateadded " +
    "recordedat insertedat date timestamp datetime",
  confirmedAt:
    "confirmedat confirmed confirmedon lastconfirmed lastconfirmedat verifiedat lastverified updatedat updated " +
    "updatedon lastupdated dateupdated modifiedat modified lastmodified datemodified",
  expires:
    "expiresat expires expireson expireat expiry expirydate expiration expirationdate validuntil validto until",
  supersededBy: "supersededby supersededbyid replacedby replacedbyid",
  metadata: "metadata",
};

/** A table may have several of these, and any one of them ends a row's life. */
const ENDINGS = {
  retiredAt: "supersededat replacedat deletedat archivedat forgottenat retiredat invalidat",
  isRetired: "superseded deleted archived forgotten retired issuperseded isdeleted isarchived",
  isLive: "active isactive islive iscurrent",
};

/** Another model's vectors mean nothing here. */
const VECTORS = ["embedding", "embeddings", "vector"];

export type Field = keyof typeof NAMES;
export type Ending = keyof typeof ENDINGS;

export interface Column {
  name: string;
  index: number;
}

export interface Layout {
  fields: Partial<Record<Field, Column>>;
  endings: (Column & { ending: Ending })[];
  /** From left to right. */
  others: Column[];
}

function meaningsOf<Meaning extends string>(names: Record<Meaning, string>) {
  const entries = Object.entries<string>(names).flatMap(([meaning, list]) =>
    list.split(" ").map((name, rank) => [name, { meaning: meaning as Meaning, rank }] as const),
  );
  return new Map(entries);
}

const FIELD_BY_NAME = meaningsOf(NAMES);
const ENDING_BY_NAME = meaningsOf(ENDINGS);

/** `Created At`, `created_at`, `createdAt` and `Created at (UTC)` are one name. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/\(utc\)|[^\p{L}\p{N}]/gu, "");
}

export function fieldOf(name: string): Field | undefined {
  return FIELD_BY_NAME.get(plainName(name))?.meaning;
}

/** Of two columns that could be one field, the more certain is taken, and the other is kept as metadata. */
export function layoutOf(names: readonly string[]): Layout {
  const layout: Layout = { fields: {}, endings: [], others: [] };
  const ranks: Partial<Record<Field, number>> = {};
  names.forEach((name, index) => {
    const plain = plainName(name);
    const field = FIELD_BY_NAME.get(plain);
    const ending = ENDING_BY_NAME.get(plain)?.meaning;
    if (ending) layout.endings.push({ name, index, ending });
    else if (field && field.rank < (ranks[field.meaning] ?? Number.POSITIVE_INFINITY)) {
      const lesser = layout.fields[field.meaning];
      if (lesser) layout.others.push(lesser);
      layout.fields[field.meaning] = { name, index };
      ranks[field.meaning] = field.rank;
    } else if (!VECTORS.includes(plain)) layout.others.push({ name, index });
  });
  layout.others.sort((a, b) => a.index - b.index);
  return layout;
}
