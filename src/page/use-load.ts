import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { StilltrueError } from "../model/errors.js";
import { asFailure } from "./api.js";

export interface Loaded<Data> {
  /** The last answer, which stays while the next is on its way. */
  data?: Data | undefined;
  failure?: StilltrueError | undefined;
  /** The data answers an earlier key. */
  isBehind: boolean;
  reload(): Promise<void>;
}

/** Agents write while the person looks elsewhere, so a view is brought up to date on their return. */
export function useReturn(action: () => void): void {
  const latest = useRef(action);
  latest.current = action;
  useLayoutEffect(() => {
    const listen = () => latest.current();
    addEventListener("focus", listen);
    return () => removeEventListener("focus", listen);
  }, []);
}

/** Loads anew whenever `key` changes. An answer that a later request has overtaken is dropped. */
export function useLoad<Data>(key: string, load: () => Promise<Data>): Loaded<Data> {
  const [state, setState] = useState<{ key?: string; data?: Data | undefined; failure?: StilltrueError }>({});
  const requests = useRef(0);

  async function reload(): Promise<void> {
    const request = ++requests.current;
    try {
      const data = await load();
      if (request === requests.current) setState({ key, data });
    } catch (error) {
      const failure = asFailure(error);
      const mayKeep = (old: typeof state) => old.key === key && failure.code !== "not-found";
      if (request === requests.current)
        setState((old) => ({ key, failure, data: mayKeep(old) ? old.data : undefined }));
    }
  }

  useLayoutEffect(() => void reload(), [key]);
  useReturn(reload);
  const isBehind = state.key !== key;
  return { data: state.data, failure: isBehind ? undefined : state.failure, isBehind, reload };
}
