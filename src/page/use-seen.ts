import { useLayoutEffect, useState } from "preact/hooks";

/** Longer than a double click or a bouncing finger, and shorter than reading anything. */
const GLANCE = 400;

/** Whether what `key` stands for has been on the screen for a moment. A hidden tab paints no frame. */
export function useSeen(key: string): boolean {
  const [seen, setSeen] = useState<string>();
  useLayoutEffect(() => {
    let timer: number | undefined;
    const frame = requestAnimationFrame(() => {
      timer = window.setTimeout(() => setSeen(key), GLANCE);
    });
    return () => {
      cancelAnimationFrame(frame);
      clearTimeout(timer);
      setSeen(undefined);
    };
  }, [key]);
  return seen === key;
}
