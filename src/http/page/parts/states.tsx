import type { ComponentChildren } from "preact";
import type { StilltrueError } from "../../../model/errors.js";
import { UNDO } from "../../../text/display/review.js";
import { shortened } from "../../../text/display/values.js";
import { UNREACHABLE } from "../api.js";
import { capitalised } from "../words.js";
import { Action } from "./controls.js";
import { Linked, Text } from "./text.js";

export function Empty({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

interface FailureProps {
  failure: StilltrueError | undefined;
  retry?: (() => void) | undefined;
}

export function Failure({ failure, retry }: FailureProps) {
  if (!failure) return null;
  return (
    <div class="failure" role="alert">
      <p>
        {failure.code === UNREACHABLE ? (
          <>
            <strong>The server does not answer.</strong> What you see may be out of date. If it has stopped,
            run <code>stilltrue ui</code> again.
          </>
        ) : (
          <Linked of={failure.message} />
        )}
      </p>
      {retry && (
        <button type="button" class="button plain" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Loading() {
  return (
    <div class="loading" role="status">
      <span class="unseen">Loading</span>
      <i />
      <i />
      <i />
    </div>
  );
}

export function FirstSteps() {
  return (
    <Empty title="Nothing is remembered yet">
      <p>Connect your coding agents, import their memory files, or write the first fact yourself.</p>
      <ul class="commands">
        <li>stilltrue setup</li>
        <li>stilltrue import CLAUDE.md</li>
        <li>stilltrue remember "We install with pnpm"</li>
      </ul>
    </Empty>
  );
}

interface LastStepProps {
  label: string;
  fact: string;
  busy: boolean;
  undo(): void;
}

export function LastStep({ label, fact, busy, undo }: LastStepProps) {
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
