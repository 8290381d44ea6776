<!-- The tab's title and icon. They give the page's own status, or else the fleet's. -->
<script lang="ts">
import { fleetInView } from "../fleet/context.ts";
import { statusOf } from "../fleet/verdict.ts";
import { clockTime } from "../text/time.ts";
import { iconUrl, isReassuring, type Status } from "../ui/severity.ts";

const { title, status }: { title: string; status?: Status } = $props();
const fleet = fleetInView();
const icon = document.querySelector("link[rel=icon]") as HTMLLinkElement;

let visibility = $state(document.visibilityState);

const shown = $derived.by((): Status => {
  if (fleet.error) return { tone: "unknown", text: "No answer" };
  if (!fleet.data) return { tone: "unknown", text: "Loading" };
  const { tone, text } = status ?? statusOf(fleet.data.verdict);
  if (visibility === "visible") return { tone, text };
  // A hidden tab doesn't refresh, so it can't know that all is still well.
  return { tone: isReassuring(tone) ? "unknown" : tone, text: `At ${clockTime(fleet.loadedAt)}: ${text}` };
});

$effect(() => {
  document.title = `${shown.text} · ${title} · portgauge`;
  icon.href = iconUrl(shown.tone);
  return () => {
    document.title = "portgauge";
    icon.href = iconUrl("unknown");
  };
});
</script>

<svelte:document bind:visibilityState={visibility} />
