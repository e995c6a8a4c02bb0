import { distance, localTime } from "../../wording/times.js";
import { day } from "../words.js";

export function When({ at, brief = false }: { at: string; brief?: boolean }) {
  return (
    <time dateTime={at} title={localTime(at)}>
      {brief ? distance(at) : `${day(at)}, ${distance(at)}`}
    </time>
  );
}
