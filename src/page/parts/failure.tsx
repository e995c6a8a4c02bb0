import type { StilltrueError } from "../../model/errors.js";
import { UNREACHABLE } from "../api.js";
import { Text } from "./text.js";

interface Props {
  failure: StilltrueError | undefined;
  retry?: (() => void) | undefined;
}

export function Failure({ failure, retry }: Props) {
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
          <Text of={failure.message} />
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
