import type { HealthResult } from "../../operations/health.js";
import { MemoryRow } from "../parts/memory-row.js";
import { figure } from "../words.js";

interface Props {
  title: string;
  list: HealthResult["written"];
  ifEmpty: string;
}

export function ShortList({ title, list: { items, total }, ifEmpty }: Props) {
  return (
    <section class="panel">
      <h2>
        {title} {total > 0 && <span class="count">{figure(total)}</span>}
      </h2>
      {total === 0 ? (
        <p class="aside">{ifEmpty}</p>
      ) : (
        <ul class="rows">
          {items.map((memory) => (
            <MemoryRow key={memory.id} memory={memory} />
          ))}
        </ul>
      )}
      {total > items.length && <p class="aside">And {figure(total - items.length)} more.</p>}
    </section>
  );
}
