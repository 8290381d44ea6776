<!-- How an open incident is now, or how bad a resolved one was. -->
<script lang="ts">
import type { Incident } from "../api/types.ts";
import Badge from "../ui/Badge.svelte";
import { statusNow } from "./incident.ts";

const { incident }: { incident: Incident } = $props();
const now = $derived(statusNow(incident));
</script>

<Badge severity={now?.tone ?? incident.severity} label={now?.text} />
