<!-- Says so when something on the page could not be refreshed, and how old it is. -->
<script lang="ts">
import { onScreen, refreshAll } from "../api/live.svelte.ts";
import Notice from "../ui/Notice.svelte";
import When from "../ui/When.svelte";

const oldest = $derived(
  [...onScreen].filter((live) => live.error && live.data !== undefined).sort((a, b) => a.loadedAt - b.loadedAt)[0],
);
</script>

{#if oldest}
  <div class="page unreachable">
    <Notice severity="critical">
      <div class="row spread">
        <p>
          <strong>Can't reach the panel.</strong>
          What you see is from <When time={oldest.loadedAt} />
          <span aria-hidden="true">(<When time={oldest.loadedAt} ago />)</span>
          and may no longer be true. {oldest.error?.message}
        </p>
        <button type="button" onclick={refreshAll}>Try again</button>
      </div>
    </Notice>
  </div>
{/if}

<style>
/* What was calm is no longer known to be. */
:global(body:has(.unreachable) :is([data-severity="ok"], [data-severity="recovering"])) {
  --tone: var(--unknown);
}
.page {
  position: sticky;
  top: 0;
  z-index: 1;
  padding-top: 0.75rem;
}
</style>
