<script lang="ts">
import { api, bodyOf } from "../api/client.ts";
import { Live } from "../api/live.svelte.ts";
import Dialog from "../ui/Dialog.svelte";
import Empty from "../ui/Empty.svelte";
import Loaded from "../ui/Loaded.svelte";
import Section from "../ui/Section.svelte";
import ChannelEntry from "./ChannelEntry.svelte";
import ChannelForm from "./ChannelForm.svelte";

const live = new Live((signal) => bodyOf(api.GET("/api/v1/channels", { signal })), { every: 15 });
</script>

<Section title="Alert channels" id="channels" lead="Slack, Discord, ntfy, PagerDuty, a webhook, or a heartbeat.">
  {#snippet controls()}
    <Dialog label="Add a channel" title="Add a channel">
      {#snippet children(close)}
        <ChannelForm {close} />
      {/snippet}
    </Dialog>
  {/snippet}
  <Loaded {live} what="the channels">
    {#snippet children({ channels })}
      {#if channels.length}
        <ul class="card rows">
          {#each channels as channel (channel.id)}
            <ChannelEntry {channel} />
          {/each}
        </ul>
      {:else}
        <Empty title="No channels yet">Until there is one, an incident alerts nobody.</Empty>
      {/if}
    {/snippet}
  </Loaded>
</Section>
