import type { ComponentChildren } from "preact";
import { Text } from "./text.js";

/** Those without a value are left out. A string is taken for stored text. */
export function Fields({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="fields">
      {Object.entries(of).map(
        ([name, value]) =>
          Boolean(value) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <bdi>{typeof value === "string" ? <Text of={value} /> : value}</bdi>
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}
