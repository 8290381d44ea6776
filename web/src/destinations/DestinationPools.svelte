<!-- The fullest pools to one destination, a host each. -->
<script lang="ts">
import type { Destination } from "../api/types.ts";
import { hostPath, withQuery } from "../app/router.svelte.ts";
import PoolBar from "../pools/PoolBar.svelte";
import { fullnessOf, portsOf } from "../pools/pool.ts";
import { percent } from "../text/numbers.ts";

const { hosts }: { hosts: Destination["hosts"] } = $props();
</script>

<ul class="card rows">
  {#each hosts as host (host.name)}
    {const { pool } = $derived(host)}
    <li>
      <a class="name" href={withQuery(hostPath(host.name), { pool: pool.id })}>{host.name}</a>
      <div class="bar"><PoolBar {pool} /></div>
      <span class="number"
        >{portsOf(pool, pool.free)} left
        <span class="muted">· {percent(fullnessOf(pool))}{pool.balanced ? " · balanced" : ""}</span></span
      >
    </li>
  {/each}
</ul>

<style>
li {
  display: grid;
  grid-template: "name bar left" / 12rem minmax(0, 1fr) 9rem;
  gap: 0.25rem 1rem;
  align-items: center;
  font-size: 0.875rem;
}
.bar {
  grid-area: bar;
}

@media (width < 50rem) {
  li {
    grid-template: "name left" "bar bar" / minmax(0, 1fr) auto;
  }
}
</style>
