<script lang="ts">
import type { Incident } from "../api/types.ts";
import { incidentPath } from "../app/router.svelte.ts";
import When from "../ui/When.svelte";
import IncidentBadge from "./IncidentBadge.svelte";
import IncidentState from "./IncidentState.svelte";
import { placeOf, titleOf } from "./incident.ts";

const { incidents }: { incidents: Incident[] } = $props();
</script>

<ul class="card rows">
  {#each incidents as incident (incident.id)}
    {const summary = $derived(incident.present_summary ?? incident.summary)}
    <li>
      <IncidentBadge {incident} />
      <a class="name" href={incidentPath(incident.id)}>
        <strong>{placeOf(incident)}</strong>
        {titleOf(incident)}
      </a>
      <small class="row">
        <IncidentState {incident} />
        {#if incident.resolved_at}
          <When time={incident.opened_at} />
        {/if}
      </small>
      <small class="summary" title={summary}>{summary}</small>
    </li>
  {/each}
</ul>

<style>
li {
  display: grid;
  grid-template-columns: 6.5rem minmax(0, 1fr) auto;
  gap: 0.125rem 0.5rem;
  align-items: baseline;
  padding-block: 0.625rem;
}
a.name {
  font-weight: 400;
}
strong {
  margin-right: 0.25rem;
}
.summary {
  grid-column: 2 / -1;
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.row {
  row-gap: 0;
  justify-content: end;
  padding-left: 1rem;
}

@media (width < 60rem) {
  li {
    grid-template-columns: auto minmax(0, 1fr);
  }
  a {
    grid-area: 2 / 1 / auto / -1;
  }
  .summary {
    grid-column: 1 / -1;
  }
}
</style>
