<!-- How full a pool is, with a mark where it gets slow. Given its holders, it shows each one's share. -->
<script lang="ts">
import type { Pool } from "../api/types.ts";
import { percent } from "../text/numbers.ts";
import { fullnessOf, type Holder, slowPointOf } from "./pool.ts";

const { pool, holders }: { pool: Pool; holders?: Holder[] } = $props();

const fullness = $derived(fullnessOf(pool));
const slow = $derived(slowPointOf(pool));
const label = $derived(
  [`${percent(fullness)} in use`, slow !== null && `slow from ${percent(slow)}`, pool.balanced && "balanced"]
    .filter(Boolean)
    .join(", "),
);
</script>

<div
  class={["bar", { large: holders }]}
  role="img"
  aria-label={label}
  title={label}
  data-severity={pool.severity ?? "ok"}
>
  <div class="track">
    <div class="used" style:width="{fullness * 100}%">
      {#each holders ?? [] as { colour, ports }}
        <span style:flex-grow={ports} style:background={colour}></span>
      {/each}
    </div>
  </div>
  {#if slow !== null}
    <div class="slow" style:left="{slow * 100}%">
      {#if holders}
        <small class={{ before: slow > 0.7 }}>slow past here</small>
      {/if}
    </div>
  {/if}
</div>

<style>
.bar {
  position: relative;
  height: 0.5rem;
}
.large {
  height: 1rem;
  margin-top: 0.875rem;
}
.track {
  height: 100%;
  overflow: hidden;
  border-radius: 3px;
  background: var(--line);
}
.used {
  display: flex;
  height: 100%;
  background: var(--fill);
}
span + span {
  border-left: 1px solid var(--card);
}
.slow {
  position: absolute;
  inset-block: -3px;
  width: 2px;
  margin-left: -1px;
  background: var(--text);
  box-shadow: 0 0 0 1px var(--card);
}
.large .slow {
  top: -1rem;
}
small {
  position: absolute;
  top: -0.2rem;
  left: 0.4rem;
  font-size: 0.75rem;
  white-space: nowrap;
}
.before {
  right: 0.4rem;
  left: auto;
}
</style>
