<script lang="ts">
import { TONES, type Tone } from "./severity.ts";

const { severity }: { severity: Tone } = $props();
</script>

<svg viewBox="0 0 16 16" role="img" aria-label={TONES[severity].label} data-severity={severity}>
  <path class="shape" d={TONES[severity].shape} />
  <path class="mark" d={TONES[severity].mark} />
</svg>

<style>
svg {
  flex: none;
  width: 1em;
  height: 1em;
  overflow: visible;
  vertical-align: -0.14em;
}
.shape {
  fill: var(--tone);
}
.mark {
  fill: none;
  stroke: var(--card);
  stroke-width: 1.7;
  stroke-linecap: round;
  stroke-linejoin: round;
}
</style>
