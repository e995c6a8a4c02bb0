import { Empty } from "./empty.js";

export function FirstSteps() {
  return (
    <Empty title="Nothing is remembered yet">
      <p>Connect your agents, bring in what they know already, or write the first fact yourself.</p>
      <ul class="commands">
        <li>stilltrue setup</li>
        <li>stilltrue import CLAUDE.md</li>
        <li>stilltrue remember "We install with pnpm"</li>
      </ul>
    </Empty>
  );
}
