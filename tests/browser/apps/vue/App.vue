<script setup>
import { ref } from "vue";

const code = new URLSearchParams(location.search).get("user_code");
const overview = ref(null);
const seen = ref("");

async function onDecided({ type }) {
  seen.value = type;
  overview.value = await (await fetch("/vxp/relationships?locale=en")).json();
}
</script>

<template>
  <vxp-consent
    :src="`/vxp/consents/${encodeURIComponent(code)}`"
    locale="es"
    name="consent"
    @vxp-decided="onDecided"
  />
  <vxp-relationships src="/vxp/relationships" :view="overview" @vxp-revoked="seen = $event.type" />
  <output>{{ seen }}</output>
</template>
