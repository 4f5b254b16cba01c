import { createApp } from "vue";
import "vxp-relationship/consent";
import App from "./App.vue";

createApp(App).mount("#app");
