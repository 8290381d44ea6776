<script lang="ts">
import type { Snippet } from "svelte";
import type { Pool } from "../api/types.ts";
import { MEANINGS } from "../text/glossary.ts";
import { count, percent } from "../text/numbers.ts";
import { between } from "../text/time.ts";
import Badge from "../ui/Badge.svelte";
import Explained from "../ui/Explained.svelte";
import Term from "../ui/Term.svelte";
import PoolBar from "./PoolBar.svelte";
import { fullnessOf, holdersOf, nameOf, originOf, outlookOf, portsOf } from "./pool.ts";

const { pool, reportedAt, children }: { pool: Pool; reportedAt: string; children?: Snippet } = $props();

const holders = $derived(holdersOf(pool));
const remarks = $derived.by(() => {
  const { free, free_fast, free_min, connects, sampled_at } = pool;
  const sampledEarlier = sampled_at && Date.parse(reportedAt) - Date.parse(sampled_at) > 60_000;
  return [
    free_fast === 0 && free > 0 && "the search for a port is slow",
    free_fast && !pool.balanced && `${portsOf(pool, free_fast)} until it is slow`,
    free_min < free && `lowest ${portsOf(pool, free_min)}`,
    connects?.no_port && `${count(connects.no_port)} found no port`,
    outlookOf(pool, reportedAt),
    sampledEarlier && `sampled ${between(sampled_at, reportedAt)} before the report`,
  ].filter(Boolean);
});
</script>

<div class="pool stack">
  <div class="row spread">
    <p class="row">
      <strong>{nameOf(pool)}</strong>
      <small>{originOf(pool)}</small>
      {#if pool.severity && pool.severity !== "ok"}
        <Badge severity={pool.severity} />
      {/if}
    </p>
    <p>
      <strong>{portsOf(pool, pool.free)} left</strong>
      <span class="muted">of {count(pool.size)} · {percent(fullnessOf(pool))} in use</span>
      {#if pool.balanced}
        <span class="tag"><Term word="balanced" meaning={MEANINGS.balanced} /></span>
      {/if}
      {#if !pool.exact}
        <span class="tag"><Term word="inferred" meaning={MEANINGS.inferred} /></span>
      {/if}
    </p>
  </div>
  <PoolBar {pool} {holders} />
  <div class="row spread notes">
    <ul class="row">
      {#each holders as { label, colour, ports }}
        <li>
          <span class="swatch" style:background={colour}></span> {portsOf(pool, ports)} <Explained text={label} />
        </li>
      {/each}
    </ul>
    <p class="row"><span class="muted sentence">{remarks.join(" · ")}</span> {@render children?.()}</p>
  </div>
</div>

<style>
.pool {
  gap: 0.5rem;
}
p.row {
  gap: 0 0.75rem;
  align-items: baseline;
}
.notes {
  font-size: 0.8125rem;
}
ul {
  gap: 0 1rem;
  padding: 0;
  list-style: none;
}
</style>
