"use client";

import { useRef, useState } from "react";
import type { RelationshipsElement } from "vxp-relationship/consent";
import { VxpConsent, VxpRelationships } from "vxp-relationship/react";

export function Account() {
  const agents = useRef<RelationshipsElement>(null);
  const [seen, setSeen] = useState("");
  return (
    <>
      <VxpConsent
        src="/vxp/consents/"
        signInUrl="/login"
        onDecided={({ detail }) => {
          setSeen(`approved: ${detail.approved}`);
          void agents.current?.reload();
        }}
      />
      <VxpRelationships
        ref={agents}
        src="/vxp/relationships"
        onRevoked={({ type }) => setSeen(type)}
      />
      <vxp-consent hidden sign-in-url="/login" />
      <output>{seen}</output>
    </>
  );
}
