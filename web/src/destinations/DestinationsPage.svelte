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

const textsOf = ({ destination, hosts }: Destination): string[] => [destination, ...hosts.map((host) => host.name)];
</script>

<Tab title="Destinations" />

<PageHead
  title="Destinations"
  lead="Where the fleet's ports go. One that fills pools on many hosts is the common cause."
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
        <small>This leaves out {counted(omitted, "emptier destination")}.</small>
      {/if}
    </div>
  {/snippet}
</Loaded>
