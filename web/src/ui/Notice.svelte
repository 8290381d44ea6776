<script lang="ts">
import type { Snippet } from "svelte";
import SeverityIcon from "./SeverityIcon.svelte";
import type { Tone } from "./severity.ts";

const { severity, children }: { severity: Tone; children: Snippet } = $props();
</script>

<div class="notice" data-severity={severity} role={severity === "critical" ? "alert" : "status"}>
  <span aria-hidden="true"><SeverityIcon {severity} /></span>
  <div>{@render children()}</div>
</div>

<style>
.notice {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  gap: 0.625rem;
  align-items: baseline;
  padding: 0.625rem 0.875rem;
  border: 1px solid color-mix(in srgb, var(--tone) 30%, var(--card));
  border-radius: var(--radius);
  background: var(--tint);
}
</style>
