<!-- The connects to one destination over time: the whole fleet's, or those of the host that the address bar names. -->
<script lang="ts">
import { route } from "../app/router.svelte.ts";
import HistorySection from "../history/HistorySection.svelte";
import type { Range } from "../history/range.ts";
import Choices from "../ui/Choices.svelte";

const ALL = "*";

interface Props {
  title: string;
  address: string;
  /** The hosts to choose from. */
  hosts: string[];
  /** The host to show when the address bar names none. */
  initialHost?: string;
  initial?: Range;
}

const { title, address, hosts, initialHost = ALL, initial }: Props = $props();

const chosen = $derived(route.param("host") || initialHost);
const choices = $derived(
  [...new Set([ALL, ...hosts, chosen])].map((host) => ({
    label: host === ALL ? "All hosts" : host,
    href: route.with({ host }),
    current: host === chosen,
  })),
);
</script>

<HistorySection {title} destination={address} host={chosen === ALL ? undefined : chosen} {initial}>
  <div class="row"><Choices name="Whose connects" {choices} /></div>
</HistorySection>
