<script lang="ts">
import type { Incident } from "../api/types.ts";
import { clock } from "../app/clock.svelte.ts";
import { between } from "../text/time.ts";

const { incident }: { incident: Incident } = $props();
const { drill, opened_at, calm_since, resolved_at, acknowledged_at, muted_until } = $derived(incident);
</script>

{#if drill}
  <span class="tag">drill</span>
{/if}
{#if resolved_at}
  <span>Resolved after {between(opened_at, resolved_at)}</span>
{:else}
  {#if calm_since}
    <span class="tag" title="It resolves if the trouble stays away.">calm for {between(calm_since, clock.now)}</span>
  {/if}
  {#if muted_until}
    <span class="tag">muted</span>
  {/if}
  {#if acknowledged_at}
    <span class="tag">acknowledged</span>
  {/if}
  <span>Open for {between(opened_at, clock.now)}</span>
{/if}
