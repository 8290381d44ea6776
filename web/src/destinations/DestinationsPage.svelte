<script lang="ts">
import { api, bodyOf } from "../api/client.ts";
import { Live } from "../api/live.svelte.ts";
import type { Destination } from "../api/types.ts";
import { route } from "../app/router.svelte.ts";
import Tab from "../app/Tab.svelte";
import { counted } from "../text/numbers.ts";
import { search } from "../text/search.ts";
import Empty from "../ui/Empty.svelte";
import Few from "../ui/Few.svelte";
import Loaded from "../ui/Loaded.svelte";
import PageHead from "../ui/PageHead.svelte";
import Search from "../ui/Search.svelte";
import DestinationRow from "./DestinationRow.svelte";

const live = new Live((signal) => bodyOf(api.GET("/api/v1/destinations", { signal })), { every: 30 });

function textsOf({ destination, name, headline, hosts, clients }: Destination): (string | null)[] {
  return [
    destination,
    name,
    headline,
    ...[...hosts, ...clients].map((host) => host.name),
    ...clients.flatMap((client) => client.backends),
  ];
}
</script>

<Tab title="Destinations" />

<PageHead
  title="Destinations"
  lead="What the fleet connects to, as of each host's latest report. Those in trouble come first."
>
  <Search label="Search destinations" />
</PageHead>

<Loaded {live} what="the destinations">
  {#snippet children({ destinations, omitted })}
    {const found = $derived(search(destinations, route.param("q"), textsOf))}
    <div class="stack">
      {#if found.length}
        <Few items={found} first={25}>
          {#snippet children(shown)}
            <ul class="card rows">
              {#each shown as destination (destination.destination)}
                <DestinationRow {destination} />
              {/each}
            </ul>
          {/snippet}
        </Few>
      {:else if destinations.length}
        <Empty title="No destination matches" />
      {:else}
        <Empty title="No destinations">No host has reported an outgoing connection.</Empty>
      {/if}
      {#if omitted}
        <small>This leaves out {counted(omitted, "more destination")}, at the end of this order.</small>
      {/if}
    </div>
  {/snippet}
</Loaded>
