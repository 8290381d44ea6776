<script lang="ts">
import type { IncidentDetail } from "../api/types.ts";
import When from "../ui/When.svelte";

const { timeline }: { timeline: IncidentDetail["timeline"] } = $props();
</script>

<ol class="card rows">
  {#each timeline as { time, event, text }}
    <li>
      <span class="muted"><When {time} /></span>
      <strong class="sentence">{event.replaceAll("-", " ")}</strong>
      <p>{text}</p>
    </li>
  {/each}
</ol>

<style>
li {
  display: grid;
  grid-template-columns: 11.5rem 8rem minmax(0, 1fr);
  column-gap: 0.5rem;
}

@media (width < 48rem) {
  li {
    grid-template-columns: auto minmax(0, 1fr);
  }
  p {
    grid-column: 1 / -1;
  }
}
</style>
