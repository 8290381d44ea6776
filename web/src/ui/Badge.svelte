<script lang="ts">
import SeverityIcon from "./SeverityIcon.svelte";
import { TONES, type Tone } from "./severity.ts";

const { severity, label }: { severity: Tone; label?: string } = $props();
</script>

<span class="badge toned" data-severity={severity}>
  <span aria-hidden="true"><SeverityIcon {severity} /></span>
  {label ?? TONES[severity].label}
</span>

<style>
.badge {
  display: inline-flex;
  gap: 0.4rem;
  font-size: 0.875rem;
  font-weight: 600;
  white-space: nowrap;
}
</style>
