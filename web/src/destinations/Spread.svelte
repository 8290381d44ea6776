<!-- Whether the fault lies with a destination or with a host. -->
<script lang="ts">
import type { Spread } from "../api/types.ts";

const { spread }: { spread: Spread } = $props();
</script>

<p><span class="muted">Is it the destination or the host?</span> <strong>{spread.text}</strong></p>
