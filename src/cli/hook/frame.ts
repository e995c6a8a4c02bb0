/** Whole lines between two tags, within a number of characters. */
export class Frame {
  readonly #lines: string[] = [];
  #room: number;

  constructor(
    private readonly tag: string,
    private readonly lead: string,
    size: number,
  ) {
    this.#room = size - this.#around([]).length;
  }

  #around(lines: string[]): string {
    return [`<${this.tag}>`, this.lead, ...lines, `</${this.tag}>`].join("\n");
  }

  /** Tells whether there was room. */
  add(line: string): boolean {
    if (line.length >= this.#room) return false;
    this.#lines.push(line);
    this.#room -= line.length + 1;
    return true;
  }

  /** Undefined if it holds nothing. A short remark may go beyond the size. */
  close(remark?: string): string | undefined {
    const lines = remark ? [...this.#lines, remark] : this.#lines;
    return lines.length > 0 ? this.#around(lines) : undefined;
  }
}
