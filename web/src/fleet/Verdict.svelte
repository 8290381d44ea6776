<script lang="ts">
import type { Fleet } from "../api/types.ts";
import { hostPath } from "../app/router.svelte.ts";
import { fullnessOf, headroomOf } from "../pools/pool.ts";
import { featureName } from "../text/coverage.ts";
import { count, counted, percent } from "../text/numbers.ts";
import { clockTime } from "../text/time.ts";
import SeverityIcon from "../ui/SeverityIcon.svelte";
import When from "../ui/When.svelte";
import { selectHosts } from "./selection.ts";
import { verdictOf } from "./verdict.ts";

const { fleet, stale }: { fleet: Fleet; stale: boolean } = $props();

const verdict = $derived(verdictOf(fleet));
const calm = $derived(verdict.severity === "ok");
const severity = $derived(stale && calm ? "unknown" : verdict.severity);
const host = $derived(calm ? selectHosts(fleet.hosts, "", "", "fullness")[0] : fleet.hosts.at(0));
const finding = $derived(host?.finding?.severity === "ok" ? null : host?.finding);
const partly = $derived(fleet.hosts.filter(({ unmeasured }) => unmeasured.length));
const unmeasured = $derived([...new Set(partly.flatMap((each) => each.unmeasured))].map(featureName));
</script>

<div class="verdict card padded" data-severity={severity}>
  <span class="icon" aria-hidden="true"><SeverityIcon {severity} /></span>
  <div class="text">
    <h1 aria-live="polite">
      {#if stale}
        {calm ? "Not known" : `At ${clockTime(fleet.time)}: ${verdict.text}`}
      {:else}
        {verdict.text}
      {/if}
    </h1>
    <p>
      {#if !host}
        Nothing is being measured until a collector reports.
      {:else if calm && stale}
        Nothing was wrong at {clockTime(fleet.time)}, when the panel last answered.
      {:else if calm}
        {counted(fleet.hosts.length, "host")} reporting.
        {#if host.pool}
          The fullest pool is {percent(fullnessOf(host.pool))} in use, on <a href={hostPath(host.name)}>{host.name}</a>.
        {/if}
      {:else if host.silent}
        <strong>{host.name}</strong> last reported <When time={host.reported_at} ago />.
      {:else if host.pool && finding?.pool === host.pool.id}
        <strong>{host.name}</strong> has {headroomOf(host.pool, host.reported_at)}.
      {:else if finding}
        <strong>{host.name}</strong>: {finding.summary}
      {:else}
        <strong>{host.name}</strong>: its collector
        {host.severity === "unknown" ? "could not measure its ports" : "names no cause"}.
      {/if}
      {#if host?.drill && !calm}
        This is a drill.
      {/if}
    </p>
    {#if partly.length}
      <small
        >Not measured on {count(partly.length)} of {counted(fleet.hosts.length, "host")}:
        {unmeasured.join(", ")}.</small
      >
    {/if}
  </div>
  {#if host && !calm}
    <a class="button primary" href={hostPath(host.name)}>{finding ? "See why, and the fix" : "See the host"}</a>
  {/if}
</div>

<style>
.verdict {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr) auto;
  gap: 0.75rem 1.125rem;
  align-items: center;
  padding-block: 1.25rem;
  border-color: color-mix(in srgb, var(--tone) 30%, var(--card));
  background: var(--tint);
}
.icon {
  display: flex;
  font-size: 2.5rem;
}
h1 {
  margin-bottom: 0.2rem;
}

@media (width < 40rem) {
  .verdict {
    grid-template-columns: auto minmax(0, 1fr);
    column-gap: 0.75rem;
    align-items: start;
  }
  .icon {
    font-size: 1.625rem;
  }
  .button {
    grid-column: 2;
    justify-self: start;
  }
}
</style>
