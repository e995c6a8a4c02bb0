import { UNDO } from "../../wording/choices.js";
import { shortened } from "../../wording/text.js";
import { capitalised } from "../words.js";
import { Action } from "./action.js";
import { Text } from "./text.js";

interface Props {
  label: string;
  fact: string;
  busy: boolean;
  undo(): void;
}

export function LastStep({ label, fact, busy, undo }: Props) {
  return (
    <div class="last-step">
      <p>
        <strong>{capitalised(label)}</strong>
        <bdi>
          <Text of={shortened(fact, 200)} />
        </bdi>
      </p>
      <Action choice={UNDO} look="quiet" waits={busy} act={undo} />
    </div>
  );
}
