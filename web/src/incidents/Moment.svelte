<!-- An incident's trouble at one time. -->
<script lang="ts">
import type { Moment } from "../api/types.ts";
import FindingCard from "../pools/FindingCard.svelte";
import PoolDetail from "../pools/PoolDetail.svelte";
import Notice from "../ui/Notice.svelte";

interface Props {
  moment: Moment;
  /** Whether to say what to do. `advice` says it where there is no finding. */
  cures: boolean;
  advice?: string | null;
}

const { moment, cures, advice }: Props = $props();
const { time, severity, headline, summary, finding, pool } = $derived(moment);
</script>

{#if finding}
  <FindingCard {finding} {pool} reportedAt={time} {cures} />
{:else}
  <Notice {severity}>
    <p><strong>{headline}.</strong> {summary}</p>
    {#if cures && advice}
      <p>{advice}</p>
    {/if}
  </Notice>
{/if}
{#if pool}
  <div class="card padded"><PoolDetail {pool} reportedAt={time} /></div>
{/if}
