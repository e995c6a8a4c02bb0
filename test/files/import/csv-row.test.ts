import { describe, expect, it } from "vitest";
import { recordOfRow } from "../../../src/files/import/table/rows.js";

const at = { place: "notes.csv:2", from: "notes.csv" };
const fact = "We install with pnpm";
const read = (fields: Record<string, unknown>) => recordOfRow({ fact, ...fields }, at);
const plain = { ...at, fact };

describe("a row's fields", () => {
  it.each([
    ["12.0", "12"],
    ["1.2E+01", "12"],
    ["1,20E+01", "12"],
    ["１２", "12"],
    ["012", "012"],
    ["12e3", "12e3"],
    ["1.2E+30", "1.2E+30"],
  ])("read the id %s as %s", (cell, id) => {
    expect(read({ id: cell, superseded_by: cell })).toMatchObject({ ref: id, retired: { replacedBy: id } });
  });

  it("are known by their usual names, in any case or spacing", () => {
    const row = {
      ID: 7,
      " Memory ": ` ${fact} `,
      Topic: "tools",
      KEY: "package-manager",
      Type: "Decision",
      Source: "chat",
      userId: "ana",
      project_id: "shop",
      "Agent-ID": "coder",
      Confidence: "0,85",
      Pinned: "Yes",
      Date: "2026-01-05",
      "Last Updated (UTC)": "2026-02-01 10:00:00",
      "valid until": "Q3 2027",
      "Replaced By": "9.0",
      Team: "web",
    };
    expect(recordOfRow(row, at)).toStrictEqual({
      ...plain,
      ref: "7",
      subject: "tools",
      key: "package-manager",
      kind: "decision",
      source: "chat",
      owner: { user: "ana", project: "shop", agent: "coder" },
      confidence: 0.85,
      pinned: true,
      createdAt: "2026-01-05",
      confirmedAt: new Date("2026-02-01T10:00:00Z"),
      expires: "Q3 2027",
      retired: { replacedBy: "9" },
      metadata: { Team: "web" },
    });
  });

  it("keep as metadata a lesser name for the fact, an unknown kind and a run's id, but no vector", () => {
    const row = {
      notes: "see wiki",
      fact,
      type: "episodic",
      run_id: "r1",
      embedding: [1],
      metadata: '{"a":1}',
    };
    expect(recordOfRow(row, at)).toStrictEqual({
      ...plain,
      metadata: { notes: "see wiki", type: "episodic", run_id: "r1", a: 1 },
    });
  });

  it.each([null, "", "  ", "NULL", "n/a", "#N/A", "NA", "None", "NaN", "\\N", "-"])(
    "are missing if %j",
    (cell) => {
      const names = ["id", "key", "user", "status", "confidence", "expires_at", "superseded_by", "team"];
      expect(read(Object.fromEntries(names.map((name) => [name, cell])))).toStrictEqual(plain);
    },
  );

  it.each([
    [{ fact: "NULL" }, "It has no fact."],
    [{ fact: ["a"] }, "fact contains a list, where text or a number is expected."],
    [{ confidence: "80" }, "confidence must be a number from 0 to 1, or a percentage such as 80%."],
    [{ Pinned: "maybe" }, "Pinned must be true or false, yes or no, or 1 or 0."],
    [{ date: "yesterday" }, "date cannot be read as a date with a year: use a form such as 2026-05-08."],
    [{ date: "03/04/2026" }, "date could have day and month either way round: give --date-order dmy or mdy."],
    [{ date: "1.78E+09" }, expect.stringContaining("date cannot be read as a date with a year")],
    [{ date: "30/02/2026" }, "date names a date that does not exist: use a form such as 2026-05-08."],
    [{ expires: 30 }, expect.stringContaining("expires is a number, but neither a Unix time")],
    [{ status: "wontfix" }, expect.stringContaining("status must be one of live, pending")],
  ])("spoil the row if %j", (fields, error) => {
    expect(read(fields)).toEqual({ place: at.place, error });
  });
});

describe("a row's dates", () => {
  it.each([
    "2026-05-18T14:30:00Z",
    "2026-05-18T16:30:00+02:00",
    "2026-05-18 14:30:00",
    "2026-05-18T14:30",
    "2026/05/18 14:30",
    "18/05/2026 14:30",
    "18.05.2026, 14:30:00",
    "5/18/26 2:30 PM",
    "18-May-26 14:30",
    "Mon, 18 May 2026 14:30:00 GMT",
    "May 18, 26 14:30",
    "Mon May 18 14:30:00 UTC 2026",
    "Mon May 18 2026 16:30:00 GMT+0200 (Central European Summer Time)",
    "May 18, 2026 8:00 PM (GMT+5:30)",
    "May 18, 2026 10:30 AM (GMT-4)",
    "20260518T143000Z",
    "20260518143000",
    1779114600,
    "1779114600.0",
    1779114600000n,
    "1779114600000000",
    "46160.6041666667",
    "46160,6041666667",
    2461179.104166667,
  ])("name one instant as %s", (cell) => {
    const time = new Date("2026-05-18T14:30:00Z");
    expect(read({ created: cell, expires: cell })).toStrictEqual({
      ...plain,
      createdAt: time,
      expires: time,
    });
  });

  it.each(["18/5/2026", "05-18-2026", "18. 5. 2026", "20260518", 46160])("stay a day as %s", (cell) => {
    expect(read({ expires: cell })).toStrictEqual({ ...plain, expires: "2026-05-18" });
  });

  it.each([0, "0000-00-00 00:00:00", "infinity"])("are missing as %s", (cell) => {
    expect(read({ expires: cell })).toStrictEqual(plain);
  });

  it("follow the given order only where they could be either", () => {
    const row = { fact, created: "03/04/2026", updated: "04/13/2026" };
    expect(recordOfRow(row, { ...at, dateOrder: "dmy" })).toMatchObject({
      createdAt: "2026-04-03",
      confirmedAt: "2026-04-13",
    });
    expect(recordOfRow(row, { ...at, dateOrder: "mdy" })).toMatchObject({ createdAt: "2026-03-04" });
  });
});

describe("a row that is not live", () => {
  it.each([
    { status: "Superseded" },
    { status: "forgotten" },
    { status: "rejected" },
    { status: "archived" },
    { status: "deleted" },
    { status: "expired" },
    { status: "expired", expires: "2999-01-01" },
    { status: "expired", expires: "never" },
    { status: "expired", expires: "Dec 31" },
    { status: "live", superseded_by: 0 },
    { deleted: 0, archived: 1 },
    { is_active: false },
    { deleted_at: "2026-01-05" },
  ])("is retired by %j", (fields) => {
    expect(read(fields)).toHaveProperty("retired");
  });

  it("needs only its expiry if that has passed", () => {
    expect(read({ status: "expired", expires: "2020-01-05" })).toStrictEqual({
      ...plain,
      expires: "2020-01-05",
    });
  });

  it("is left out while it waits for approval", () => {
    expect(read({ status: "pending" })).toEqual({
      place: at.place,
      skipped: expect.stringContaining("pending"),
    });
  });

  it("is told from one whose flags say that it lives", () => {
    expect(read({ status: "Active", deleted: 0, is_active: "TRUE", deleted_at: null })).toStrictEqual(plain);
  });
});
