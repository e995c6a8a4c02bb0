export function Wordmark() {
  return (
    <span class="wordmark">
      <img src="icon.svg" alt="" width="24" height="24" />
      <span>
        still<em>true</em>
      </span>
    </span>
  );
}
