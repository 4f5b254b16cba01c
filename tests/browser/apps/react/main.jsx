import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import "vxp-relationship/consent";

const code = new URLSearchParams(location.search).get("user_code");

function App() {
  const [overview, setOverview] = useState(null);
  const [seen, setSeen] = useState("");

  async function onDecided({ type }) {
    setSeen(type);
    setOverview(await (await fetch("/vxp/relationships?locale=en")).json());
  }

  return (
    <>
      <vxp-consent
        src={`/vxp/consents/${encodeURIComponent(code)}`}
        locale="es"
        name="consent"
        onvxp-decided={onDecided}
      />
      <vxp-relationships
        src="/vxp/relationships"
        view={overview}
        onvxp-revoked={({ type }) => setSeen(type)}
      />
      <output>{seen}</output>
    </>
  );
}

createRoot(document.querySelector("#app")).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
